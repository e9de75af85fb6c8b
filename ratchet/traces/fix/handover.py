"""What becomes of a target after the gate: a branch and a pull request, or a wait for a person."""

import re

from ratchet.git import publisher
from ratchet.git.forge import Draft
from ratchet.suites import is_test
from ratchet.templates import render
from ratchet.traces.fix import guards, records
from ratchet.traces.fix.records import Attempt, Evidence, Progress
from ratchet.traces.fix.spec import spec_of
from ratchet.traces.replay.agent import Agent


def create_branch(job: str, found: Evidence, attempt: Attempt) -> Progress:
    agent = spec_of(job).agent()
    if twin := _offered(agent, found.id, attempt.commit):
        draft = twin.draft or attempt.outcome == "draft"
        shared = twin.but(id=found.id, job=job, draft=draft, shares_with=twin.id)
        records.advance(agent.identity, shared)
        return shared
    prefix = "fix" if found.target.kind == "pattern" else "improve"
    slug = "-".join(re.findall("[a-z0-9]+", attempt.title.lower()))[:40].strip("-") or prefix
    branch = f"{prefix}/{slug}-{(attempt.commit or '')[:7]}"
    agent.repository.move_branch(branch, attempt.commit)
    reached = Progress(
        id=found.id,
        job=job,
        status="branch_created",
        branch=branch,
        commit=attempt.commit,
        draft=attempt.outcome == "draft",
    )
    records.advance(agent.identity, reached)
    return reached


def publish(job: str, found: Evidence, attempt: Attempt) -> Progress:
    spec = spec_of(job)
    agent = spec.agent()
    reached = records.progress.get(agent.identity, found.id)
    assert reached.branch and reached.commit
    body = render(
        "traces/fix/pull_request.jinja",
        job=job,
        target=found.target,
        found=found,
        attempt=attempt,
        branch=reached.branch,
        base=spec.base,
    )
    draft = Draft(
        branch=reached.branch,
        commit=reached.commit,
        base=spec.base_branch,
        title=attempt.title,
        body=body,
        draft=reached.draft,
    )
    handed = publisher.publish(agent.repository, spec.settings.forge, draft)
    status = "pr_created" if handed.url else "branch_created"
    reached = reached.but(status=status, pull_request=handed.url, file=handed.file)
    records.advance(agent.identity, reached)
    return reached


def leave_to_a_person(job: str, target: str, why: str) -> None:
    agent = spec_of(job).agent().identity
    past = records.progress.find(agent, target) or Progress(id=target, job=job)
    records.advance(agent, past.but(status="unfixed", job=job, waiting=why))


def _offered(agent: Agent, target: str, commit: str | None) -> Progress | None:
    """Another target's open fix with the same change, whatever tests each of them adds."""

    def code(commit: str | None) -> list[guards.Change]:
        if commit is None or commit not in agent.repository.git:
            return []
        patch = guards.changes(agent.repository, f"{commit}^", commit)
        return [change for change in patch if not is_test(change.path)]

    ours, fixes = code(commit), records.progress.all(agent.identity)
    handed_over = (f for f in fixes if f.is_open and (f.file or f.pull_request))
    return next((f for f in handed_over if f.id != target and code(f.commit) == ours), None)
