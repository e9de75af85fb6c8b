"""Asks a model how the harness could improve an unhealthy behaviour."""

import asyncio
from typing import Literal

from ratchet.errors import UnanswerableError
from ratchet.models.conversation import Conversation
from ratchet.record import Record
from ratchet.store import database
from ratchet.templates import render
from ratchet.traces import operations
from ratchet.traces.analysis import Task
from ratchet.traces.behaviours.behaviour import Behaviour, Suggestion, behaviours, worst_of
from ratchet.traces.ingest.json_text import as_text
from ratchet.traces.patterns import catalogue
from ratchet.traces.records import OWNER

_SAMPLES = 3
_MOST_SUGGESTIONS = 3


class Consultation(Task):
    behaviour: str


class Improvement(Record):
    title: str
    root_cause: str
    suggested_fix: str
    severity: Literal["critical", "suggestion"]


class Improvements(Record):
    suggestions: list[Improvement]


async def advise(task: Consultation) -> str:
    """Returns a line for the log."""
    behaviour = await asyncio.to_thread(behaviours.get, OWNER, task.behaviour)
    flags = behaviour.health.flags if behaviour.health else ()
    if set(flags) <= set(behaviour.advised_on):
        return f"{behaviour.name}: has its suggestions."
    talk = Conversation(task.model("adviser"), render("traces/behaviours/adviser.jinja"))
    try:
        answer = await talk.ask_for(Improvements, await asyncio.to_thread(_brief, task, behaviour))
    except UnanswerableError as error:
        return f"{behaviour.name}: {error}"
    new = [
        Suggestion(
            id=f"{behaviour.id}.{n}",
            model=task.analysis.role.label,
            faults=flags,
            **one.model_dump(),
        )
        for n, one in enumerate(
            answer.suggestions[:_MOST_SUGGESTIONS], len(behaviour.suggestions) + 1
        )
    ]
    advised = behaviour.but(
        suggestions=(*behaviour.suggestions, *new),
        advised_on=tuple(dict.fromkeys(behaviour.advised_on + flags)),
    )
    await asyncio.to_thread(behaviours.replace, OWNER, advised)
    titles = "; ".join(f"{one.title} ({one.severity})" for one in new)
    return f"{behaviour.name}: {titles or 'no suggestion'}."


def _brief(task: Consultation, behaviour: Behaviour) -> str:
    ranked = worst_of(behaviour.id)
    shown = ranked[:_SAMPLES] + ranked[_SAMPLES:][-1:]  # a cause often shows only by contrast
    with database.reading() as connection:
        matcher = catalogue.matcher(connection)
    return render(
        "traces/behaviours/adviser_brief.jinja",
        behaviour=behaviour,
        settings=task.analysis.settings,
        samples=[operations.load(operation.id) for operation in shown],
        pattern_of=matcher.match,
        as_text=as_text,
    )
