"""The stages of an attempt. Each stores its result, and does nothing if it has run before."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, replace

from pydantic_core import to_json

from ratchet.attempts.answer import Answer
from ratchet.attempts.attempt import Attempt, Progress, Stage, Trial, attempts
from ratchet.attempts.generator import generate, input_files
from ratchet.campaign.spec import Spec, spec_of
from ratchet.cases.case import Case, cases
from ratchet.errors import UnanswerableError
from ratchet.knowledge import revisions
from ratchet.models.client import Model
from ratchet.store import blobs
from ratchet.suites import is_set_up, is_test
from ratchet.verify import assertions, runners, scope
from ratchet.verify import judge as judging
from ratchet.verify.assertions import Work
from ratchet.verify.result import Result
from ratchet.verify.settings import Verification

_UNANSWERED = {
    "refused": "The generator refused to answer.",
    "cut_off": "The generator's reply was cut off. Raise its max_tokens if this recurs.",
}


@dataclass(frozen=True)
class _Context:
    job: str
    spec: Spec
    case: Case
    attempt: Attempt

    @property
    def setup(self) -> Verification:
        return runners.for_case(self.spec.skill, self.case)

    @property
    def has_rubric(self) -> bool:
        return any(assertion.needs_judge for assertion in self.case.assertions)

    @property
    def judges_picture(self) -> bool:
        judge = self.spec.settings.models.judge
        return scope.judges_picture(self.setup, judge, self.attempt.trial.thorough)

    def work(self) -> Work:
        attempt = self.attempt
        output = (blobs.get(attempt.output) if attempt.output else None) or b""
        return Work(attempt.answer_text(), output.decode(), _contents(attempt.files))

    def store(self, result: Result, next: Stage | None = None) -> Progress:
        attempt = self.attempt.with_result(result, next)
        attempts.replace(self.job, attempt)
        return attempt.progress


async def answer(job: str, trial: Trial) -> Progress:
    context = await asyncio.to_thread(_load, job, trial)
    if context.attempt.next != "generate":
        return context.attempt.progress
    base = await asyncio.to_thread(revisions.load, trial.revision)
    model = Model(job, trial.id, "generator", context.spec.settings.models.generator)
    answered = await generate(model, context.spec, context.case, base, trial.revision)
    return await asyncio.to_thread(_store_answer, context, answered)


async def run(job: str, trial: Trial) -> Progress:
    context = await asyncio.to_thread(_load, job, trial)
    if context.attempt.next != "run":
        return context.attempt.progress
    work, given = await asyncio.to_thread(lambda: (context.work(), _contents(context.case.files)))
    # An agent may not change the case's tests or how they run, unless that was its task.
    tests = set(filter(is_test, given))
    barred = {*tests, *filter(is_set_up, work.files if tests else ())} - {context.setup.answer_file}
    produced = {name: data for name, data in work.files.items() if name not in barred}
    program = runners.program_in(work.answer, context.setup, produced)
    shown = context.has_rubric and context.spec.settings.models.judge.sees_images
    for_report = trial.thorough and trial.sample == 1
    result = await runners.run(
        replace(program, files={**given, **produced}),
        context.setup,
        screenshot=shown or context.judges_picture or for_report,
    )
    return await asyncio.to_thread(_store_run, context, work, result)


async def judge(job: str, trial: Trial) -> Progress:
    context = await asyncio.to_thread(_load, job, trial)
    case, setup, picture = context.case, context.setup, context.attempt.screenshot
    if context.attempt.next != "judge":
        return context.attempt.progress
    model = Model(job, f"{trial.id}/judge", "judge", context.spec.settings.models.judge)
    screenshot = await asyncio.to_thread(blobs.get, picture) if picture else None
    inputs = await asyncio.to_thread(input_files, case) if case.files else []
    result = Result("pass")
    if context.has_rubric:
        work = await asyncio.to_thread(context.work)
        graded = await judging.grade(model, case, work, screenshot, setup.rubric_threshold, inputs)
        marks = [*assertions.mark(case.assertions, work), *graded]
        result = assertions.decide(marks, case.threshold)
    if result.verdict == "pass" and context.judges_picture:
        if screenshot is None:
            raise UnanswerableError("The browser gave no screenshot for the judge.")
        result = await judging.look(model, case.prompt, screenshot, setup.visual_threshold, inputs)
    return await asyncio.to_thread(context.store, result)


def give_up(job: str, trial: Trial, reason: str) -> Progress:
    """Record that our side failed for good."""
    context = _load(job, trial)
    if context.attempt.next is None:
        return context.attempt.progress
    return context.store(Result("inconclusive", reason))


def _load(job: str, trial: Trial) -> _Context:
    attempt = attempts.find(job, trial.id) or Attempt(trial=trial, next="generate")
    return _Context(job, spec_of(job), cases.get(job, trial.case), attempt)


def _contents(files: Mapping[str, str]) -> dict[str, bytes]:
    found = blobs.get_all(files.values()) if files else {}
    return {name: found[blob] for name, blob in files.items()}


def _store_answer(context: _Context, answered: Answer) -> Progress:
    text, transcript = blobs.put_all([answered.text.encode(), to_json(answered.transcript)])
    attempt = context.attempt.but(
        next="run",
        documents=answered.documents,
        answer=text,
        transcript=transcript,
        files=dict(answered.files),
    )
    if answered.result:
        attempt = attempt.with_result(answered.result).but(repairable=answered.stop == "finished")
    elif answered.stop != "finished" or not (answered.text.strip() or answered.files):
        why = _UNANSWERED.get(answered.stop, "The generator's reply was empty.")
        attempt = attempt.with_result(Result("error", why)).but(repairable=False)
    elif not runners.runners(context.setup):
        work = Work(answered.text, files=_contents(answered.files))
        return _store_run(replace(context, attempt=attempt), work, Result("pass"))
    attempts.add(context.job, attempt)
    return attempt.progress


def _store_run(context: _Context, work: Work, result: Result) -> Progress:
    """Apply the assertions. A judge is paid for only if it can still change the verdict."""
    case = context.case
    if result.verdict == "pass" and not (context.has_rubric and case.threshold is not None):
        marks = assertions.mark(case.assertions, replace(work, output=result.output))
        checked = assertions.decide(marks, case.threshold)
        result = replace(result, verdict=checked.verdict, error=checked.error)
    if result.verdict == "pass" and (context.has_rubric or context.judges_picture):
        return context.store(replace(result, verdict="inconclusive"), "judge")
    return context.store(result)
