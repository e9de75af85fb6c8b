"""An artifact's files: taken from disk, shown to models, and written back."""

import os
from collections.abc import Mapping
from pathlib import Path

from ratchet.errors import BadInputError
from ratchet.knowledge.document import Document
from ratchet.models.folders import is_secret
from ratchet.refine.records import Brief, Files
from ratchet.store import blobs
from ratchet.suites import is_set_up, is_test, is_test_data
from ratchet.text import decode
from ratchet.verify import sandbox

MAX_FILES = 200
MAX_TEXT_KB = 400
MAX_MB = 50

_SKIPPED = ("node_modules", "__pycache__", "venv")
_TEXT_MARKS = (b"\xff\xfe", b"\xfe\xff")


def take(path: Path, under_its_name: bool = False) -> Files:
    """Store a file, or a folder without its hidden files, secrets, links and dependencies."""
    if not path.exists():
        raise BadInputError(f"{path} does not exist.")
    found = [path] if path.is_file() else []
    for folder, inside, names in os.walk(path):
        inside[:] = sorted(name for name in inside if name[0] != "." and name not in _SKIPPED)
        files = (Path(folder, name) for name in sorted(names) if name[0] != ".")
        found += [
            f for f in files if f.is_file() and not (f.is_symlink() or is_secret(Path(f.name)))
        ]
        if len(found) > MAX_FILES:
            raise BadInputError(f"{path} holds over {MAX_FILES} files. Name a part of it.")
    if (size := sum(file.stat().st_size for file in found)) > MAX_MB << 20:
        raise BadInputError(f"{path} holds {size >> 20} MB, and the limit is {MAX_MB}.")
    top = path.parent if path.is_file() or under_its_name else path
    contents = {file.relative_to(top).as_posix(): file.read_bytes() for file in found}
    # A file without NUL bytes is text, and so is UTF-16; `decode` names the one that is not UTF-8.
    text = [
        decode(d, str(top / n))
        for n, d in contents.items()
        if b"\0" not in d or d[:2] in _TEXT_MARKS
    ]
    if sum(map(len, text)) > MAX_TEXT_KB << 10:
        raise BadInputError(f"{path} holds over {MAX_TEXT_KB} KB of text. Name a part of it.")
    return dict(zip(contents, blobs.put_all(contents.values()), strict=True))


def contents(files: Files) -> dict[str, bytes]:
    found = blobs.get_all(files.values())
    return {name: found[blob] for name, blob in files.items()}


def write(folder: Path, files: Mapping[str, bytes]) -> None:
    """The store keeps no file modes, so a script is known by its first line."""
    sandbox.write_files(folder, files)
    for script in (folder / name for name, data in files.items() if data.startswith(b"#!")):
        script.chmod(script.stat().st_mode | 0o100)


def texts(files: Files) -> dict[str, Document]:
    """The files that are text."""
    return {
        n: Document.from_bytes(n, data) for n, data in contents(files).items() if b"\0" not in data
    }


def is_frozen(brief: Brief, path: str) -> bool:
    """Whether a file belongs to the user's tests, which no version may change."""
    named = path in (brief.task.tests or "").replace("./", "").split()[:1]
    like_a_test = is_test(path) or is_test_data(path) or is_set_up(path)
    return bool(brief.task.tests) and (path in brief.test_files or named or like_a_test)


def page_of(files: Files) -> str | None:
    pages = [name for name in files if name.lower().endswith((".html", ".htm")) and "/" not in name]
    return "index.html" if "index.html" in pages else next(iter(pages), None)
