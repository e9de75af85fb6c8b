"""Tells a failure that recurs from a flake: two of three samples decide."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Literal

from ratchet.record import Record

Standing = Literal["pass", "flake", "fail", "inconclusive"]


class Sample(Record):
    """What a workflow knows of one attempt. `passed` is None if it was inconclusive."""

    attempt: str
    passed: bool | None
    fingerprint: str | None = None
    doubt: str | None = None
    """Why it was inconclusive."""


def standing(samples: Sequence[Sample], confirm: bool) -> Standing | None:
    """What the samples of one case at one revision say, or None if another is needed."""
    results = [sample.passed for sample in samples]
    if None in results:
        return "inconclusive"
    if results[:1] == [True]:
        return "pass"
    if results.count(False) >= (2 if confirm else 1):
        return "fail"
    return "flake" if results.count(True) >= 2 else None


class Measurement(Record):
    """Cases at one revision, with their failures confirmed."""

    standings: dict[str, Standing] = {}
    failures: dict[str, Sample] = {}
    """The last failing sample of each case that stands as `fail`."""
    doubt: str | None = None
    """Why one of the inconclusive cases is so."""

    def cases(self, *wanted: Standing) -> list[str]:
        return [case for case, found in self.standings.items() if found in wanted]

    @property
    def correlated(self) -> bool:
        counts = Counter(sample.fingerprint for sample in self.failures.values())
        return any(count > 1 for count in counts.values())

    def without(self, cases: Collection[str]) -> "Measurement":
        return self.but(
            standings={case: s for case, s in self.standings.items() if case not in cases},
            failures={case: s for case, s in self.failures.items() if case not in cases},
        )

    def updated(self, newer: "Measurement") -> "Measurement":
        older = {case: s for case, s in self.failures.items() if case not in newer.standings}
        return Measurement(
            standings=self.standings | newer.standings,
            failures=older | newer.failures,
            doubt=self.doubt or newer.doubt,
        )
