"""Decides what an evaluation will run, before anything is spent."""

from dataclasses import dataclass, replace
from pathlib import Path

from ratchet.campaign import snapshot
from ratchet.campaign.needs import Needs, of_evaluation
from ratchet.campaign.snapshot import Selection, Snapshot
from ratchet.campaign.spec import Spec, spec_of
from ratchet.cases.case import cases
from ratchet.control.status import Status
from ratchet.errors import BadInputError
from ratchet.evaluation.affected import affected, changed_files
from ratchet.evaluation.records import KIND, Baseline, Evaluation, baselines
from ratchet.git.repository import Repository
from ratchet.knowledge.document import MAIN
from ratchet.settings import Project
from ratchet.store import jobs


@dataclass(frozen=True)
class Plan:
    snapshot: Snapshot
    baseline: Baseline | None

    @property
    def spec(self) -> Spec:
        return self.snapshot.spec

    @property
    def subject(self) -> str:
        return snapshot.subject(Path(self.spec.repository), self.spec.skill_name)

    def is_asked_of(self, job: jobs.Job) -> bool:
        """Whether a job was asked exactly this, on whatever budget."""
        theirs = spec_of(job.id)
        budget = theirs.settings.model_dump(include={"budget_usd", "budget_tokens"})
        ours = self.spec.but(settings=self.spec.settings.but(**budget))
        stored = theirs, baselines.find(job.id, "baseline"), cases.all(job.id)
        return stored == (ours, self.baseline, self.snapshot.cases)

    @property
    def needs(self) -> Needs:
        return of_evaluation(self.spec, self.snapshot.sample, thorough=self.baseline is not None)

    def store(self) -> Status:
        status = replace(self.snapshot, variables=self.needs.variables).store(KIND)
        if self.baseline:
            baselines.add(status.id, self.baseline)
        return status

    def evaluation(self, status: Status) -> Evaluation:
        return Evaluation(
            status=status,
            rules=self.spec.settings.rules(),
            cases=self.spec.split.sample,
            revision=self.spec.base.revision,
            base=self.baseline.revision if self.baseline else None,
        )


def make(project: Project, skill: str, selection: Selection, base: str | None) -> Plan:
    project = project.but(settings=project.settings.but(hold_out=0))  # nothing is edited
    taken = snapshot.take(project, skill, selection, working_tree=True)
    baseline = _baseline(taken.spec, base) if base is not None else None
    return Plan(taken, baseline)


def narrowed(plan: Plan) -> Plan:
    """Only the cases that the changes can reach."""
    assert plan.baseline
    reached = affected(plan.spec, plan.baseline, plan.snapshot.sample)
    spec = plan.spec.but(split=plan.spec.split.but(sample=tuple(reached)))
    return replace(plan, snapshot=replace(plan.snapshot, spec=spec))


def _baseline(spec: Spec, name: str) -> Baseline:
    if not spec.uses_skill:
        raise BadInputError(
            f"Retrieval {spec.settings.retrieval} reads no skill, so --base has nothing to compare."
        )
    repository = Repository.discover(spec.repository)
    commit = repository.commit_id(name)
    tree = repository.tree(commit, spec.folder)
    if MAIN not in tree.files:
        raise BadInputError(f"{name} has no {spec.folder}{MAIN} to compare with. Leave out --base.")
    snapshot.store_tree(tree, spec.folder)
    changed = changed_files(tree.id, spec.base.revision)
    return Baseline(name=name, commit=commit, revision=tree.id, changed=changed)
