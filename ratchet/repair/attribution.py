"""Groups confirmed failures into clusters, each with its suspects, its gaps and its memory."""

import asyncio
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from ratchet.campaign import references
from ratchet.campaign.spec import spec_of
from ratchet.cases.case import cases
from ratchet.knowledge import revisions
from ratchet.knowledge.base import KnowledgeBase
from ratchet.knowledge.document import MAIN
from ratchet.record import Record
from ratchet.repair import history, memory
from ratchet.repair.gaps import Coverage
from ratchet.repair.records import Cluster, Suspect, clusters
from ratchet.repair.suspects import Failure, Ranker, load_failures
from ratchet.text import clip, without_data

MAX_CLUSTERS = 24

Ranked = tuple[Failure, list[Suspect]]


@dataclass(frozen=True)
class _Group:
    members: list[Ranked]
    prime: str | None
    """The prime suspect. None for orphans."""
    persistent: bool


class Accusation(Record):
    job: str
    cycle: int
    revision: str
    failing: dict[str, str]
    persistent: tuple[str, ...] = ()
    set_aside: tuple[str, ...] = ()


class Lead(Record):
    """A cluster, as a workflow knows it."""

    cluster: str
    cases: tuple[str, ...]
    headline: str
    persistent: bool


class Attribution(Record):
    leads: tuple[Lead, ...]
    blameless: dict[str, str]
    """Failures that no edit can mend, each with the reason."""
    deferred: tuple[str, ...] = ()
    """Failures with no place in this cycle or the next."""


async def attribute(accusation: Accusation) -> Attribution:
    job = accusation.job
    spec = await asyncio.to_thread(spec_of, job)
    failures = await asyncio.to_thread(load_failures, job, spec.skill, accusation.failing.values())
    blameless = {
        f.attempt.trial.case: f.attempt.error or "" for f in failures if not f.attempt.repairable
    }
    failures = [failure for failure in failures if failure.attempt.repairable]
    found = await asyncio.to_thread(clusters.all, job, f"{accusation.cycle}.")
    deferred: list[str] = []
    if not found:
        base = await asyncio.to_thread(revisions.load, accusation.revision)
        past = await asyncio.to_thread(
            history.so_far, job, accusation.failing, accusation.set_aside
        )
        ranker = await asyncio.to_thread(Ranker, base, spec.skill, failures, past)
        ranked = [(failure, await ranker.rank(failure)) for failure in failures]
        coverage = await asyncio.to_thread(_coverage, job, base, past)
        groups = await asyncio.to_thread(_most_urgent, ranked, coverage, set(accusation.persistent))
        urgent, far_off = groups[:MAX_CLUSTERS], groups[2 * MAX_CLUSTERS :]
        found = await asyncio.to_thread(_cluster, accusation, urgent, coverage, past)
        deferred = [failure.case.id for group in far_off for failure, _ in group.members]
    await asyncio.to_thread(memory.remember_errors, spec, job, found)
    return Attribution(
        leads=tuple(map(_lead, found)), blameless=blameless, deferred=tuple(deferred)
    )


def _coverage(job: str, base: KnowledgeBase, past: history.History) -> Coverage:
    passing_prompts = [case.prompt for case in cases.each(job) if case.id in past.passing]
    return Coverage(base, passing_prompts, references.folders(spec_of(job)))


def _cluster(
    accusation: Accusation, groups: list[_Group], coverage: Coverage, past: history.History
) -> list[Cluster]:
    job, base = accusation.job, revisions.load(accusation.revision)
    found = []
    for number, group in enumerate(groups, 1):
        failures, prime = [failure for failure, _ in group.members], group.prime
        first = failures[0].attempt
        uncovered = [word for failure in failures for word in coverage.uncovered(failure.prompt)]
        cluster = Cluster(
            id=f"{accusation.cycle}.{number}",
            cycle=accusation.cycle,
            revision=accusation.revision,
            fingerprint=first.fingerprint or "",
            error=f"{first.verdict}: {clip(first.error or '', 300)}",
            failures={f.attempt.trial.case: f.attempt.id for f in failures},
            suspects=_merged(group.members),
            orphan=prime is None,
            uncovered=tuple(dict.fromkeys(uncovered))[:12],
            invented=_invented(failures[0], base),
            unread=_unread(failures, base),
            neighbours=tuple(past.passing_readers([prime] if prime else [])[:4]),
            persistent=group.persistent,
        )
        found.append(cluster.but(memory=memory.recall(spec_of(job), cluster)))
    clusters.add(job, *found)
    return clusters.all(job, f"{accusation.cycle}.")


def _most_urgent(
    ranked: list[Ranked], coverage: Coverage, persistent: Collection[str]
) -> list[_Group]:
    """Orphans go by what they lack, and the rest by fingerprint and prime suspect."""
    by_cause: dict[tuple[str | None, str | None], list[Ranked]] = defaultdict(list)
    for failure, suspects in ranked:
        if failure.case.should_trigger is not None:  # one description serves them all
            by_cause["triggering", MAIN].append((failure, suspects))
            continue
        if (gap := coverage.gap(failure)) is not None:
            by_cause[gap or failure.attempt.fingerprint, None].append((failure, suspects))
        else:
            # An error message ties failures together unless firm evidence parts them.
            tied = failure.attempt.verdict == "error" and not suspects[0].firm
            by_cause[failure.attempt.fingerprint, "" if tied else suspects[0].path].append(
                (failure, suspects)
            )
    groups = [
        _Group(
            members,
            None if place is None else _merged(members)[0].path,
            any(failure.case.id in persistent for failure, _ in members),
        )
        for (_, place), members in by_cause.items()
    ]
    chosen, in_hand = [], set[str | None]()
    for group in sorted(groups, key=lambda group: (not group.persistent, -len(group.members))):
        # A lone failure is often another face of a cause already in hand. The retest will tell.
        if len(group.members) > 1 or group.prime in (None, MAIN) or group.prime not in in_hand:
            chosen.append(group)
            in_hand.add(group.prime)
    return chosen


def _merged(group: list[Ranked]) -> tuple[Suspect, ...]:
    """Every document that the group read, by its mean score."""
    by_path: dict[str, list[Suspect]] = defaultdict(list)
    for _, suspects in group:
        for suspect in suspects:
            by_path[suspect.path].append(suspect)
    merged = (
        max(found, key=lambda s: s.score).but(
            score=round(sum(s.score for s in found) / len(group), 3)
        )
        for found in by_path.values()
    )
    return tuple(sorted(merged, key=lambda suspect: -suspect.score))


def _invented(failure: Failure, base: KnowledgeBase) -> tuple[str, ...]:
    read = [
        base.documents[path].text for path in failure.attempt.documents if path in base.documents
    ]
    return tuple(sorted(w for w in failure.named_words if not any(w in text for text in read)))[:5]


def _unread(failures: list[Failure], base: KnowledgeBase) -> tuple[str, ...]:
    """A search with the error's words added can find what the task's words alone did not."""
    first = failures[0]
    read = {path for failure in failures for path in failure.attempt.documents}
    query = f"{without_data(first.prompt)} {first.attempt.error}"
    return tuple(path for path in base.index.search(query, 5) if path not in read)[:3]


def _lead(cluster: Cluster) -> Lead:
    where = "no document covers it" if cluster.orphan else f"suspect {cluster.suspects[0].path}"
    return Lead(
        cluster=cluster.id,
        cases=tuple(cluster.failures),
        headline=f"{clip(' '.join(cluster.error.split()), 120)} ({where})",
        persistent=cluster.persistent,
    )
