"""Settings, read from environment variables that start with MARGINLAB_."""

from typing import Literal

from pydantic import DirectoryPath, Field, PositiveInt, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="MARGINLAB_", env_ignore_empty=True)

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    workers: PositiveInt | Literal["auto"] = 1
    lessons: DirectoryPath | None = None
    frame_ancestors: str = Field("'self'", pattern=r"^[ -~&&[^;,]]+$")
    fit_seconds: float = Field(10, gt=0, le=3600)
    heavy_processes: int = Field(2, ge=1)
    heavy_queue: int = Field(64, ge=0)
    heavy_megabytes: int = Field(1024, ge=768)
    rooms: bool = True
    database_url: SecretStr | None = None
    max_rooms: int = Field(400, ge=1)
    max_participants: int = Field(500, ge=1, le=1000)
    trusted_proxies: str = ""
    log_level: Literal["debug", "info", "warning", "error"] = "info"
