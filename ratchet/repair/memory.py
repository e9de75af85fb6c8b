"""Past errors and edits, kept across campaigns by repository-relative path."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from ratchet.campaign.spec import Spec
from ratchet.record import Record
from ratchet.repair.records import Cluster, Edit
from ratchet.store.records import Shelf
from ratchet.text import clip

_LATEST = 4
_SUSPECTS = 3
_NO_DOCUMENT = ""


class Recollection(Record):
    id: str
    kind: Literal["error", "edit"]
    fingerprint: str | None = None
    text: str


_shelf = Shelf("memory", Recollection)


def remember_errors(spec: Spec, job: str, found: Iterable[Cluster]) -> None:
    noted = []
    for cluster in found:
        place = _place(spec, _NO_DOCUMENT if cluster.orphan else cluster.suspects[0].path)
        id, error = f"{place}{job}/{cluster.cycle}/{cluster.fingerprint}", cluster.error
        noted.append(Recollection(id=id, kind="error", fingerprint=cluster.fingerprint, text=error))
    _shelf.add(spec.identity, *noted)


def remember_edits(spec: Spec, job: str, edits: Iterable[Edit]) -> None:
    noted = []
    for edit in edits:
        text = f"edit {edit.fate}, because {edit.reason}: {edit.summary}"
        if edit.fate != "kept":
            text += f"\n{clip(edit.diff, 1200)}"
        paths = [_NO_DOCUMENT] if edit.diagnosis == "gap" and edit.fate != "kept" else []
        noted += [
            Recollection(id=f"{_place(spec, path)}{job}/{edit.id}", kind="edit", text=text)
            for path in paths + edit.paths
        ]
    _shelf.replace(spec.identity, *noted)


def recall(spec: Spec, cluster: Cluster) -> tuple[str, ...]:
    """What the editor should know about the cluster's suspects."""
    lines = []
    paths = [suspect.path for suspect in cluster.suspects[:_SUSPECTS]] + list(cluster.unread)
    for path in [_NO_DOCUMENT] * cluster.orphan + paths:
        name, past = path or "(no document)", _shelf.all(spec.identity, _place(spec, path))
        errors = {item.fingerprint: item.text for item in past if item.kind == "error"}
        rounds = Counter(item.fingerprint for item in past)
        for fingerprint, text in list(errors.items())[-_LATEST:]:
            seen = rounds[fingerprint] + (fingerprint == cluster.fingerprint)
            label = f"error that has persisted for {seen} rounds" if seen > 1 else "past error"
            lines.append(f"{name}: {label}: {text}")
        lines += [f"{name}: {item.text}" for item in past if item.kind == "edit"][-_LATEST:]
    return tuple(lines)


def _place(spec: Spec, path: str) -> str:
    return f"{spec.folder}{path}\n"
