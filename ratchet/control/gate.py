"""The gate: keeps an edit only if fresh samples show that it fixes something and breaks nothing.

Targets were picked because they failed, so their old results prove nothing. Each is sampled again
before and after the edit, a pair at a time, until a Bayes factor decides between "the same chance
of passing on both sides" and "nearly always passes after". A neighbour that fails after the edit
gets the mirrored test.
"""

import math
from collections.abc import Iterable
from typing import Literal

from ratchet.record import Record

Side = Literal["before", "after"]

MAX_TARGETS = 6
_KEEP_AT = 24.0
_DROP_AT = 0.05
_BROKEN_AT = 70.0
_CLEARED_AT = 0.3
_MAX_PAIRS = 60
_MAX_NEIGHBOUR_PAIRS = 20
_SPOTLESS = 14  # passes before the edit, with no failure, that show there is nothing to fix
_MAX_INCONCLUSIVE = 3
_SLICE = 16
# A mended case passes with a chance drawn from Beta(_MENDED, 1).
_MENDED = 30
# The prior chance that an edit which fixes any of its targets fixes a given one.
_SHARE_FIXED = 0.85


class Tally(Record):
    before: tuple[bool, ...] = ()
    after: tuple[bool, ...] = ()

    def mirrored(self) -> "Tally":
        return Tally(
            before=tuple(not passed for passed in self.before),
            after=tuple(not passed for passed in self.after),
        )

    @property
    def odds_mended(self) -> float:
        """The Bayes factor for "nearly always passes after" against "nothing changed"."""
        unchanged = _likelihood(self.before + self.after, 1)
        return _likelihood(self.before, 1) * _likelihood(self.after, _MENDED) / unchanged

    def __str__(self) -> str:
        before = f"{sum(self.before)}/{len(self.before)} before, " if self.before else ""
        return f"passed {before}{sum(self.after)}/{len(self.after)} after"


class Decision(Record):
    keep: bool
    reason: str
    fixed: tuple[str, ...] = ()
    broken: tuple[str, ...] = ()


class Evidence(Record):
    """The fresh samples for one edit."""

    targets: dict[str, Tally]
    neighbours: dict[str, Tally]
    inconclusive: int = 0
    """Steps in which some sample could not be taken."""

    @classmethod
    def start(cls, targets: Iterable[str], neighbours: Iterable[str]) -> "Evidence":
        return cls(
            targets=dict.fromkeys(list(targets)[:MAX_TARGETS], Tally()),
            neighbours=dict.fromkeys(neighbours, Tally()),
        )

    def add(self, results: Iterable[tuple[str, Side, bool | None]]) -> "Evidence":
        targets, neighbours, missed = dict(self.targets), dict(self.neighbours), False
        for case, side, passed in results:
            tallies = targets if case in targets else neighbours
            if passed is None:
                missed = True
            else:
                tallies[case] = tallies[case].but(**{side: (*getattr(tallies[case], side), passed)})
        return Evidence(
            targets=targets, neighbours=neighbours, inconclusive=self.inconclusive + missed
        )


def next_step(evidence: Evidence, widening: bool = True) -> Decision | list[tuple[str, Side]]:
    """The decision, or the samples to take before asking again.

    With `widening`, the more doubts have been looked into, the more are looked into at once.
    """
    if evidence.inconclusive >= _MAX_INCONCLUSIVE:
        return Decision(keep=False, reason="its cases stayed inconclusive, so it is unproven")
    odds = _odds_any_mended(evidence.targets.values())
    if odds < _KEEP_AT:
        before = [passed for tally in evidence.targets.values() for passed in tally.before]
        nothing_to_fix = all(before) and len(before) >= _SPOTLESS * len(evidence.targets) ** 0.5
        if odds <= _DROP_AT or len(before) >= _MAX_PAIRS or nothing_to_fix:
            return Decision(keep=False, reason=f"it showed no gain ({_told(evidence.targets)})")
        # No more pairs than could just decide it, since a clear pair about triples the odds.
        least_tried = sorted(evidence.targets, key=lambda case: len(evidence.targets[case].after))
        chosen = least_tried[: math.ceil(math.log(_KEEP_AT / odds, 3))]
        return [(case, side) for case in chosen for side in ("before", "after")]
    # The more neighbours, the more chances of a false alarm.
    bar = _BROKEN_AT * max(1, len(evidence.neighbours) / 5)
    broken = {
        case: tally
        for case, tally in evidence.neighbours.items()
        if tally.before and tally.mirrored().odds_mended >= bar
    }
    if broken:
        return Decision(keep=False, reason=f"it broke {_told(broken)}", broken=tuple(broken))
    wanted = _neighbours_to_sample(evidence.neighbours, widening)
    fixed = {case: tally for case, tally in evidence.targets.items() if tally.odds_mended > 2}
    return wanted or Decision(keep=True, reason=f"it fixed {_told(fixed)}", fixed=tuple(fixed))


def _neighbours_to_sample(neighbours: dict[str, Tally], widening: bool) -> list[tuple[str, Side]]:
    """Those in doubt, or else a growing slice of the untried, so that a break is found cheaply."""
    if doubted := [case for case, tally in neighbours.items() if _in_doubt(tally)]:
        examined = sum(bool(tally.before) for tally in neighbours.values()) if widening else 0
        chosen = doubted[: max(2, examined // 2)]
        return [(case, side) for case in chosen for side in ("before", "after")]
    untried = [case for case, tally in neighbours.items() if not tally.after]
    return [(case, "after") for case in untried[: _SLICE + 3 * (len(neighbours) - len(untried))]]


def _in_doubt(neighbour: Tally) -> bool:
    cleared = all(neighbour.after) or neighbour.mirrored().odds_mended <= _CLEARED_AT
    return not cleared and len(neighbour.before) < _MAX_NEIGHBOUR_PAIRS


def _odds_any_mended(tallies: Iterable[Tally]) -> float:
    """The Bayes factor averaged over every non-empty set of targets that might be mended."""
    factors = [_SHARE_FIXED * tally.odds_mended + 1 - _SHARE_FIXED for tally in tallies]
    none = (1 - _SHARE_FIXED) ** len(factors)
    return (math.prod(factors) - none) / (1 - none) if factors else 0.0


def _likelihood(results: tuple[bool, ...], prior: int) -> float:
    """The chance of these results if the chance of passing is drawn from Beta(prior, 1)."""
    passes, failures = sum(results), len(results) - sum(results)
    log = math.lgamma(prior + passes) + math.lgamma(1 + failures)
    return prior * math.exp(log - math.lgamma(prior + passes + failures + 1))


def _told(tallies: dict[str, Tally]) -> str:
    return "; ".join(f"{case}: {tally}" for case, tally in list(tallies.items())[:MAX_TARGETS])
