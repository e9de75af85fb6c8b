"""Revising a finished campaign: some of its edits are proven again and replace its branch."""

from collections.abc import Sequence
from dataclasses import dataclass

from ratchet.campaign import snapshot
from ratchet.campaign.result import Revision, latest, results, revisions
from ratchet.campaign.snapshot import Snapshot
from ratchet.campaign.spec import spec_of
from ratchet.cases.case import cases
from ratchet.control.rounds import Head
from ratchet.errors import BadInputError
from ratchet.git.repository import Repository
from ratchet.repair import memory
from ratchet.repair.records import Edit, clusters, edits, kept_edits
from ratchet.store import jobs

KIND = "revision"


@dataclass(frozen=True)
class Plan:
    snapshot: Snapshot
    revision: Revision
    carried: list[Edit]
    dropped: list[Edit]
    gone: list[Edit]
    """What earlier revisions took out, which the request goes on listing."""

    def store(self) -> str:
        """Make it a job, and remember the rejections whatever becomes of that."""
        job, previous = self.snapshot.store(KIND).id, self.revision.previous
        clusters.add(job, *clusters.all(previous))
        edits.add(job, *(edit.but(fate="proposed", reason=None, fixed=()) for edit in self.carried))
        edits.add(job, *self.gone, *self.dropped)
        memory.remember_edits(self.snapshot.spec, job, self.dropped)
        revisions.add(job, self.revision)
        return job


def plan(job: str, drop: Sequence[str], onto: str | None, why: str | None) -> Plan:
    """`job` may be the campaign or any revision of it. The latest one is what gets revised."""
    status, earlier = jobs.get(job).status, revisions.find(job, "revision")
    campaign = earlier.campaign if earlier else job
    previous = newest.job if (newest := latest.find(campaign, "latest")) else campaign
    if (result := results.find(previous, previous)) is None or result.handover is None:
        raise BadInputError(f"{job} has published no edits, so there is nothing to revise.")
    spec, kept = spec_of(previous), kept_edits(previous) if result.has_proven_gain else []
    if unknown := [edit for edit in drop if edit not in [known.id for known in kept]]:
        known = ", ".join(edit.id for edit in kept) or "none"
        raise BadInputError(f"{campaign} has no edit {unknown[0]}. Its edits are: {known}.")

    repository, warnings = Repository.discover(spec.repository), []
    if onto:
        commit = repository.commit_id(onto)
        tree = repository.tree(commit, spec.folder)
        warnings = snapshot.store_tree(tree, spec.folder)
        branch = repository.branch_named(onto, spec.settings.forge.remote) or spec.base_branch
        spec = spec.but(base=Head(commit=commit, revision=tree.id), base_branch=branch)
    revision = Revision(
        campaign=campaign,
        previous=previous,
        replaces=newest.commit if newest else result.tip.commit,
        edits=tuple(edit.id for edit in kept if edit.id not in drop),
    )
    revision.require_branch_untouched(repository)
    reason = "a reviewer dropped it" + (f": {why}" if why else "")
    return Plan(
        snapshot=Snapshot(spec, cases.all(previous), warnings, status.variables),
        revision=revision,
        carried=[edit for edit in kept if edit.id not in drop],
        dropped=[e.but(fate="dropped", reason=reason, fixed=()) for e in kept if e.id in drop],
        gone=[edit for edit in edits.each(previous) if edit.fate != "kept"] if newest else [],
    )
