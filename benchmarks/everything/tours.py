"""The commands, in the orders in which users run them. Together they fill a store for the pages."""

from dataclasses import dataclass
from pathlib import Path

from benchmarks.everything import inputs
from benchmarks.everything.clock import Clock
from benchmarks.orchestration.rig import Rig
from console import demos
from console.example_agent import EXAMPLE
from ratchet import settings
from ratchet.campaign.spec import spec_of
from ratchet.repair.records import edits
from ratchet.store import jobs
from ratchet.traces import operations
from tests.support.cli import eventually

_OFFLINE = ("--model", "offline")
# At the size of the corpus, which has few of these or none.
_JOBS, _CASES, _OPERATIONS, _ERROR_FILES, _DRAFT_LINES = 100, 200, 1000, 20, 100


@dataclass(frozen=True)
class Tour:
    corpus: Path
    times: float
    rig: Rig
    clock: Clock

    def count(self, at_one: int) -> int:
        return round(at_one * self.times)

    def lines(self, name: str, times: int = 1) -> Path:
        return inputs.lines(self.corpus / name, self.rig.folder, self.times * times)

    def largest_skill(self) -> tuple[Path, str, Path]:
        """The repository, and the name and folder of the skill with the most documents."""
        if not (repo := self.rig.folder / "skills").exists():
            inputs.skills(self.corpus / "antv", repo, self.times)
            self.clock("init", cwd=repo)
        folders = {name: repo / s.path for name, s in settings.load(repo).settings.skills.items()}
        name = max(folders, key=lambda name: len(list(folders[name].rglob("*.md"))))
        return repo, name, folders[name]


def reading(tour: Tour) -> None:
    time, (repo, name, folder) = tour.clock, tour.largest_skill()
    for command in ("--help", "--version", "setup"):
        time(command)
    time("doctor", *_OFFLINE, cwd=repo)
    for command in ("cases list", "cases coverage"):
        time(command, "--skill", name, cwd=repo)
    time("search", folder, "stacked bars with a legend")
    time("search --queries", tour.lines("antv/retrieval.jsonl"), folder)
    time("check --since", "HEAD", cwd=repo)
    (repo / settings.FILE_NAME).rename(aside := repo / "aside")
    time("check", cwd=repo)
    aside.rename(repo / settings.FILE_NAME)


def rendering(tour: Tour) -> None:
    time, (repo, name, _) = tour.clock, tour.largest_skill()
    package = settings.load(repo).settings.skills[name].packages[0]
    time("render", tour.lines("antv/programs/g2.jsonl"), "--package", package)
    time("check --skill", name, cwd=repo)
    time("check --fix", "--skill", name, *_OFFLINE, cwd=repo)


def answering(tour: Tour) -> None:
    time, (repo, name, folder) = tour.clock, tour.largest_skill()
    options = ["--skill", name, *_OFFLINE]
    time("cases draft", *options, cwd=repo)
    options += ["--budget-tokens", str(10**10)]
    time("eval", *options, cwd=repo)
    edited = max(folder.glob("references/**/*.md"))
    edited.write_bytes((text := edited.read_bytes()) + b"\nSee also the other references.\n")
    time("eval --base", "HEAD", *options, cwd=repo)
    edited.write_bytes(text)
    time("run --dry-run", *options, cwd=repo)
    time("run", *options, cwd=repo)


def repairing(tour: Tour) -> None:
    """A campaign that makes edits, which the offline editor cannot do for the corpus."""
    time, rig = tour.clock, tour.rig
    inputs.old_jobs(rig.project("old", 20), tour.count(_JOBS))
    repo = rig.project("appliances", tour.count(_CASES), faults=5, retrieval="bm25")
    job = time("run --full", "--json", cwd=repo).row["id"]
    for command in ("list", "status", "watch", "stack"):
        time(command)
    time("report", cwd=rig.folder)
    time("revise", job, "--drop", next(e.id for e in edits.each(job) if e.fate == "kept"))

    rig.provider.seconds = 1
    job = time("run --detach", "--approval", "--json", cwd=repo).row["id"]
    time("pause", job)
    time("budget", job, "--usd", 20_000)
    time("escalate", job)
    time("set-aside", job, spec_of(job).split.sample[-1])
    rig.provider.seconds = 0
    time("resume", job)
    eventually(lambda: jobs.get(job).status.awaits_approval, 3600)
    time("approve", job)
    rig.cli("watch", job)
    rig.provider.seconds = 1
    time("cancel", rig.cli("run", "--detach", "--json", cwd=repo).row["id"])
    rig.provider.seconds = 0


def refining(tour: Tour) -> None:
    steps = (f"{n + 1}. Check password {n}." for n in range(tour.count(_DRAFT_LINES)))
    (draft := tour.rig.folder / "draft.md").write_text("\n".join(["# Runbook", *steps]))
    task = demos.EXAMPLES / "refine/document.yaml"
    tour.clock("refine", task, "--from", draft, "--yes", *_OFFLINE, cwd=tour.rig.folder)


def evolving(tour: Tour) -> None:
    time, repo = tour.clock, demos.scratch_repository(EXAMPLE)
    time("traces import", inputs.traces(tour.rig.folder / "spans.jsonl", tour.count(_OPERATIONS)))
    failed = operations.newest_first(1, status="error")[0].id
    time("traces list")
    time("traces list --json")
    time("traces show", failed)
    time("traces cases", tour.rig.folder / "harvest.jsonl")
    time("errors classify", tour.lines("errors.jsonl", _ERROR_FILES))
    for command in ("inspect", "behaviours"):
        time(command, *_OFFLINE, cwd=repo)
    time("patterns list")
    time("patterns set", "slow", "--category", "ignore", "--message-regex", "timed? ?out")
    time("replay", failed, cwd=repo)
    time("fix --list", cwd=repo)
    time("fix", *_OFFLINE, cwd=repo)
    name = time("schedule create", "inspection", *_OFFLINE, "--json", cwd=repo).row["id"]
    time("schedule list")
    for verb in ("pause", "resume", "trigger", "remove"):
        time(f"schedule {verb}", name)


TOURS = (reading, rendering, answering, repairing, refining, evolving)
