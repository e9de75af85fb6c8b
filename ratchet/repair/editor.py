"""Asks the editor model about one cluster, and stores the edits that pass the guards."""

import asyncio
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import to_json

from ratchet.attempts.retrieval import Reading
from ratchet.campaign import references
from ratchet.campaign.spec import Spec, spec_of
from ratchet.cases.case import cases
from ratchet.control.pid import Band, Mode
from ratchet.errors import UnanswerableError
from ratchet.knowledge import changes, revisions
from ratchet.knowledge.base import KnowledgeBase
from ratchet.knowledge.document import is_document
from ratchet.models.client import Model
from ratchet.models.conversation import Conversation
from ratchet.models.messages import Block, Image, Message, Text
from ratchet.models.role import Role
from ratchet.models.tools import Tool
from ratchet.record import Record
from ratchet.repair import triggering
from ratchet.repair.proposal import Guard, Proposal
from ratchet.repair.records import Cluster, Consultation, Edit, clusters, consultations, edits
from ratchet.repair.suspects import load_failures
from ratchet.store import blobs
from ratchet.templates import render
from ratchet.text import clip
from ratchet.verify import runners

_MAX_TURNS = 12
_FAILURES_SHOWN = 12
_CLOSE_SECOND = 0.6  # a suspect with this share of the top score is shown too
_TRANSCRIPT = TypeAdapter(list[Message])


class EditOrder(Record):
    job: str
    cluster: str
    number: int
    """Counts the tries. A later one goes on from the one before, with `rejection`."""
    band: Band
    mode: Mode
    note: str | None = None
    model: str | None = None
    rejection: str | None = None

    @property
    def id(self) -> str:
        return f"{self.cluster}/{self.number}"


@dataclass(frozen=True)
class _Desk:
    cluster: Cluster
    role: Role
    conversation: Conversation
    opening: list[Block]
    guard: Guard
    about_triggering: bool


async def consult(order: EditOrder) -> Consultation:
    if stored := await asyncio.to_thread(consultations.find, order.job, order.id):
        return stored
    desk = await asyncio.to_thread(_prepare, order)
    tries = spec_of(order.job).settings.edit_tries
    try:
        if desk.about_triggering:
            proposal = await triggering.propose(desk.conversation, desk.opening, desk.guard, tries)
        else:
            proposal = await desk.conversation.ask_for(
                Proposal, *desk.opening, check=desk.guard.check, tries=tries
            )
    except UnanswerableError as error:
        return await asyncio.to_thread(_store, order, desk, str(error))
    return await asyncio.to_thread(_store, order, desk, proposal)


def _prepare(order: EditOrder) -> _Desk:
    spec, cluster = spec_of(order.job), clusters.get(order.job, order.cluster)
    base, role = revisions.load(cluster.revision), spec.settings.models.editor.instead(order.model)
    folders = references.folders(spec)
    tools: list[Tool[Any]] = Reading(base, spec.settings.top_documents).document_tools()
    system = render(
        "repair/editor_system.jinja",
        house_rules=spec.house_rules,
        folders=list(folders.roots),
        environments=[runner.environment for runner in runners.runners(spec.skill)],
    )
    model = Model(order.job, f"cycle-{cluster.cycle}/edit/{order.id}", "editor", role)
    conversation = Conversation(model, system, tools + folders.tools(), _MAX_TURNS)
    if about_triggering := triggering.concerns(order.job, cluster.failures):
        conversation = Conversation(model, triggering.system(spec))
    if order.rejection is None and about_triggering:
        opening = triggering.brief(order.job, cluster, order.note)
    elif order.rejection is None:
        opening = _brief(order, spec, cluster, base, role)
    else:
        before = consultations.get(order.job, order.but(number=order.number - 1).id)
        conversation.messages = _TRANSCRIPT.validate_json(blobs.get(before.transcript or "") or "")
        opening = [Text(text=render("models/rejected.jinja", reason=order.rejection))]
    sample = set(spec.split.sample)
    guard = Guard(
        base=base,
        original=revisions.load(spec.base.revision),
        band=order.band,
        cases=[case for case in cases.each(order.job) if case.id in sample],
        other_files=[p for p in revisions.manifest(cluster.revision).files if not is_document(p)],
    )
    return _Desk(cluster, role, conversation, opening, guard, about_triggering)


def _brief(
    order: EditOrder, spec: Spec, cluster: Cluster, base: KnowledgeBase, role: Role
) -> list[Block]:
    failures = load_failures(order.job, spec.skill, [*cluster.failures.values()][:_FAILURES_SHOWN])
    bar = _CLOSE_SECOND * max((suspect.score for suspect in cluster.suspects), default=0)
    shown = [base.documents[s.path] for s in cluster.suspects[:3] if s.score >= bar]
    if cluster.orphan and all(document is base.main for document in shown):
        shown += base.references[:1]  # a new document needs one to follow
    text = render(
        "repair/editor_brief.jinja",
        order=order,
        cluster=cluster,
        failures=failures,
        confirmed=spec.settings.confirm,
        shown=shown,
        unread=[base.documents[path] for path in cluster.unread],
        neighbours=cases.get_all(order.job, cluster.neighbours),
    )
    first = failures[0].attempt
    worth_a_look = role.sees_images and first.verdict in ("blank", "low_score")
    picture = blobs.get(first.screenshot) if worth_a_look and first.screenshot else None
    if picture is None:
        return [Text(text=text, cache=True)]
    caption = Text(text=f"What the answer to {first.trial.case} drew:")
    return [caption, Image.of(picture), Text(text=text, cache=True)]


def _store(order: EditOrder, desk: _Desk, answer: Proposal | str) -> Consultation:
    transcript = blobs.put(to_json(desk.conversation.messages))
    made = [] if isinstance(answer, str) else _edits(order, desk, answer)
    edits.add(order.job, *made)
    consultation = Consultation(
        id=order.id,
        diagnosis=None if isinstance(answer, str) else answer.diagnosis,
        root_cause=clip(answer if isinstance(answer, str) else answer.root_cause, 600),
        edits=tuple(edit.id for edit in made),
        transcript=transcript,
    )
    consultations.add(order.job, consultation)
    return consultation


def _edits(order: EditOrder, desk: _Desk, proposal: Proposal) -> list[Edit]:
    cluster, base, folder = desk.cluster, desk.guard.base, spec_of(order.job).folder
    retry = f"-{order.number}" if order.number > 1 else ""
    return [
        Edit(
            id=f"{cluster.id}{letter}{retry}",
            cycle=cluster.cycle,
            cluster=cluster.id,
            summary=" ".join(edit.summary.split())[:100] or "Mend the skill",
            root_cause=clip(proposal.root_cause, 600),
            diagnosis=proposal.diagnosis,
            model=desk.role.label,
            targets=tuple([c for c in cluster.failures if c in edit.cases] or cluster.failures),
            changes=edit.changes,
            diff=changes.diff(changes.apply(edit.changes, base), base, folder),
        )
        for letter, edit in zip("abcdefgh", proposal.edits, strict=False)
    ]
