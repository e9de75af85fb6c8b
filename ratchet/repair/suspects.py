"""Ranks the documents that a failing attempt read, by the evidence against each."""

import asyncio
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from ratchet.attempts.attempt import Attempt, attempts
from ratchet.cases.case import Case, cases
from ratchet.fingerprint import fingerprint
from ratchet.knowledge.base import KnowledgeBase
from ratchet.knowledge.examples import Example
from ratchet.repair.history import History
from ratchet.repair.records import Suspect
from ratchet.store import blobs
from ratchet.verify import runners
from ratchet.verify.result import Result
from ratchet.verify.settings import Verification

_WORD = re.compile(r"[A-Za-z_$][\w$]*", re.ASCII)
_COPIED = 0.3  # a program that shares this much with an example probably came from it

Phrase = tuple[str, str]


@dataclass(frozen=True)
class _Blame:
    share: float
    accused: list[Phrase]


@dataclass(frozen=True)
class Failure:
    attempt: Attempt
    case: Case
    code: str

    @property
    def prompt(self) -> str:
        return self.case.prompt

    @property
    def named_words(self) -> set[str]:
        """The words that the error and the answer have in common."""
        return set(_WORD.findall(self.attempt.error or "")) & set(_WORD.findall(self.code))

    @property
    def line(self) -> str:
        lines, number = self.code.splitlines(), self.attempt.line
        return lines[number - 1] if number and number <= len(lines) else ""


def load_failures(job: str, setup: Verification, attempt_ids: Iterable[str]) -> list[Failure]:
    failed, failures = attempts.get_all(job, attempt_ids), []
    its_cases = cases.get_all(job, (attempt.trial.case for attempt in failed))
    stored = blobs.get_all({blob for a in failed for blob in (a.answer, *a.files.values()) if blob})
    for attempt, case in zip(failed, its_cases, strict=True):
        produced = {name: stored.get(blob, b"") for name, blob in attempt.files.items()}
        answer = stored.get(attempt.answer or "", b"").decode()
        failures.append(Failure(attempt, case, runners.program_in(answer, setup, produced).code))
    return failures


@lru_cache(maxsize=512)
def phrases(text: str) -> frozenset[Phrase]:
    """Neighbouring words of one line. A single word says too little about where code came from."""
    return frozenset(pair for line in text.splitlines() for pair in pairwise(_WORD.findall(line)))


def resemblance(code: str, example: str) -> float:
    """The share of the example's phrases that the program has too."""
    theirs = phrases(example)
    return len(phrases(code) & theirs) / (len(theirs) + 2)  # so that a tiny fragment is no match


class Ranker:
    def __init__(
        self,
        base: KnowledgeBase,
        setup: Verification,
        failures: Sequence[Failure],
        past: History,
    ) -> None:
        self._base, self._setup = base, setup
        self._failing = Counter(path for f in failures for path in f.attempt.documents)
        self._passing = Counter(path for case in past.passing for path in past.reads[case])
        answers = blobs.get_all(set(past.passing.values())).values()
        self._sound = set[Phrase]().union(*(phrases(answer.decode()) for answer in answers))
        self._runs: dict[str, Result | None] = {}

    async def rank(self, failure: Failure) -> list[Suspect]:
        paths = [path for path in failure.attempt.documents if path in self._base.documents]
        # On a thread, or thousands of failures would keep the worker from its heartbeats.
        closest = await asyncio.to_thread(
            lambda: {path: self._closest_example(path, failure) for path in paths}
        )
        origin = max(paths, key=lambda path: closest[path][0], default=None)
        share, example = closest[origin] if origin else (0.0, None)
        ran = await self._run(example) if example and share >= _COPIED else None
        doubtful = phrases(failure.code) - phrases(failure.prompt)
        if example and ran and ran.verdict == "pass":
            doubtful -= phrases(example.code)  # the example works, so look at what differs
        blame = self._blame(paths, doubtful, failure)
        suspects = [
            self._weigh(path, failure, closest[path], blame[path], ran if path == origin else None)
            for path in paths
        ]
        return sorted(suspects, key=lambda suspect: -suspect.score)

    def _weigh(
        self,
        path: str,
        failure: Failure,
        closest: tuple[float, Example | None],
        blame: _Blame,
        ran: Result | None,
    ) -> Suspect:
        failing, passing = self._failing[path], self._passing[path]
        score = failing / (failing + passing + 1) + 2 * blame.share
        evidence = [f"read by {failing} failing and {passing} passing cases"]
        share, example = closest
        if example and share >= _COPIED:
            score += share / 2 if ran and ran.verdict == "pass" else share
            evidence.append(f"the answer resembles its example at line {example.line}")
        if ran and ran.verdict == "pass":
            evidence.append("that example runs without a fault")
        elif ran:
            alike = fingerprint(f"{ran.verdict} {ran.error}") == failure.attempt.fingerprint
            score += 2 if alike else 1
            evidence.append("that example itself fails" + " in the same way" * alike)
        if blame.accused:
            shown = ", ".join(f'"{" ".join(phrase)}"' for phrase in blame.accused[:3])
            evidence.append(f"like the answer it has {shown}, which the error points at")
        firm = bool(ran and ran.verdict != "pass") or (bool(blame.accused) and blame.share > 0.5)
        return Suspect(path=path, score=round(score, 3), evidence=tuple(evidence), firm=firm)

    def _blame(
        self, paths: list[str], doubtful: frozenset[Phrase], failure: Failure
    ) -> dict[str, _Blame]:
        """Share the doubtful phrases among the documents that hold them.

        A phrase weighs more if no passing answer uses it, and if the error points at it.
        """
        # The error's own words are the sharper clue, where the answer has any of them.
        accused = failure.named_words or set(_WORD.findall(failure.line))
        held = {path: sorted(doubtful & phrases(self._base.documents[path].body)) for path in paths}
        holders = Counter(phrase for found in held.values() for phrase in found)
        weight = {
            phrase: (1 if phrase in self._sound else 5) * (1 if accused.isdisjoint(phrase) else 5)
            for phrase in holders
        }
        total = sum(weight.values()) or 1
        return {
            path: _Blame(
                sum(weight[phrase] / holders[phrase] for phrase in found) / total,
                [p for p in found if not accused.isdisjoint(p) and p not in self._sound],
            )
            for path, found in held.items()
        }

    def _closest_example(self, path: str, failure: Failure) -> tuple[float, Example | None]:
        examples = self._base.documents[path].examples
        scored = [(resemblance(failure.code, example.code), example) for example in examples]
        return max(scored, key=lambda pair: pair[0], default=(0.0, None))

    async def _run(self, example: Example) -> Result | None:
        if example.code not in self._runs:
            self._runs[example.code] = await runners.run_example(example, self._setup)
        return self._runs[example.code]
