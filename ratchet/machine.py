"""Settings of this machine, which no job carries along."""

from functools import cache
from pathlib import Path

from platformdirs import user_cache_path, user_data_path
from pydantic import Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

from ratchet.errors import BadInputError, explain


class Machine(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="RATCHET_", env_ignore_empty=True)

    home: Path = Field(default_factory=lambda: user_data_path("skill-ratchet"))
    cache: Path = Field(default_factory=lambda: user_cache_path("skill-ratchet"))
    database_url: str | None = None
    browser: Path | None = None
    webhook_url: str | None = None
    serve_token: str | None = None
    trace_url: str | None = None
    task_queue: str = "ratchet"
    idle_seconds: float = Field(default=900, gt=0)
    repositories: dict[Path, Path] = {}
    """For a git worker: where a job's repository, or a folder above it, is on this machine."""

    @field_validator("home", "cache")
    @classmethod
    def _absolute(cls, path: Path) -> Path:
        return path.expanduser().resolve()

    def folder(self, name: str = "") -> Path:
        """The home, or a folder in it. Whoever comes first makes the home private."""
        self.home.mkdir(parents=True, exist_ok=True, mode=0o700)
        (self.home / name).mkdir(exist_ok=True, mode=0o700)
        return self.home / name

    def local_path(self, path: Path) -> Path:
        for theirs in (path, *path.parents):
            if theirs in self.repositories:
                return self.repositories[theirs] / path.relative_to(theirs)
        return path


@cache
def machine() -> Machine:
    try:
        return Machine()
    except ValidationError as error:
        raise BadInputError(f"A RATCHET_* variable is wrong: {explain(error)}") from error
    except SettingsError as error:
        raise BadInputError(
            'RATCHET_REPOSITORIES must be JSON, such as {"/path/in/job": "/path/here"}.'
        ) from error
