"""Reads a body or a file of traces, in any of the forms that we take."""

import gzip
import io
import zlib
from collections.abc import Iterator
from pathlib import Path

from ratchet.errors import BadInputError
from ratchet.traces.ingest import conventions, otlp, plain, writer
from ratchet.traces.ingest.batch import Batch
from ratchet.traces.ingest.json_text import json_values
from ratchet.traces.ingest.writer import Stored

MAX_FILE_MB = 256
_SPANS_PER_TRANSACTION = 5000
_PROTOBUF_SUFFIXES = {".pb", ".binpb", ".bin", ".protobuf"}


class TooLargeError(BadInputError):
    pass


def gunzip(data: bytes, name: str, limit_mb: int) -> bytes:
    """Stops at the limit, so a small body cannot fill the memory."""
    try:
        unpacked = gzip.GzipFile(fileobj=io.BytesIO(data)).read((limit_mb << 20) + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise BadInputError(f"{name}: not valid gzip: {error}.") from error
    if len(unpacked) > limit_mb << 20:
        raise TooLargeError(f"{name}: larger than the limit of {limit_mb} MB once unpacked.")
    return unpacked


def read_protobuf(data: bytes, name: str) -> Batch:
    batch = Batch()
    _read_otlp(otlp.from_protobuf(data), name, batch)
    return batch


def read_json(data: bytes, name: str) -> Batch:
    """OTLP documents or plain lines: one value, a list of them, or one on each line."""
    batch = Batch()
    for place, value in json_values(data, name):
        if isinstance(value, dict) and value.keys() & {"operation", "type"}:
            plain.read(value, place, batch)
        elif isinstance(value, dict) and (not value or value.keys() & otlp.TOP_LEVEL):
            _read_otlp(otlp.from_json(value), place, batch)
        else:
            raise BadInputError(
                f"{place}: neither OTLP (`resourceSpans`), Tempo's export (`batches`) nor a plain"
                " step (`operation`, `type`, `started_at`)."
            )
    return batch


def import_file(path: Path) -> Stored:
    """Store a file's spans. Nothing is stored unless all of it can be read."""
    try:
        if path.stat().st_size > MAX_FILE_MB << 20:
            raise BadInputError(f"{path}: larger than the limit of {MAX_FILE_MB} MB. Split it.")
        data = path.read_bytes()
    except OSError as error:
        raise BadInputError(f"{path}: {error.strerror}.") from error
    if path.suffix.lower() == ".gz":
        data = gunzip(data, str(path), MAX_FILE_MB)
    read = read_protobuf if _PROTOBUF_SUFFIXES.intersection(path.suffixes) else read_json
    batch = read(data, str(path))
    del data
    # In parts, so that the receiver and running jobs get their turn to write.
    parts = [
        writer.store(Batch(batch.spans[start : start + _SPANS_PER_TRANSACTION]))
        for start in range(0, len(batch.spans), _SPANS_PER_TRANSACTION)
    ]
    latest = {operation.id: operation for part in parts for operation in part.operations}
    rejections = batch.rejections + [why for part in parts for why in part.rejections]
    return Stored(list(latest.values()), sum(part.new_spans for part in parts), rejections)


def _read_otlp(spans: Iterator[conventions.Recorded], place: str, batch: Batch) -> None:
    try:
        conventions.read(spans, batch)
    except BadInputError as error:
        raise BadInputError(f"{place}: {error}.") from error
