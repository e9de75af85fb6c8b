"""The pull request that tells of a campaign's result."""

from ratchet.attempts.attempt import attempts
from ratchet.campaign.result import (
    CLOSING_ROUND,
    Latest,
    Result,
    latest,
    published_branch,
    revisions,
    rounds,
    what_was_checked,
)
from ratchet.campaign.spec import branch_of, spec_of
from ratchet.git import publisher
from ratchet.git.forge import Draft
from ratchet.git.publisher import Handover
from ratchet.git.repository import Repository
from ratchet.repair.records import edits, kept_edits
from ratchet.store import jobs, ledger
from ratchet.templates import percent, render


def publish(result: Result) -> Handover:
    spec, revision = spec_of(result.id), revisions.find(result.id, "revision")
    repository = Repository.discover(spec.repository)
    draft = _pull_request(result) if result.has_proven_gain else _withdrawal(result, repository)
    if revision:
        draft = draft.but(moves_base=spec.base_branch != spec_of(revision.previous).base_branch)
        revision.require_branch_untouched(repository, draft.commit)
        repository.move_branch(draft.branch, draft.commit)
        repository.move_branch(branch_of(result.id), None)
    handover = publisher.publish(repository, spec.settings.forge, draft)
    if revision:
        latest.replace(revision.campaign, Latest(job=result.id, commit=draft.commit))
    return handover


def _pull_request(result: Result) -> Draft:
    job, comparison = result.id, result.comparison
    assert comparison
    spec, tried = spec_of(job), edits.all(job)
    closing = attempts.each(job, f"{CLOSING_ROUND}/candidate/")
    revision = revisions.find(job, "revision")
    # A reviewer has seen a revision's edits, so none may vanish without a word.
    undone = ("reverted", "superseded") if revision else ("reverted",)
    body = render(
        "campaign/pull_request.jinja",
        result=result,
        spec=spec,
        job=jobs.get(job),
        whole=comparison.whole,
        held_out=comparison.held_out,
        kept=kept_edits(job),
        reverted=[edit for edit in tried if edit.fate in undone],
        dropped=[edit for edit in tried if edit.fate == "dropped"],
        errors={a.trial.case: f"{a.verdict}: {a.error}" for a in closing if a.passed is False},
        flakes=sorted(
            {c for r in rounds.each(job) for c, s in r.standings.items() if s == "flake"}
        ),
        revision=revision,
        scope=what_was_checked(job),
        spending=ledger.spending(job),
        orders=[event for event in jobs.events.each(job) if event.kind == "order"],
    )
    rates = f"{percent(result.base_pass_rate)} to {percent(result.final_pass_rate)}"
    return Draft(
        branch=published_branch(job),
        commit=result.tip.commit,
        base=spec.base_branch,
        title=f"Mend the {spec.skill_name} skill: pass rate {rates}",
        body=body,
        draft=bool(comparison.whole.broken),
    )


def _withdrawal(result: Result, repository: Repository) -> Draft:
    """What a revision leaves of the pull request when it can prove nothing."""
    spec, at = spec_of(result.id), int(jobs.get(result.id).created_at)
    return Draft(
        branch=published_branch(result.id),
        commit=repository.commit(spec.base.commit, {}, "Withdraw every edit\n", at),
        base=spec.base_branch,
        title=f"Withdrawn: mend the {spec.skill_name} skill",
        body=render("campaign/withdrawn.jinja", result=result, edits=edits.all(result.id)),
        draft=True,
    )
