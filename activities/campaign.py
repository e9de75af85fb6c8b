"""A campaign's branch, index, rounds and hand-over."""

from activities.step import step
from ratchet.campaign import branch, handover, result
from ratchet.control.rounds import Head, RoundSummary
from ratchet.git.publisher import Handover
from ratchet.knowledge import revisions
from ratchet.record import Record


class Commits(Record):
    job: str
    onto: Head
    edits: tuple[str, ...] = ()


class JobRound(Record):
    job: str
    summary: RoundSummary


@step("git")
def commit_edits(order: Commits) -> Head:
    return branch.commit_edits(order.job, order.onto, order.edits)


@step("model")
def reindex(revision: str) -> int:
    """Build the revision's index ahead of the round, and count its documents."""
    base = revisions.load(revision)
    base.index.search("", 1)
    return len(base.documents)


@step("control")
def record_round(order: JobRound) -> None:
    result.rounds.replace(order.job, order.summary)


@step("git")
def open_pull_request(ended: result.Result) -> Handover:
    return handover.publish(ended)


@step("control")
def record_result(ended: result.Result) -> None:
    result.results.replace(ended.id, ended)
