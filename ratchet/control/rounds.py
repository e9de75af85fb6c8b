"""The round scheduler: a campaign's loop state, and how each result moves it."""

from collections import Counter
from collections.abc import Collection
from typing import Literal, get_args

from ratchet.control.confirmation import Measurement, Standing
from ratchet.control.pid import Controller
from ratchet.control.rules import Rules
from ratchet.record import Record
from ratchet.text import counted

RoundKind = Literal["full", "targeted"]

_PERSISTENT_AFTER = 2
_HOPELESS_AFTER = 3


class Head(Record):
    """A commit, and the revision of the knowledge base in it."""

    commit: str
    revision: str


class RoundSummary(Record):
    id: str
    number: int
    kind: RoundKind
    revision: str
    standings: dict[str, Standing]
    score: float | None
    streak: int
    mode: str
    u: float
    regression: bool


class Loop(Record):
    sample: tuple[str, ...]
    base: Head
    tip: Head
    """The base with every kept edit."""
    round: int = 0
    cycle: int = 0
    streak: int = 0
    barren_cycles: int = 0
    inconclusive_rounds: int = 0
    failing: dict[str, str] = {}
    """Confirmed failures, each with the attempt that shows it. The next repair targets them."""
    edits: tuple[str, ...] = ()
    """Edits that the current targeted round has yet to keep or revert."""
    fixed: tuple[str, ...] = ()
    """Cases that it has seen fixed so far."""
    deferred: tuple[str, ...] = ()
    """Failures that it does not retest: their turn is far off, and no kept edit reached them."""
    shaky: tuple[str, ...] = ()
    """Cases that have failed before. A full round tries them first."""
    repairs: dict[str, int] = {}
    baseline: dict[str, Standing] = {}
    """The first result of each case at the base."""

    @property
    def base_pass_rate(self) -> float | None:
        passed = sum(standing != "fail" for standing in self.baseline.values())
        return passed / len(self.baseline) if self.baseline else None

    @property
    def trusted_baseline(self) -> dict[str, Standing]:
        """Without the passes of cases that needed mending after all, which may have been luck."""
        mended = {*self.repairs, *self.fixed}
        return {c: s for c, s in self.baseline.items() if s == "fail" or c not in mended}

    def stop_reason(self, rules: Rules) -> str | None:
        if self.edits:
            return None
        if self.streak >= rules.streak:
            return f"{counted(self.streak, 'clean full round')} in a row"
        if self.round >= rules.max_rounds:
            return f"the limit of {counted(rules.max_rounds, 'round')}"
        if self.failing and self.cycle >= rules.max_cycles:
            return f"the limit of {counted(rules.max_cycles, 'repair cycle')}"
        if self.failing and self.barren_cycles >= rules.plateau:
            return f"a plateau: {self.barren_cycles} repair cycles kept no edit"
        return None

    def active(self, set_aside: Collection[str]) -> list[str]:
        return [case for case in self.sample if case not in set_aside]

    def without(self, cases: Collection[str]) -> "Loop":
        return self.but(failing={c: a for c, a in self.failing.items() if c not in cases})

    def persistent(self) -> list[str]:
        return [case for case in self.failing if self.repairs.get(case, 0) >= _PERSISTENT_AFTER]

    def hopeless(self) -> list[str]:
        return [case for case in self.failing if self.repairs.get(case, 0) >= _HOPELESS_AFTER]

    def score(self, measured: Measurement, set_aside: Collection[str]) -> float | None:
        """The share of the sample without a confirmed failure; None for an unfinished round.

        Cases set aside count as failing, so that dropping one never looks like a gain.
        """
        active, passed = self.active(set_aside), set(measured.cases("pass", "flake"))
        if any(case not in passed and case not in measured.failures for case in active):
            return None
        return sum(case in passed for case in active) / len(self.sample)

    def after_round(self, kind: RoundKind, measured: Measurement) -> "Loop":
        doubtful = bool(measured.cases("inconclusive"))
        streak = 0 if measured.failures else self.streak + (kind == "full" and not doubtful)
        decided = {c: s for c, s in measured.standings.items() if s != "inconclusive"}
        deferred = {case: self.failing[case] for case in self.deferred if case in self.failing}
        return self.but(
            streak=streak,
            failing=deferred | {case: sample.attempt for case, sample in measured.failures.items()},
            deferred=(),
            shaky=tuple(dict.fromkeys([*self.shaky, *measured.cases("fail", "flake")])),
            inconclusive_rounds=self.inconclusive_rounds + 1 if doubtful else 0,
            baseline=decided | self.baseline if self.tip == self.base else self.baseline,
        )

    def after_repair(
        self, addressed: Collection[str], edits: Collection[str], deferred: Collection[str] = ()
    ) -> "Loop":
        return self.but(
            deferred=tuple(deferred),
            edits=tuple(edits),
            fixed=(),
            barren_cycles=self.barren_cycles + 1,
            repairs=self.repairs | {case: self.repairs.get(case, 0) + 1 for case in addressed},
        )

    def after_heat(
        self,
        tip: Head,
        fixed: Collection[str],
        waiting: Collection[str],
        reached: Collection[str] = (),
    ) -> "Loop":
        return self.without(fixed).but(
            deferred=tuple(sorted(set(self.deferred).difference(reached))),
            tip=tip,
            edits=tuple(waiting),
            fixed=(*self.fixed, *fixed),
            barren_cycles=self.barren_cycles if tip == self.tip else 0,
        )

    def describe(self, kind: RoundKind, measured: Measurement, rules: Rules) -> str:
        counts = Counter(measured.standings.values())
        listed = ", ".join(f"{counts[s]} {s}" for s in get_args(Standing) if s in counts)
        streak = f" Streak {self.streak} of {rules.streak}." if kind == "full" else ""
        return f"Round {self.round} ({kind}): {listed or 'no case left to try'}.{streak}"

    def summary(
        self, kind: RoundKind, measured: Measurement, score: float | None, controller: Controller
    ) -> RoundSummary:
        return RoundSummary(
            id=f"round {self.round}",
            number=self.round,
            kind=kind,
            revision=self.tip.revision,
            standings=measured.standings,
            score=score,
            streak=self.streak,
            mode=controller.mode,
            u=controller.u,
            regression=score is not None and controller.delta_v > 0,
        )
