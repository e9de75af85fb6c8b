"""Fingerprints and matches a file of errors, with no model and without storing them."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from ratchet.errors import BadInputError, explain
from ratchet.fingerprint import fingerprint
from ratchet.store import database
from ratchet.text import read_text
from ratchet.traces.ingest.batch import tidy
from ratchet.traces.ingest.json_text import json_values
from ratchet.traces.ingest.redaction import redact
from ratchet.traces.patterns import catalogue
from ratchet.traces.patterns.pattern import Pattern
from ratchet.traces.records import Failure


@dataclass(frozen=True)
class Classified:
    failure: Failure
    fingerprint: str
    pattern: Pattern | None


def classify(path: Path) -> Iterator[Classified]:
    """In the order of the file, which is checked whole before the first result."""
    failures = []
    for place, row in json_values(read_text(path).encode(), str(path)):
        try:
            failures.append(Failure.model_validate(redact(row)))
        except ValidationError as error:
            raise BadInputError(f"{place}: {explain(error)}.") from error
    with database.reading() as connection:
        matcher = catalogue.matcher(connection)
    for failure in map(tidy, failures):
        mark = fingerprint(failure.message, failure.status_code)
        yield Classified(failure, mark, matcher.match(failure))
