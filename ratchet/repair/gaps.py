"""Recognises a gap. Search always returns something, so it goes by the words of the task."""

from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise
from pathlib import PurePosixPath

from ratchet.knowledge.base import KnowledgeBase
from ratchet.knowledge.document import MAIN
from ratchet.knowledge.terms import terms
from ratchet.models.folders import Folders
from ratchet.repair.suspects import Failure
from ratchet.text import without_data


class Coverage:
    def __init__(self, base: KnowledgeBase, passing: Iterable[str], references: Folders) -> None:
        """`passing` are the prompts of passing cases, whose words evidently need no document."""
        self._base, self._references = base, references
        texts = [*(document.text for document in base.documents.values()), *passing]
        self._known = {term for text in texts for term in terms(text)}

    def uncovered(self, prompt: str) -> list[str]:
        return [term for term in _asked(prompt) if term not in self._known]

    def gap(self, failure: Failure) -> str | None:
        """What the task names and no document does. Empty if no reference was read; else None.

        Most unknown words are only the task's subject matter. One counts if the error names it
        too, or the library has a file of that name.
        """
        asked = _asked(failure.prompt)
        unknown = {*asked, *map("".join, pairwise(asked))} - self._known  # "box plot", too
        if lacking := unknown & self._named | unknown & set(terms(failure.attempt.error or "")):
            return " ".join(sorted(lacking))
        read = {path for path in failure.attempt.documents if path in self._base.documents}
        return "" if not read or (len(self._base.documents) > 1 and read == {MAIN}) else None

    @cached_property
    def _named(self) -> set[str]:
        stems = {PurePosixPath(name).name.partition(".")[0] for name, _ in self._references.files()}
        return {term for stem in stems for term in terms(stem)[:1]}


def _asked(prompt: str) -> list[str]:
    return [term for term in terms(without_data(prompt)) if not term.isdigit()]
