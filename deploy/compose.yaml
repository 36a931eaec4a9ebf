# Two replicas and their database behind nginx, at http://HOST:8080/svm/.
# Start with: docker compose -f deploy/compose.yaml up -d --build
name: marginlab

x-hardened: &hardened
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  logging:
    options: { max-size: 10m, max-file: "3" }

services:
  marginlab:
    <<: *hardened
    build: ..
    deploy:
      replicas: 2
    environment:
      MARGINLAB_WORKERS: ${MARGINLAB_WORKERS:-1}
      MARGINLAB_FRAME_ANCESTORS: ${MARGINLAB_FRAME_ANCESTORS:-}
      MARGINLAB_ROOMS: ${MARGINLAB_ROOMS:-true}
      MARGINLAB_DATABASE_URL: postgresql://marginlab@postgres/marginlab
      PGPASSWORD: &password ${POSTGRES_PASSWORD:-marginlab}
      # Only nginx can reach a replica, and it overwrites X-Forwarded-For.
      MARGINLAB_TRUSTED_PROXIES: "*"
    depends_on:
      postgres: { condition: service_healthy }
    networks: [inside, database]

  postgres:
    <<: *hardened
    image: postgres:18-alpine
    user: postgres
    environment:
      POSTGRES_USER: marginlab
      POSTGRES_PASSWORD: *password
    healthcheck:
      # Over TCP, since the image first runs a temporary server on its socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=marginlab]
      interval: 5s
      start_period: 30s
    volumes: ["rooms:/var/lib/postgresql"]
    tmpfs: ["/tmp:mode=1777", "/var/run/postgresql:mode=1777"]
    networks: [database]

  nginx:
    <<: *hardened
    image: nginx:1.28-alpine
    user: nginx
    entrypoint: [nginx, -e, stderr, -g, "daemon off;"]
    depends_on:
      marginlab: { condition: service_healthy, restart: true }
    ports: ["8080:8080"]
    volumes: ["./nginx.conf:/etc/nginx/nginx.conf:ro"]
    tmpfs: [/tmp]
    networks: [inside, outside]

volumes:
  rooms: {}

networks:
  # The replicas can reach only their database.
  inside: { internal: true }
  database: { internal: true }
  outside: {}
