"""Scores every behaviour on its operations in the window."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ratchet.record import Record
from ratchet.traces import operations, targets
from ratchet.traces.behaviours import health
from ratchet.traces.behaviours.behaviour import Behaviour, behaviours
from ratchet.traces.records import OWNER, Operation
from ratchet.traces.settings import TraceSettings
from ratchet.traces.tallies import DAY

_MOST_SCORED = 20_000
_LEAST_AFTER_A_MERGE = 5


class Scores(Record):
    behaviours: int
    unhealthy: int
    needing_advice: tuple[str, ...]
    """Unhealthy in a way that no model has been asked about."""


def window_start(settings: TraceSettings) -> float:
    return operations.latest_time() - settings.window_days * DAY


def rescore(settings: TraceSettings) -> Scores:
    since, merges, scored = window_start(settings), targets.merge_times(), []
    for behaviour in behaviours.all(OWNER):
        if group := operations.newest_first(_MOST_SCORED, behaviour=behaviour.id, since=since):
            tools = Counter(operation.tools for operation in group).most_common(1)[0][0]
            behaviour = behaviour.but(tools=tools, health=health.score(group, tools, settings))
            scored.append(_after_merges(behaviour, group, merges, settings))
        else:
            scored.append(behaviour.but(health=None))
    behaviours.replace(OWNER, *scored)
    unhealthy = [(b, b.health.flags) for b in scored if b.health and not b.health.healthy]
    return Scores(
        behaviours=sum(behaviour.health is not None for behaviour in scored),
        unhealthy=len(unhealthy),
        needing_advice=tuple(b.id for b, flags in unhealthy if set(flags) - set(b.advised_on)),
    )


def _after_merges(
    behaviour: Behaviour,
    group: Sequence[Operation],
    merges: Mapping[str, float],
    settings: TraceSettings,
) -> Behaviour:
    """Judges each merged suggestion by the operations since its merge alone."""
    suggestions = []
    for suggestion in behaviour.suggestions:
        merged_at = merges.get(suggestion.id)
        later = [o for o in group if o.started_at >= merged_at] if merged_at else []
        if len(later) >= _LEAST_AFTER_A_MERGE:
            now = health.score(later, behaviour.tools, settings)
            remaining = set(now.flags) & set(suggestion.faults or behaviour.advised_on)
            suggestion = suggestion.but(
                outlasted=merged_at if remaining and not now.healthy else None
            )
        suggestions.append(suggestion)
    return behaviour.but(suggestions=tuple(suggestions))
