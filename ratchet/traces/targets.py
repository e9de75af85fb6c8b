"""What there is to fix: harness bugs that have occurred, and critical suggestions."""

from typing import Literal

from ratchet.errors import BadInputError
from ratchet.record import Record
from ratchet.store.records import Shelf
from ratchet.traces.behaviours.behaviour import Suggestion, behaviours, worst_of
from ratchet.traces.patterns import catalogue, counts
from ratchet.traces.records import OWNER, Operation

_LOOKED_AT = 200

FixStatus = Literal["unfixed", "branch_created", "pr_created", "merged"]


class Fix(Record):
    id: str
    """The target's."""
    status: FixStatus = "unfixed"
    branch: str | None = None
    pull_request: str | None = None
    merged_at: float | None = None
    reopened: bool = False
    """Its error came back after the merge, or its behaviour has been unhealthy since."""


class Target(Record):
    id: str
    kind: Literal["pattern", "behaviour"]
    source: str
    """The id of the pattern or the behaviour."""
    title: str
    root_cause: str
    suggested_fix: str
    severity: Literal["low", "medium", "high", "critical"]
    occurrences: int
    """The pattern's errors, or the behaviour's operations."""
    fix: Fix


_fixes = Shelf("fix-status", Fix)


def every() -> list[Target]:
    """Bugs, most frequent first, and then behaviours."""
    fixes, totals = {fix.id: fix for fix in _fixes.all(OWNER)}, counts.by_pattern()
    bugs = [
        Target(
            id=pattern.id,
            kind="pattern",
            source=pattern.id,
            title=bug.title if bug else pattern.name,
            root_cause=bug.root_cause if bug else pattern.reasoning,
            suggested_fix=bug.suggested_fix if bug else "",
            severity=bug.severity if bug else "medium",
            occurrences=totals[pattern.id],
            fix=_reopened_if_back(fixes.get(pattern.id) or Fix(id=pattern.id)),
        )
        for pattern in catalogue.in_order()
        if pattern.category == "harness_bug" and pattern.id in totals
        for bug in [pattern.bug]
    ]
    improvements = [
        Target(
            **suggestion.model_dump(exclude={"model"}),
            kind="behaviour",
            source=behaviour.id,
            occurrences=behaviour.health.operations if behaviour.health else 0,
            fix=_reopened_if_outlasted(
                fixes.get(suggestion.id) or Fix(id=suggestion.id), suggestion
            ),
        )
        for behaviour in behaviours.all(OWNER)
        for suggestion in behaviour.suggestions
        if suggestion.severity == "critical"
        and (suggestion.id in fixes or (behaviour.health and not behaviour.health.healthy))
    ]
    return sorted(bugs, key=lambda target: -target.occurrences) + improvements


def get(target: str) -> Target:
    if found := next((known for known in every() if known.id == target), None):
        return found
    raise BadInputError(f"{target!r} is neither a harness bug nor a critical suggestion.")


def record(fix: Fix) -> None:
    _fixes.replace(OWNER, fix)


def merge_times() -> dict[str, float]:
    return {fix.id: fix.merged_at for fix in _fixes.each(OWNER) if fix.merged_at}


def samples(target: Target) -> list[Operation]:
    """Recent operations that show it, the most telling first."""
    if target.kind == "pattern":
        return counts.operations_of(target.source, _LOOKED_AT)
    return worst_of(target.source)


def _reopened_if_back(fix: Fix) -> Fix:
    if fix.status == "merged" and fix.merged_at and counts.since(fix.id, fix.merged_at):
        return fix.but(status="unfixed", reopened=True)
    return fix


def _reopened_if_outlasted(fix: Fix, suggestion: Suggestion) -> Fix:
    if fix.status == "merged" and fix.merged_at and fix.merged_at == suggestion.outlasted:
        return fix.but(status="unfixed", reopened=True)
    return fix
