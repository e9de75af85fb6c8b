"""A role's address and secrets on this worker, and the error classes that all protocols share."""

import os
from dataclasses import dataclass, field
from string import Template
from typing import Literal
from urllib.parse import urlsplit

import httpx2

from ratchet.errors import NeedsOperatorError, RatchetError, TransientError, UnanswerableError
from ratchet.models.role import Role
from ratchet.text import clip

_LONGEST_WAIT_SECONDS = 300


@dataclass(frozen=True)
class Endpoint:
    protocol: Literal["anthropic", "openai"]
    base_url: str | None
    key: str = field(repr=False)
    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    secrets: tuple[str, ...] = field(default=(), repr=False)

    @property
    def is_local(self) -> bool:
        """A proxy cannot reach such a server, and should not see what is sent to it."""
        parts = urlsplit(self.base_url or "")
        return parts.scheme == "http" and parts.hostname in ("localhost", "127.0.0.1", "::1")

    def hide_secrets(self, message: str) -> str:
        for secret in self.secrets:
            message = message.replace(secret, "[secret]")
        return message


class ThrottledError(TransientError):
    """The provider asked us to slow down."""


class CutOffError(TransientError):
    """The reply broke off, so the call may have been billed."""


def resolve(role: Role) -> Endpoint:
    if role.is_offline:
        # Never the role's own address or key: they belong to the model that this one replaces.
        from ratchet.models.offline.server import shared_url

        return Endpoint("anthropic", shared_url(), "none")
    role.require_variables()
    values = {name: os.environ[name].strip() for name in role.variables}
    headers = tuple((k, Template(v).safe_substitute(values)) for k, v in role.headers.items())
    key = values.get(role.key_name, "none")
    return Endpoint(role.protocol, role.base_url, key, headers, tuple(values.values()))


def classify(
    role: Role, status: int, message: str, retry_after: str | None, out_of_credit: bool
) -> RatchetError:
    """The error class for a provider's HTTP error."""
    said = f"{role.model} answered {status}: {clip(message, 400)}"
    if out_of_credit or status == 402:
        return NeedsOperatorError(f"the provider's spend limit is reached. {said}")
    if status in (401, 403):
        return NeedsOperatorError(f"the key in {role.key_name} was refused. {said}")
    if status == 404:
        return NeedsOperatorError(f"the model or its base_url is unknown. {said}")
    wait = seconds_to_wait(retry_after)
    if status in (429, 529):
        return ThrottledError(said, wait)
    if status == 200:
        return CutOffError(said)
    if status in (408, 409) or status >= 500:
        return TransientError(said, wait)
    return UnanswerableError(said)


def require_stream(role: Role, response: httpx2.Response) -> None:
    """A gateway's web site answers 200 to any path, and retrying would never help."""
    if "html" in response.headers.get("content-type", ""):
        raise NeedsOperatorError(
            f"a web page answered in place of {role.model}. Check its base_url and protocol"
        )


def connection_error(endpoint: Endpoint, role: Role, error: Exception) -> RatchetError:
    """A request that never left cannot have been billed."""
    cause = error.__cause__ or error
    unsent = isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout)
    said = f"The connection to {role.model} failed: {endpoint.hide_secrets(repr(cause))}"
    return TransientError(said) if unsent else CutOffError(said)


def seconds_to_wait(retry_after: str | None) -> float | None:
    if retry_after and retry_after.replace(".", "", 1).isdecimal():
        return min(float(retry_after), _LONGEST_WAIT_SECONDS) or None
    return None
