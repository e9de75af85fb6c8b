"""From stored failures to a heat of edits, with no model and no workflow."""

import pytest

from ratchet import settings
from ratchet.attempts.attempt import Attempt, Trial, attempts
from ratchet.campaign import snapshot
from ratchet.knowledge.changes import Change, Replacement
from ratchet.knowledge.search import Index
from ratchet.repair import attribution, trials
from ratchet.repair.records import Edit, clusters, edits
from ratchet.store import blobs
from tests.support.projects import appliance_project

WRONG = ("kettle", "toaster", "blender")


@pytest.fixture
def accusation(model, tmp_path):
    """Each case has read its own document, and those of `WRONG` have failed."""
    appliance_project(tmp_path, model, WRONG, each=1)
    taken = snapshot.take(settings.load(tmp_path), "appliances", snapshot.Selection())
    job, revision, failing = taken.store("test").id, taken.spec.base.revision, {}
    for case in taken.cases:
        topic = case.id.partition("-")[0]
        attempt = Attempt(
            trial=Trial(round=1, purpose="sample", case=case.id, sample=1, revision=revision),
            next=None,
            documents=("SKILL.md", f"references/{topic}.md"),
            answer=blobs.put(f"launch {topic}".encode()),
            verdict="mismatch" if topic in WRONG else "pass",
        )
        attempts.add(job, attempt)
        if topic in WRONG:
            failing[case.id] = attempt.id
    return attribution.Accusation(job=job, cycle=1, revision=revision, failing=failing)


async def heat_of(accusation, **added):
    """Each topic's document gets its correction, and some added text."""
    await attribution.attribute(accusation)
    for cluster in clusters.all(accusation.job):
        topic = next(iter(cluster.failures)).partition("-")[0]
        mended = Replacement(old="launch", new=f"{added.get(topic, '')} start")
        edit = Edit(
            id=topic,
            cycle=1,
            cluster=cluster.id,
            summary="Mend it",
            root_cause="It is wrong.",
            diagnosis="wrong_document",
            model="stand-in",
            targets=tuple(cluster.failures),
            changes=(Change(path=f"references/{topic}.md", replacements=(mended,)),),
            diff="",
        )
        edits.add(accusation.job, edit)
    given = accusation.model_dump(include={"job", "revision"})
    heat = trials.next_heat(trials.Waiting(**given, edits=WRONG, failing=tuple(accusation.failing)))
    return {entry.edit: entry for entry in heat.entries}


async def test_failures_beyond_the_next_cycle_are_deferred(accusation, monkeypatch):
    monkeypatch.setattr(attribution, "MAX_CLUSTERS", 1)
    found = await attribution.attribute(accusation)
    assert ([lead.cases for lead in found.leads], found.deferred) == (
        [("kettle-0",)],
        ("blender-0",),
    )


async def test_more_edits_in_a_heat_cost_no_more_searches(accusation, monkeypatch):
    prompts, search = [], Index.search
    monkeypatch.setattr(Index, "search", lambda *asked: prompts.append(asked[1]) or search(*asked))

    assert tuple(await heat_of(accusation)) == WRONG
    assert prompts.count("Please get my freezer going, request 0") <= 2


async def test_a_case_that_newly_finds_a_document_belongs_to_its_edit_alone(accusation):
    heat = await heat_of(accusation, kettle="freezer blender", toaster="freezer")

    assert list(heat) == ["kettle"]
    assert heat["kettle"].neighbours == ("freezer-0",)
    assert heat["kettle"].failing_nearby == ("kettle-0", "blender-0")
