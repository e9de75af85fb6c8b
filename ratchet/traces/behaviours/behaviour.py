"""A behaviour: operations with one intent and a like sequence of tools."""

from typing import Literal

from ratchet.record import Record
from ratchet.store.records import Shelf
from ratchet.traces import operations
from ratchet.traces.behaviours.health import Flag, Health
from ratchet.traces.records import OWNER, Operation

_RANKED = 200


class Suggestion(Record):
    id: str
    severity: Literal["critical", "suggestion"]
    """`critical` names a definite change of code, and joins the queue of fixes."""
    title: str
    root_cause: str
    suggested_fix: str
    model: str
    faults: tuple[Flag, ...] = ()
    """What was wrong when it was made."""
    outlasted: float | None = None
    """The time of its fix's merge, if one of those faults has shown since."""


class Behaviour(Record):
    id: str
    name: str
    description: str
    model: str
    """The model that named it."""
    tools: tuple[str, ...] = ()
    """Its most common sequence."""
    health: Health | None = None
    """None if it has no operation in the window."""
    suggestions: tuple[Suggestion, ...] = ()
    advised_on: tuple[Flag, ...] = ()
    """The faults that a model has been asked about."""


behaviours = Shelf("behaviour", Behaviour)


def worst_of(behaviour: str) -> list[Operation]:
    """Its recent operations, beginning with those that show best what is wrong with it."""
    recent = operations.newest_first(_RANKED, behaviour=behaviour)
    return sorted(recent, key=lambda o: (o.status == "success", -o.tool_errors, -o.tokens.total))


def worst_first() -> list[Behaviour]:
    """Those with no operation in the window come last."""

    def standing(behaviour: Behaviour) -> tuple[bool, float, int]:
        health = behaviour.health
        return (health.healthy, health.score, -health.operations) if health else (True, 2, 0)

    return sorted(behaviours.all(OWNER), key=standing)
