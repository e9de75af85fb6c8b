"""The campaign's branch: one commit for each edit."""

from collections.abc import Sequence

from ratchet.campaign.spec import branch_of, spec_of
from ratchet.control.rounds import Head
from ratchet.git.repository import Repository
from ratchet.knowledge import changes, revisions
from ratchet.knowledge.document import Document
from ratchet.repair.records import Edit, edits
from ratchet.store import jobs
from ratchet.templates import inert, render


def commit_edits(job: str, onto: Head, edit_ids: Sequence[str]) -> Head:
    """Make the branch `onto` plus these edits. A branch that would equal the base is deleted."""
    spec, head = spec_of(job), onto
    repository, base = Repository.discover(spec.repository), revisions.load(onto.revision)
    at = int(jobs.get(job).created_at)  # fixed, so that a retry makes the same commits
    written: dict[str, Document] = {}
    for edit in edits.get_all(job, edit_ids):
        changed = changes.apply(edit.changes, base.with_documents(written.values()))
        written |= {document.path: document for document in changed}
        files = {spec.folder + document.path: document.raw.encode() for document in changed}
        commit = repository.commit(head.commit, files, message(job, edit), at)
        revision = repository.tree_id(commit, spec.folder)
        assert revision
        head = Head(commit=commit, revision=revision)
    revisions.save_changes(head.revision, onto.revision, written.values())
    repository.move_branch(branch_of(job), None if head == spec.base else head.commit)
    return head


def message(job: str, edit: Edit) -> str:
    summary, cause = inert(edit.summary), inert(edit.root_cause)
    text = render("campaign/commit.jinja", edit=edit, job=job, summary=summary, root_cause=cause)
    return text + "\n"
