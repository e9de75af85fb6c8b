"""Runs the user's own guard, such as their linter or index build, on edited documents."""

import asyncio
import shlex
import tempfile
from pathlib import Path

from ratchet.campaign.spec import Spec, spec_of
from ratchet.errors import NeedsOperatorError
from ratchet.git.export import export
from ratchet.git.repository import Repository
from ratchet.knowledge import changes, revisions
from ratchet.knowledge.base import KnowledgeBase
from ratchet.repair.records import clusters, edits
from ratchet.text import clip
from ratchet.verify import sandbox


async def objection(job: str, edit: str | None, revision: str | None = None) -> str | None:
    """What the guard says against `revision`, or else the edit alone, or else the base.

    With no edit to blame, an objection needs an operator.
    """
    spec = await asyncio.to_thread(spec_of, job)
    if not (command := spec.skill.guard_command):
        return None
    limits = sandbox.Limits(seconds=spec.skill.guard_seconds)
    with tempfile.TemporaryDirectory(prefix="ratchet-", ignore_cleanup_errors=True) as name:
        skill = await asyncio.to_thread(_skill, job, edit, revision)
        project, linked = await asyncio.to_thread(_lay_out, Path(name), spec, skill)
        # In the sandbox, since a guard may well run the examples that a model wrote.
        line = f"cd {shlex.quote(spec.project or '.')} && {command}"
        ran = await sandbox.run(line, Path(name), limits=limits, readable=linked, origin=project)
    if ran.ok:
        return None
    said = limits.describe(ran.exceeded) if ran.exceeded else ran.output.replace(f"{name}/", "")
    if edit is None:
        when = "on the edits that are left" if revision else "before any edit"
        raise NeedsOperatorError(f"guard_command fails {when}: {clip(said, 600)}")
    return f"the maintainers' guard command fails: {clip(said, 1500)}"


def _skill(job: str, edit_id: str | None, revision: str | None) -> KnowledgeBase | None:
    if revision or edit_id is None:
        return revisions.load(revision) if revision else None
    edit = edits.get(job, edit_id)
    seen = revisions.load(clusters.get(job, edit.cluster).revision)
    return seen.with_documents(changes.apply(edit.changes, seen))


def _lay_out(folder: Path, spec: Spec, skill: KnowledgeBase | None) -> tuple[Path, list[Path]]:
    """Write the repository with these documents. Returns the real project, and what is linked."""
    repository = Repository.discover(spec.repository)
    export(repository, spec.base.commit, folder)
    if skill:
        files = {spec.folder + path: found.raw.encode() for path, found in skill.documents.items()}
        sandbox.write_files(folder, files)
    places = ["node_modules", f"{spec.project}node_modules"]
    return repository.root / spec.project, sandbox.link_installed(repository.root, folder, places)
