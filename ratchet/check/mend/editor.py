"""Asks the editor about one broken example. Its edit must mend that example, not be rid of it."""

import asyncio
import difflib
import re
from operator import attrgetter

from ratchet.attempts.retrieval import Reading
from ratchet.campaign import references
from ratchet.campaign.spec import Spec, spec_of
from ratchet.check.mend.records import Broken, Try, broken_examples
from ratchet.errors import UnanswerableError
from ratchet.fingerprint import fingerprint
from ratchet.knowledge import changes, revisions
from ratchet.knowledge.base import KnowledgeBase
from ratchet.models.client import Model
from ratchet.models.conversation import Conversation, RejectedError
from ratchet.repair.proposal import Guard, Proposal
from ratchet.repair.records import Cluster, Edit, clusters, edits
from ratchet.templates import render
from ratchet.text import clip
from ratchet.verify import runners

_MAX_TURNS = 12
_LEAST_KEPT = 0.4  # of the example's words


async def consult(order: Try) -> str | None:
    """The id of the stored edit, or None if the editor has none."""
    spec = await asyncio.to_thread(spec_of, order.job)
    broken = await asyncio.to_thread(broken_examples.get, order.job, order.broken)
    base = await asyncio.to_thread(revisions.load, order.revision)
    original = await asyncio.to_thread(revisions.load, spec.base.revision)
    conversation = await asyncio.to_thread(_conversation, order, spec, base)
    guard = Guard(base=base, original=original, band="moderate", cases=())

    def check(proposal: Proposal) -> None:
        guard.check(proposal)
        if proposal.edits:
            _require_mended(proposal, broken, base)

    document = base.documents[broken.path]
    brief = render(
        "check/mend/brief.jinja",
        broken=broken,
        document=document,
        example=document.examples[broken.index],
        note=order.note,
    )
    rejections = (render("models/rejected.jinja", reason=reason) for reason in order.rejections)
    try:
        for said in (brief, *rejections):  # the earlier tries come from the store, unpaid
            proposal = await conversation.ask_for(
                Proposal, said, check=check, tries=spec.settings.edit_tries
            )
    except UnanswerableError as error:
        proposal = Proposal(root_cause=str(error), diagnosis="noise", edits=())
    return await asyncio.to_thread(_store, order, broken, base, proposal)


def _conversation(order: Try, spec: Spec, base: KnowledgeBase) -> Conversation:
    folders = references.folders(spec)
    system = render(
        "check/mend/system.jinja",
        folders=list(folders.roots),
        environments=[r.environment for r in runners.runners(runners.for_examples(spec.skill))],
        house_rules=spec.house_rules,
    )
    role = spec.settings.models.editor.instead(order.model)
    model = Model(order.job, f"example-{order.broken}", "editor", role)
    tools = [*Reading(base, spec.settings.top_documents).document_tools(), *folders.tools()]
    return Conversation(model, system, tools, _MAX_TURNS)


def _require_mended(proposal: Proposal, broken: Broken, base: KnowledgeBase) -> None:
    [edit, *more] = proposal.edits
    if more or {change.path for change in edit.changes} != {broken.path}:
        raise RejectedError(f"make one edit, and change only {broken.path}")
    before = base.documents[broken.path].examples
    after = changes.apply(edit.changes, base)[0].examples
    nature = attrgetter("language", "kind", "mark")
    if list(map(nature, after)) != list(map(nature, before)):
        raise RejectedError(
            "no code block may be added, removed or marked, and a complete one must stay complete"
        )
    if after[broken.index].code in [example.code for example in before]:
        raise RejectedError("the broken example is unchanged, or a copy of another")
    old, new = (re.findall(r"\w+", side[broken.index].code) for side in (before, after))
    shared = difflib.SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    if sum(block.size for block in shared) < _LEAST_KEPT * len(old):
        raise RejectedError("too little of the example is left; it must still show the same thing")


def _store(order: Try, broken: Broken, base: KnowledgeBase, proposal: Proposal) -> str | None:
    job, cause = order.job, clip(proposal.root_cause, 600)
    if not proposal.edits:
        broken_examples.replace(job, broken.but(objection=cause))
        return None
    spec, [proposed] = spec_of(job), proposal.edits
    cluster = Cluster(
        id=broken.id,
        cycle=1,
        revision=order.revision,
        fingerprint=fingerprint(f"{broken.verdict} {broken.error}"),
        error=broken.error,
        failures={},
        suspects=(),
    )
    edit = Edit(
        id=f"{broken.id}-{len(order.rejections) + 1}",
        cycle=cluster.cycle,
        cluster=cluster.id,
        summary=" ".join(proposed.summary.split())[:100] or f"Mend an example in {broken.path}",
        root_cause=cause,
        diagnosis=proposal.diagnosis,
        model=spec.settings.models.editor.instead(order.model).label,
        targets=(),
        changes=proposed.changes,
        diff=changes.diff(changes.apply(proposed.changes, base), base, spec.folder),
    )
    clusters.add(job, cluster)
    edits.add(job, edit)
    return edit.id
