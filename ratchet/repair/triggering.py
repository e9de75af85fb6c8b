"""Repairs of trigger cases. The editor gives only a description, so nothing else can change."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

import yaml
from pydantic import Field

from ratchet.attempts.attempt import attempts
from ratchet.campaign.spec import Listing, Spec, spec_of
from ratchet.cases.case import cases
from ratchet.knowledge import revisions
from ratchet.knowledge.changes import Change, Replacement
from ratchet.knowledge.document import MAIN, Document
from ratchet.models.conversation import Conversation, RejectedError
from ratchet.models.messages import Block, Text
from ratchet.record import Record
from ratchet.repair import history
from ratchet.repair.proposal import Guard, Proposal, ProposedEdit
from ratchet.repair.records import Cluster
from ratchet.templates import render

_FAILURES_SHOWN = 30
# The entry with its indented lines, and the blank lines between those.
_ENTRY = re.compile(r"^[\"']?description[\"']?[ \t]*:.*(?:\n+[ \t]+.*)*\n", re.MULTILINE)


class NewDescription(Record):
    root_cause: str = Field(description="One or two sentences, for the pull request's reviewer.")
    diagnosis: Literal["wrong_document", "bad_case", "noise"]
    description: str | None = Field(description="The whole new description, or null for no edit.")


def concerns(job: str, case_ids: Iterable[str]) -> bool:
    return all(case.should_trigger is not None for case in cases.get_all(job, case_ids))


def system(spec: Spec) -> str:
    return render("repair/triggering_system.jinja", house_rules=spec.house_rules)


def brief(job: str, cluster: Cluster, note: str | None) -> list[Block]:
    spec, main = spec_of(job), revisions.load(cluster.revision).documents[MAIN]
    passing = history.so_far(job, cluster.failures, ()).passing
    triggers = {case.id: case for case in cases.each(job) if case.should_trigger is not None}
    shown = attempts.get_all(job, [*cluster.failures.values()][:_FAILURES_SHOWN])
    text = render(
        "repair/triggering_brief.jinja",
        skill=Listing.of(main, spec.skill_name),
        body=main.body,
        others=spec.other_skills,
        failures=[(triggers[attempt.trial.case], attempt.answer_text()) for attempt in shown],
        passing=[triggers[case] for case in passing if case in triggers],
        memory=cluster.memory,
        note=note,
    )
    return [Text(text=text)]


async def propose(
    conversation: Conversation, opening: Sequence[Block], guard: Guard, tries: int
) -> Proposal:
    main = guard.base.documents[MAIN]
    answer = await conversation.ask_for(
        NewDescription, *opening, check=lambda new: guard.check(proposal(new, main)), tries=tries
    )
    return proposal(answer, main)


def proposal(answer: NewDescription, main: Document) -> Proposal:
    edits = []
    if answer.description is not None:
        change = Change(path=MAIN, replacements=(_rewritten(main, answer.description),))
        summary = "Say better when the skill should be used"
        edits.append(ProposedEdit(summary=summary, cases=(), changes=(change,)))
    return Proposal(root_cause=answer.root_cause, diagnosis=answer.diagnosis, edits=tuple(edits))


def _rewritten(main: Document, description: str) -> Replacement:
    front, line = main.text[: main.front_matter.end], " ".join(description.split())
    if not (entry := _ENTRY.search(front)):
        raise RejectedError(f"{MAIN} has no `description` line to change")
    if line == main.field("description"):
        raise RejectedError("the description is the same as before")
    written = yaml.safe_dump({"description": line}, allow_unicode=True, width=1 << 20)
    # From the top of the file, since the body may quote the entry.
    return Replacement(old=front[: entry.end()], new=front[: entry.start()] + written)
