ARG BASE=python:3.14-slim

FROM ${BASE} AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1 VIRTUAL_ENV=/opt/marginlab
WORKDIR /source
# The dependencies first, so that a change to the source does not install them again.
COPY pyproject.toml constraints.txt ./
RUN python -m venv /opt/tools \
    && /opt/tools/bin/pip install --only-binary :all: -c constraints.txt uv \
    && python -m venv --without-pip /opt/marginlab \
    && /opt/tools/bin/uv pip install --only-binary :all: -c constraints.txt -r pyproject.toml
COPY . .
RUN /opt/tools/bin/uv pip install --no-deps .

FROM ${BASE}
COPY --from=build /opt/marginlab /opt/marginlab
# The rooms' SQLite file goes under XDG_STATE_HOME. A volume stays writable under --read-only.
RUN install -d -o 10001 -g 10001 /data
VOLUME /data
ENV PATH=/opt/marginlab/bin:/usr/local/bin:/usr/bin:/bin \
    XDG_STATE_HOME=/data \
    MARGINLAB_HOST=0.0.0.0 \
    MARGINLAB_PORT=8000 \
    MARGINLAB_WORKERS=auto
USER 10001:10001
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=15s CMD ["python", "-c", \
    "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['MARGINLAB_PORT'])); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["marginlab"]
