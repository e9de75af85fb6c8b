"""Scratch repositories made from the bundled examples."""

import os
import shutil
import tempfile
from pathlib import Path

import pygit2

from console import campaigns
from console.output import Output
from ratchet import settings
from ratchet.campaign.snapshot import Selection
from ratchet.campaign.spec import spec_of
from ratchet.errors import BadInputError
from ratchet.machine import machine
from ratchet.models.role import OFFLINE, Role
from ratchet.store import jobs

EXAMPLES = Path(__file__).parents[1] / "skills"
AUTHOR = pygit2.Signature("Skill Ratchet", "skill-ratchet@localhost")


def campaign(example: str, model: str | None, output: Output) -> int:
    known = sorted(file.parent.name for file in EXAMPLES.glob(f"*/{settings.FILE_NAME}"))
    if example not in known:
        raise BadInputError(f"There is no example {example!r}. Try {', '.join(known)} or traces.")
    folder = _unfinished(example) or scratch_repository(EXAMPLES / example)
    project = settings.load(folder, {"model": model or choose_model(output)})
    launch = campaigns.Launch(
        project, project.skill_name(None), Selection(full=True), show_diff=True
    )
    return campaigns.run(launch, output)


def choose_model(output: Output) -> str | None:
    """Claude if there is a key, else the offline model. None leaves it to the settings."""
    key = Role().key_name
    if os.environ.get("RATCHET_MODEL") or os.environ.get(key, "").strip():
        return None
    output.say(f"{key} is not set, so the demo uses the offline model, a rule-based stand-in.")
    return OFFLINE


def scratch_repository(source: Path) -> Path:
    """A copy of a folder under the home folder, as a git repository with one commit."""
    folder = Path(tempfile.mkdtemp(prefix=f"{source.name}-", dir=_demos()))
    shutil.copytree(
        source, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__")
    )
    git = pygit2.init_repository(folder, initial_head="main")
    git.index.add_all()
    git.index.write()
    git.create_commit("HEAD", AUTHOR, AUTHOR, "Add the example\n", git.index.write_tree(), [])
    return folder


def _demos() -> Path:
    return machine().folder("demos")


def _unfinished(example: str) -> Path | None:
    for job in jobs.not_finished():
        if job.kind == campaigns.KIND:
            folder = Path(spec_of(job.id).repository)
            if folder.match(f"{_demos()}/{example}-*") and folder.is_dir():
                return folder
    return None
