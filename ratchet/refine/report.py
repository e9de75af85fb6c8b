"""A refinement's story, for the report and the dashboard."""

from dataclasses import dataclass

from ratchet.control.refinement import Standing
from ratchet.refine import evaluator
from ratchet.refine.records import (
    Brief,
    Ending,
    Review,
    Step,
    Version,
    briefs,
    endings,
    reviews,
    steps,
    versions,
)
from ratchet.store import jobs, ledger
from ratchet.templates import render


@dataclass(frozen=True)
class Round:
    version: Version
    review: Review | None
    standing: Standing | None
    step: Step | None

    @property
    def name(self) -> str:
        return "Start" if self.version.id == "0" else f"Round {self.version.id}"


@dataclass(frozen=True)
class Story:
    job: jobs.Job
    brief: Brief
    rounds: list[Round]
    ending: Ending | None

    @property
    def best(self) -> Round | None:
        """The earliest of the best, or the latest version if none was evaluated."""
        scored = [(found.standing.rank, found) for found in self.rounds if found.standing]
        latest = self.rounds[-1] if self.rounds else None
        return max(scored, key=lambda pair: pair[0])[1] if scored else latest


def story(job: str) -> Story | None:
    """None while its rubric has yet to be confirmed."""
    if (brief := briefs.find(job, "brief")) is None:
        return None
    rounds, review_of = [], {review.id: review for review in reviews.each(job)}
    step_of = {step.id: step for step in steps.each(job)}
    for version in versions.all(job):
        review = review_of.get(version.id)
        standing = evaluator.standing(brief.rubric, version, review) if review else None
        rounds.append(Round(version, review, standing, step_of.get(version.id)))
    return Story(jobs.get(job), brief, rounds, endings.find(job, job))


def markdown(told: Story, artifact: str | None) -> str:
    log = jobs.events.all(told.job.id)
    return render(
        "refine/report.jinja",
        story=told,
        artifact=artifact,
        notes=[event for event in log if event.kind in ("warning", "order")],
        spending=ledger.spending(told.job.id),
    )
