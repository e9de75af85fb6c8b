"""Awkward moments of the loop. Samples and bookkeeping are played, so that each is hit exactly."""

import asyncio

import pytest

from ratchet.campaign.state import Campaign
from ratchet.cases.split import Split
from ratchet.control.rules import Rules
from ratchet.control.status import Amount, Status
from tests.control.test_rounds import START, measured
from workflows import campaign, closing, comparison


class Played(campaign.CampaignWorkflow):
    def say(self, *_, **__):
        pass

    async def save(self):
        pass

    async def settle(self, *_):
        pass

    async def finish(self, *_):
        pass


@pytest.fixture
def job():
    status = Status(id="job", budget=Amount(usd=20), spent=Amount(usd=1))
    split = Split(everything=START.sample, sample=START.sample)
    return Played(Campaign(status=status, rules=Rules(), split=split, loop=START))


def test_a_round_goes_on_if_its_early_failure_was_set_aside_meanwhile(job, monkeypatch):
    async def measure(job, cases, sitting):
        job.put_aside(["a"], "it is a bad case")
        return measured(**{case: "fail" if case in "ab" else "pass" for case in cases})

    monkeypatch.setattr(campaign, "measure", measure)
    job.loop = START.but(shaky=("a",))
    asyncio.run(job._full_round())
    assert (job.loop.streak, list(job.loop.failing)) == (0, ["b"])


def test_the_closing_comparison_is_saved_for_even_if_the_first_round_was_clean(job):
    for kept_back, standing in ((False, "pass"), (True, "fail")):
        job._begin_round("full", 4)
        asyncio.run(job._end_round("full", measured(a=standing, b="pass", c="pass", d="pass")))
        assert (job.status.kept_back.usd > 0) == kept_back


def test_a_revision_that_is_cut_short_leaves_the_request_alone(job):
    job.update(stopping="publish")
    result = asyncio.run(closing.close(job, job._campaign.but(revises=("1.1a",)), None))
    assert (result.outcome, result.handover) == ("cancelled", None)


def test_a_deferred_failure_is_retested_only_if_a_kept_edit_reached_it(job, monkeypatch):
    async def measure(job, cases, sitting):
        return measured(**dict.fromkeys(cases, "pass"))

    monkeypatch.setattr(campaign, "measure", measure)
    failing = START.after_round("full", measured(a="fail", b="fail", c="fail", d="fail"))
    repaired = failing.after_repair(["a"], ["1.1a"], deferred=["c", "d"])
    job.loop = repaired.after_heat(START.tip, ["a"], [], reached=["c"])
    asyncio.run(job._retest())
    assert (job.loop.failing, job.loop.deferred) == ({"d": "d"}, ())


def test_a_fix_counts_only_if_the_base_has_failed_twice(job, monkeypatch):
    asked = {}

    async def sample(job, cases, purpose, revision):
        asked[purpose] = list(cases)
        fails = {"base": "abc", "recheck": "b"}.get(purpose, "")
        return {case: "fail" if case in fails else "pass" for case in asked[purpose]}

    monkeypatch.setattr(comparison, "sample", sample)
    found = asyncio.run(comparison.compare(job, job._campaign.split, "r0", "r1", {"a": "fail"}))
    assert (asked["recheck"], found.whole.fixed) == (["b", "c"], ("a", "b"))
