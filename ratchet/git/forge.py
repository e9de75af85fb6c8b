"""What every forge offers, and the HTTP errors that they share."""

import time
from dataclasses import dataclass
from typing import Any, Literal, Protocol

import httpx2

from ratchet.errors import NeedsOperatorError, TransientError
from ratchet.record import Record
from ratchet.text import clip

_CUT = "\n\n(The rest is over the length limit. `ratchet report` has it.)"


class Draft(Record):
    """What a pull request is to say."""

    branch: str
    commit: str
    base: str | None
    title: str
    body: str
    draft: bool = False
    moves_base: bool = False
    """Whether an open request gets `base` too. Otherwise it keeps what a reviewer may have set."""


@dataclass(frozen=True)
class PullRequest:
    number: int
    url: str
    state: Literal["open", "closed", "merged"]
    draft: bool = False


class Forge(Protocol):
    def find(self, branch: str) -> PullRequest | None:
        """The newest request from this branch, in any state."""

    def create(self, draft: Draft) -> PullRequest: ...

    def update(self, request: PullRequest, draft: Draft) -> None: ...


def fit(body: str, limit: int) -> str:
    """Cut at a line's end, so that no code span is left open."""
    if len(body) <= limit:
        return body
    return body[: limit - len(_CUT)].rpartition("\n")[0] + _CUT


def call(client: httpx2.Client, method: str, path: str, **arguments: Any) -> Any:
    """The JSON of a successful response. Nothing is retried here: a POST may have taken effect."""
    try:
        response = client.request(method, path, **arguments)
    except httpx2.TransportError as error:
        raise TransientError(f"The forge cannot be reached: {error!r}") from error
    if response.is_success:
        try:
            return response.json()
        except ValueError as error:
            raise NeedsOperatorError(f"{client.base_url} is not a forge's API") from error
    status, headers = response.status_code, response.headers
    said = f"the forge answered {status} to {method} {path}: {clip(response.text, 400)}"
    if headers.get("retry-after", "").isdecimal():
        raise TransientError(said, float(headers["retry-after"]))
    if headers.get("x-ratelimit-remaining") == "0":
        raise TransientError(said, max(1, int(headers.get("x-ratelimit-reset", 0)) - time.time()))
    if status == 429 or "secondary rate limit" in response.text:
        raise TransientError(said, 60)
    if status >= 500 or "already exists" in response.text:  # the retry will find it
        raise TransientError(said)
    raise NeedsOperatorError(said)
