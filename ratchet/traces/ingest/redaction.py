"""Takes keys, tokens and passwords out of anything that is about to be stored."""

import json
from functools import lru_cache
from typing import Any, Literal

import re2
from pydantic_core import to_json

from ratchet.traces.ingest.json_text import parse
from ratchet.traces.ingest.secret_forms import FORMS, MARK, NAME, VARIABLE, without_secrets

_SECRET_FIELD = re2.compile(rf"(?:{NAME}|{VARIABLE}|^(?i:token|pwd|pass|api_?keys))$")
# These also name harmless things, so the value decides.
_DOUBTFUL = r"(?i:token|[a-z]_key|\bauth|credentials?|sessionid)"
_DOUBTFUL_FIELD = re2.compile(rf"{_DOUBTFUL}$")
_PAGING = re2.compile(r"(?i)page|next|continuation|cursor|sync|idempotency|object|cache|partition")
_RANDOM = re2.compile(r"[A-Za-z\d]{16,}")
_UUID = re2.compile(r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$")
_NO_SECRET = re2.compile(
    r"(?i:\S+ (?:true|false|null|none))$"
    r"|(?i:(?:old)?pwd) (?:/(?:Users|[a-z]+)(?:/[^+=]*)?$|[A-Z]:\\)"
)
_SECRET_NUMBER = re2.compile(rf"(?i:passw)|{NAME} \d{{6}}")
_SHORTEST = 4
# One quick pass over the JSON of a value finds everything that the rules could.
_HINTS = (
    NAME,
    VARIABLE,
    rf'(?:{_DOUBTFUL}|(?i:pwd|\bpass))\\*"',
    r"(?i:token:|--token|bearer\\|curl |identified by|auth=\()",
)
_OPTIONS = re2.Options()
_OPTIONS.max_mem = 64 << 20  # with less, the search falls back to a much slower engine
_SUSPECT = re2.compile("|".join((*FORMS, *_HINTS)).encode(), _OPTIONS)


def redact(value: Any) -> Any:
    """A JSON value without its secrets. Its structure stays, so it can still be replayed."""
    return _cleaned(value) if _SUSPECT.search(to_json(value)) else value


def _cleaned(value: Any) -> Any:
    if isinstance(value, dict):
        # Headers and variables also come as a list of names with values.
        label = value.get("name") or value.get("key")
        return {
            _key(name, at): _named(
                label if name == "value" and isinstance(label, str) else name, item
            )
            for at, (name, item) in enumerate(value.items())
        }
    if isinstance(value, list):
        return [_after(value[at - 1] if at else None, item) for at, item in enumerate(value)]
    if not (isinstance(value, str) and len(value) > 8 and _SUSPECT.search(value.encode())):
        return value
    try:
        inner = parse(value)
    except ValueError:
        return without_secrets(value)
    cleaned = _cleaned(inner)  # JSON in a string, such as a tool's arguments, must stay JSON
    return value if cleaned == inner else json.dumps(cleaned, ensure_ascii=False)


@lru_cache(maxsize=4096)
def _key(name: str, at: int) -> str:
    """A name can be a secret too. Its place keeps two hidden ones apart."""
    return name if (hidden := _cleaned(name)) == name else f"{hidden}#{at}"


def _after(previous: Any, item: Any) -> Any:
    """An item of a list, which may follow its option or its header's name."""
    if isinstance(item, str) and isinstance(previous, str) and len(previous) < 60:
        if previous.startswith("--") and not previous.startswith("--no-"):
            return _named(previous[2:], item)
        if _secrecy(previous) and _is_random(item):
            return MARK
    return _cleaned(item)


def _named(name: str, value: Any) -> Any:
    if not (secrecy := _secrecy(name[-60:])):
        return _cleaned(value)
    if isinstance(value, list):  # a header's value often is one
        return [_named(name, item) for item in value]
    if type(value) is int:
        return 0 if _SECRET_NUMBER.search(f"{name} {value}") else value
    if not isinstance(value, str) or len(value) < _SHORTEST or _NO_SECRET.match(f"{name} {value}"):
        return _cleaned(value)
    issued = _UUID.match(value) and not name.lower().endswith("key")  # a row's key is one too
    return MARK if secrecy == "certain" or issued or _is_random(value) else _cleaned(value)


def _is_random(text: str) -> bool:
    return " " not in text.partition(" ")[2] and not all(map(str.isalpha, _RANDOM.findall(text)))


@lru_cache(maxsize=4096)
def _secrecy(name: str) -> Literal["certain", "doubtful"] | None:
    if _SECRET_FIELD.search(name):
        return "certain"
    return "doubtful" if _DOUBTFUL_FIELD.search(name) and not _PAGING.search(name) else None
