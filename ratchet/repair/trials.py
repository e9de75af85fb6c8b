"""Picks the edits that can be tried together, and records how each one fared."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ratchet.campaign.spec import spec_of
from ratchet.cases.case import cases
from ratchet.control.gate import MAX_TARGETS
from ratchet.knowledge import changes, guards, revisions
from ratchet.knowledge.base import KnowledgeBase
from ratchet.knowledge.changes import UnfitError
from ratchet.knowledge.document import MAIN, Document
from ratchet.record import Record
from ratchet.repair import history, memory
from ratchet.repair.records import Edit, Fate, clusters, edits


class Waiting(Record):
    job: str
    revision: str
    edits: tuple[str, ...]
    failing: tuple[str, ...]
    set_aside: tuple[str, ...] = ()
    again: bool = False
    """The edits were proven before, so one lucky pass of their cases does not rule them out."""


class Entry(Record):
    """An edit on trial, with the cases that it should fix and those that it might break."""

    edit: str
    targets: tuple[str, ...]
    neighbours: tuple[str, ...]
    failing_nearby: tuple[str, ...] = ()
    """The failing cases that read its documents, or now find them."""


class Ruling(Record):
    edit: str
    fate: Fate
    reason: str
    fixed: tuple[str, ...] = ()


class Heat(Record):
    """Edits that share no case and no document. The others wait for a later heat."""

    entries: tuple[Entry, ...]
    superseded: tuple[Ruling, ...]

    @property
    def settled(self) -> set[str]:
        return {entry.edit for entry in self.entries} | {ruling.edit for ruling in self.superseded}


@dataclass(frozen=True)
class _Candidate:
    edit: Edit
    targets: list[str]
    readers: list[str]
    changed: list[Document]


def next_heat(waiting: Waiting) -> Heat:
    base = revisions.load(waiting.revision)
    past = history.so_far(waiting.job, waiting.failing, waiting.set_aside)
    candidates, superseded = _apart(waiting, base, past)
    finders = _finders(waiting.job, base, [new for c in candidates for new in c.changed], past)
    entries, busy, failing = [], set[str](), set(waiting.failing)
    for candidate in candidates:
        moved = (case for path in candidate.edit.paths for case in finders[path])
        near, targets = dict.fromkeys([*candidate.readers, *moved]), candidate.targets
        if busy.isdisjoint([*targets, *near]):
            busy.update(targets, near)
            entry = Entry(
                edit=candidate.edit.id,
                targets=tuple(targets),
                neighbours=tuple(c for c in near if c in past.passing and c not in targets),
                failing_nearby=tuple(case for case in near if case in failing),
            )
            entries.append(entry)
    return Heat(entries=tuple(entries), superseded=tuple(superseded))


def record(job: str, rulings: Sequence[Ruling]) -> None:
    stored = edits.get_all(job, (ruling.edit for ruling in rulings))
    ruled = [
        edit.but(fate=ruling.fate, reason=ruling.reason, fixed=ruling.fixed)
        for edit, ruling in zip(stored, rulings, strict=True)
    ]
    edits.replace(job, *ruled)
    memory.remember_edits(spec_of(job), job, (edit for edit in ruled if edit.fate != "superseded"))


def _apart(
    waiting: Waiting, base: KnowledgeBase, past: history.History
) -> tuple[list[_Candidate], list[Ruling]]:
    """The edits that share no document, target or reader, and those that no longer apply."""
    candidates, superseded, busy_cases, busy_paths = [], [], set[str](), set[str]()
    for edit in edits.get_all(waiting.job, waiting.edits):
        # Edits to one document keep their order, since a later one may build on an earlier one.
        folded = {path.casefold() for path in edit.paths}
        clashes = not busy_paths.isdisjoint(folded)
        busy_paths.update(folded)
        targets, readers = _targets(edit, waiting), past.readers(edit.paths)
        if clashes or busy_cases.intersection([*targets, *readers]):
            continue
        try:
            changed = _apply_again(waiting.job, edit, base, targets)
        except UnfitError as error:
            superseded.append(Ruling(edit=edit.id, fate="superseded", reason=str(error)))
            continue
        candidates.append(_Candidate(edit, targets, readers, changed))
        busy_cases.update(targets, readers)
    return candidates, superseded


def _targets(edit: Edit, waiting: Waiting) -> list[str]:
    failing, set_aside = set(waiting.failing), set(waiting.set_aside)
    targets = [case for case in edit.targets if case in failing]
    if waiting.again and not targets:
        targets = [case for case in edit.targets if case not in set_aside]
    return targets[:MAX_TARGETS]


def _apply_again(job: str, edit: Edit, base: KnowledgeBase, targets: list[str]) -> list[Document]:
    """Apply an edit on top of those kept since it was written, without undoing any of them."""
    if not targets:
        raise UnfitError("its cases no longer fail")
    seen = revisions.load(clusters.get(job, edit.cluster).revision)
    original = revisions.load(spec_of(job).base.revision)
    for change in edit.changes:
        moved = seen.documents.get(change.path) != base.documents.get(change.path)
        if moved and change.content is not None:
            raise UnfitError(f"another edit has written {change.path} since")
    changed = changes.apply(edit.changes, base)
    for new in changed:
        if old := base.documents.get(new.path):
            guards.check_changed(old, new, original.documents.get(new.path), "rewrite")
    return changed


def _finders(
    job: str, base: KnowledgeBase, changed: Collection[Document], past: history.History
) -> defaultdict[str, list[str]]:
    """For each changed document, the cases whose search results it enters.

    One that drops out of the results was either read, or made no difference.
    """
    finders, paths = defaultdict[str, list[str]](list), {new.path for new in changed} - {MAIN}
    if not paths:
        return finders
    after, top = base.with_documents(changed), spec_of(job).settings.top_documents
    for case in cases.get_all(job, past.reads):
        depth = min(top, max(2, len(past.reads[case.id] - {MAIN})))  # as far down as it reads
        ranked = after.index.search(case.prompt, 2 * depth)
        if paths.isdisjoint(ranked):
            continue
        # Newcomers do not push each other down, since any of them may be reverted.
        newcomers = paths.intersection(ranked).difference(base.index.search(case.prompt, depth))
        for place, path in enumerate(ranked):
            if path in newcomers and len(set(ranked[:place]) - newcomers) < depth:
                finders[path].append(case.id)
    return finders
