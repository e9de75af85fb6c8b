"""The judge: a model that scores an answer against rubrics, and a picture against its task."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from ratchet.cases.case import Case
from ratchet.models.client import Model
from ratchet.models.conversation import Conversation, RejectedError
from ratchet.models.messages import Block, Image
from ratchet.record import Record
from ratchet.templates import render
from ratchet.verify.assertions import Assertion, Mark, Work
from ratchet.verify.result import Result

Score = Annotated[float, Field(ge=0, le=1, allow_inf_nan=False, strict=True)]

WEIGHTS = {"data_complete": 0.35, "right_type": 0.3, "clarity": 0.25, "looks": 0.1}
_FAULTS = {
    "data_complete": "data is missing or wrong",
    "right_type": "it is not the kind of picture asked for",
    "clarity": "it is hard to read",
    "looks": "it looks unfinished",
}
# By weight alone, a handsome chart of the wrong kind, or of no data, would pass.
_ESSENTIAL, _LEAST_ESSENTIAL = ("data_complete", "right_type"), 0.25
_FILES_SHOWN, _IMAGES_SHOWN, _MOST_IMAGE_BYTES = 20, 4, 3 << 20


class Grade(Record):
    criterion: int = Field(description="The criterion's number.")
    reason: str = Field(description="The evidence, in one or two sentences.")
    score: Score


class Grades(Record):
    grades: tuple[Grade, ...]


class PictureGrade(Record):
    seen: str = Field(
        description="What the picture shows, and any fault, in up to three sentences."
    )
    data_complete: Score
    right_type: Score
    clarity: Score
    looks: Score


async def grade(
    model: Model,
    case: Case,
    work: Work,
    screenshot: bytes | None,
    threshold: float,
    inputs: Sequence[str] = (),
) -> list[Mark]:
    """Score all the case's rubrics in one call. Raises UnanswerableError if no score is usable."""
    rubrics = [assertion for assertion in case.assertions if assertion.needs_judge]

    def check(answer: Grades) -> None:
        if sorted(found.criterion for found in answer.grades) != [*range(1, len(rubrics) + 1)]:
            raise RejectedError(f"give one grade for each criterion, from 1 to {len(rubrics)}")

    pictures = {name: data for name, data in work.files.items() if data.startswith(b"\x89PNG")}
    pictures = ({"the page that the answer drew": screenshot} if screenshot else {}) | pictures
    shown = [n for n, data in pictures.items() if len(data) < _MOST_IMAGE_BYTES][:_IMAGES_SHOWN]
    shown = shown if model.role.sees_images else []
    named = {rubric.of for rubric in rubrics}
    files = sorted(work.files.items(), key=lambda file: file[0] not in named)
    brief = render(
        "verify/rubric_brief.jinja",
        case=case,
        inputs=inputs,
        rubrics=rubrics,
        work=work,
        files=dict(files[:_FILES_SHOWN]),
        further=[name for name, _ in files[_FILES_SHOWN:]],
        pictures=shown,
    )
    conversation = Conversation(model, render("verify/rubric_system.jinja"))
    answer = await conversation.ask_for(
        Grades, *_images([pictures[name] for name in shown]), brief, check=check
    )
    grades = sorted(answer.grades, key=lambda found: found.criterion)
    return [_mark(*pair, threshold) for pair in zip(rubrics, grades, strict=True)]


async def look(
    model: Model, prompt: str, screenshot: bytes, threshold: float, inputs: Sequence[str] = ()
) -> Result:
    """Score the picture. The judge never sees the program, so it cannot be talked into a score."""
    conversation = Conversation(model, render("verify/visual_system.jinja"))
    brief = render("verify/visual_brief.jinja", prompt=prompt, inputs=inputs)
    found = await conversation.ask_for(PictureGrade, *_images([screenshot]), brief)
    scores: dict[str, float] = found.model_dump(exclude={"seen"})
    total = round(sum(WEIGHTS[name] * score for name, score in scores.items()), 6)
    lacking = [name for name in _ESSENTIAL if scores[name] < min(_LEAST_ESSENTIAL, threshold)]
    if total >= threshold and not lacking:
        return Result("pass")
    worst = max(lacking or scores, key=lambda name: WEIGHTS[name] * (1 - scores[name]))
    told = f"{model.role.label} scored it {total:.2f}: {found.seen}"
    return Result("low_score", f"The picture falls short: {_FAULTS[worst]}.\n{told}")


def _mark(rubric: Assertion, found: Grade, threshold: float) -> Mark:
    least = threshold if rubric.threshold is None else rubric.threshold
    score = 1 - found.score if rubric.negated else found.score
    met = (found.score >= least) != rubric.negated
    return Mark(rubric, score, met, f"The judge scored it {found.score:.2f}: {found.reason}")


def _images(pictures: Sequence[bytes]) -> list[Block]:
    return [Image.of(picture) for picture in pictures]
