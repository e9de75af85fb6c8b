"""A knowledge base at one revision. Its index belongs to it, so it cannot be stale."""

import os
import threading
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from ratchet.errors import BadInputError
from ratchet.knowledge.document import MAIN, MAX_DOCUMENT_MB, Document, is_document
from ratchet.knowledge.search import Index

FOREIGN_FOLDERS = (".git", ".venv", "node_modules", "site-packages")


class KnowledgeBase:
    def __init__(self, documents: Iterable[Document]) -> None:
        ordered = sorted(documents, key=lambda document: document.path)
        self.documents: Mapping[str, Document] = {d.path: d for d in ordered}
        self._index: Index | None = None
        self._indexing = threading.Lock()

    @classmethod
    def from_folder(cls, folder: Path) -> "KnowledgeBase":
        if not folder.is_dir():
            raise BadInputError(f"{folder} is not a folder.")
        # As in a revision, a link is left out: it could lead anywhere on this machine.
        found = read_folder(folder, follow_links=False)
        return cls(Document.from_bytes(path, data) for path, data in found)

    @property
    def main(self) -> Document | None:
        return self.documents.get(MAIN)

    @property
    def references(self) -> list[Document]:
        return [document for path, document in self.documents.items() if path != MAIN]

    @property
    def index(self) -> Index:
        """Covers the references. `SKILL.md` is always given to the model, never searched for."""
        with self._indexing:
            if self._index is None:
                self._index = Index(self.references)
            return self._index

    def with_documents(self, changed: Iterable[Document]) -> "KnowledgeBase":
        return KnowledgeBase([*self.documents.values(), *changed])


def read_folder(folder: Path, follow_links: bool) -> Iterator[tuple[str, bytes]]:
    """The path and content of each document below a folder."""
    for here, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in FOREIGN_FOLDERS]
        inside = Path(here).relative_to(folder)
        for name in filter(is_document, names):
            if (file := Path(here, name)).is_file() and (follow_links or not file.is_symlink()):
                yield (inside / name).as_posix(), _start_of(file)


def _start_of(file: Path) -> bytes:
    """All of a document, or enough to know that it is too large."""
    try:
        with file.open("rb") as opened:
            return opened.read(min(file.stat().st_size, MAX_DOCUMENT_MB << 20) + 1)
    except OSError as error:
        raise BadInputError(f"{file}: {error.strerror}.") from error
