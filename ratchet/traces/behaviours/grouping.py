"""Puts new operations into behaviours. Those already placed stay, so ids never change."""

import asyncio
import time
from collections import defaultdict

import sqlalchemy as sa

from ratchet.errors import UnanswerableError
from ratchet.fingerprint import normalise
from ratchet.models.conversation import Conversation, RejectedError
from ratchet.record import Record
from ratchet.store import database, trace_tables
from ratchet.store.records import Shelf
from ratchet.store.trace_tables import operations as table
from ratchet.templates import render
from ratchet.traces import operations
from ratchet.traces.analysis import Task
from ratchet.traces.behaviours.behaviour import Behaviour, behaviours
from ratchet.traces.behaviours.scoring import window_start
from ratchet.traces.patterns.catalogue import new_id
from ratchet.traces.records import OWNER, Operation

_LINES_PER_CALL = 100
_BEHAVIOURS_SHOWN = 100
_SILENCE_SECONDS = 600


class Group(Record):
    name: str
    description: str
    members: list[int]


class BehaviourGroups(Record):
    groups: list[Group]


class _Line(Record):
    """Operations with the same request, but for ids and numbers, and the same tools."""

    example: Operation
    operations: tuple[str, ...]


class _Part(Record):
    id: str
    lines: tuple[_Line, ...]
    brief: str | None = None


class Plan(Record):
    operations: int
    parts: int


_parts = Shelf("grouping-part", _Part)


def plan(task: Task) -> Plan:
    """Divide the window's operations that have no behaviour among calls."""
    if not (parts := _parts.all(task.job)):
        settings = task.analysis.settings
        # An incomplete operation may still be running. After a long silence it has crashed.
        ended = (table.c.status != "incomplete") | (
            table.c.started_at < time.time() - _SILENCE_SECONDS
        )
        query = sa.select(table.c.body).where(
            table.c.behaviour.is_(None), table.c.started_at >= window_start(settings), ended
        )
        alike = defaultdict(list)
        for operation in operations.selected(query.limit(settings.max_operations)):
            alike[normalise(operation.prompt), operation.tools].append(operation)
        lines = [_Line(example=a[0], operations=tuple(o.id for o in a)) for a in alike.values()]
        parts = [
            _Part(id=str(number), lines=tuple(some))
            for number, some in enumerate(database.in_parts(lines, _LINES_PER_CALL))
        ]
        _parts.add(task.job, *parts)
    placed = sum(len(line.operations) for part in parts for line in part.lines)
    return Plan(operations=placed, parts=len(parts))


async def group(task: Task) -> str | None:
    """Place one part's operations. Returns why not, if the model gave no usable answer."""
    part = await asyncio.to_thread(_briefed, task)

    def each_once(answer: BehaviourGroups) -> None:
        named = sorted(member for group in answer.groups for member in group.members)
        if named != (wanted := list(range(1, len(part.lines) + 1))):
            wrong = sorted(n for n in {*named, *wanted} if named.count(n) != wanted.count(n))
            raise RejectedError(f"each line must be in exactly one group, unlike {wrong[:50]}")

    talk = Conversation(task.model("grouper"), render("traces/behaviours/grouper.jinja"))
    try:
        answer = await talk.ask_for(BehaviourGroups, part.brief or "", check=each_once)
    except UnanswerableError as error:
        return str(error)
    await asyncio.to_thread(_place, task, part, answer)
    return None


def _briefed(task: Task) -> _Part:
    """The brief is kept, because a retry must send the same request."""
    part = _parts.get(task.job, str(task.part))
    if part.brief is None:
        known = behaviours.all(OWNER)[::-1]
        known.sort(key=lambda b: -b.health.operations if b.health else 0)
        shown = known[:_BEHAVIOURS_SHOWN]
        brief = render("traces/behaviours/grouper_brief.jinja", lines=part.lines, known=shown)
        _parts.replace(task.job, part := part.but(brief=brief))
    return part


def _place(task: Task, part: _Part, answer: BehaviourGroups) -> None:
    ids = {behaviour.name.casefold(): behaviour.id for behaviour in behaviours.all(OWNER)}
    with trace_tables.writing() as connection:
        for group in (group for group in answer.groups if group.members):
            name, lines = (
                " ".join(group.name.split())[:100],
                [part.lines[n - 1] for n in group.members],
            )
            if name.casefold() not in ids:
                new = Behaviour(
                    id=new_id(name, ids.values()),
                    name=name,
                    description=group.description,
                    model=task.analysis.role.label,
                    tools=lines[0].example.tools,
                )
                behaviours.add(OWNER, new, within=connection)
                ids[name.casefold()] = new.id
            members = table.c.id.in_([id for line in lines for id in line.operations])
            unplaced = table.update().where(members, table.c.behaviour.is_(None))
            connection.execute(unplaced.values(behaviour=ids[name.casefold()]))
