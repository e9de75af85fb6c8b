"""JSON as agents write it."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import filterfalse, islice
from typing import Any

from pydantic_core import from_json, to_json

from ratchet.errors import BadInputError
from ratchet.text import decode

_ESCAPE = re.compile(rb"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)", re.IGNORECASE)


def parse(text: str | bytes) -> Any:
    """Raises ValueError. Half an emoji, as JavaScript leaves when it cuts a string, is mended."""
    try:
        return from_json(text)
    except ValueError:
        data = text.encode() if isinstance(text, str) else text
        return from_json(_ESCAPE.sub(lambda found: rb"\ufffd" if found[1] else found[0], data))


def structure(value: Any) -> Any:
    """The object or list that a text spells, or else the value itself."""
    if isinstance(value, str) and value[:1] in ("{", "["):
        try:
            return parse(value)
        except ValueError:
            return value
    return value


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else "" if value is None else to_json(value).decode()


def json_values(data: bytes, name: str) -> Iterator[tuple[str, Any]]:
    """Each value of a JSON list or of JSON Lines, with its place. Lines are parsed one by one."""
    data = data.removeprefix(codecs.BOM_UTF8)
    if not _is_lines(data):
        whole = _parsed(data, data, name, name)
        if isinstance(whole, list):
            yield from ((f"{name}: item {n}", item) for n, item in enumerate(whole, 1))
        else:
            yield name, whole
        return
    for number, line in enumerate(io.BytesIO(data), 1):
        if not line.isspace():
            yield f"{name}:{number}", _parsed(line.rstrip(), data, name, f"{name}:{number}")


def _is_lines(data: bytes) -> bool:
    """A value that spans lines leaves its first one open."""
    first = [line.strip() for line in islice(filterfalse(bytes.isspace, io.BytesIO(data)), 2)]
    if len(first) < 2:
        return not first
    with suppress(ValueError):
        parse(first[0])
        return True
    return first[0][-1:] not in b"{[," and first[0][:1] != b"[" and first[1][:1] == b"{"


def _parsed(part: bytes, data: bytes, name: str, place: str) -> Any:
    try:
        return parse(part)
    except ValueError as error:
        decode(data, name)  # the cause may be the encoding
        cause = str(error).replace("line 1 column", "column")
        raise BadInputError(f"{place}: not valid JSON: {cause}.") from error
