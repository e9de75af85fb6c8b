"""The `command` generator: the user's own agent answers a case, in the sandbox, with a network."""

import asyncio
import os
import shlex
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ratchet.attempts import agent_output
from ratchet.attempts.agent_output import Printed
from ratchet.attempts.answer import Answer
from ratchet.attempts.settings import AgentProgram
from ratchet.campaign.spec import Listing, Spec
from ratchet.cases.case import Case
from ratchet.errors import BadInputError, NeedsOperatorError
from ratchet.knowledge import revisions
from ratchet.knowledge.document import MAIN
from ratchet.models.client import Model, pay_once
from ratchet.models.messages import Message, Reply, Text
from ratchet.record import Record
from ratchet.store import blobs, ledger
from ratchet.templates import render
from ratchet.text import clip
from ratchet.verify import runners, sandbox
from ratchet.verify.result import Result, Verdict

MAX_FILES = 500
MAX_FILES_MB = 100

_LEFTOVERS = ("node_modules", "__pycache__", "venv")
_SHORTEST_SECRET = 8  # hiding the value of VERBOSE=1 would garble every answer


class _Run(Record):
    """A finished run. It is stored as the reply of its ledger entry, so it is never repeated."""

    text: str
    documents: tuple[str, ...]
    transcript: tuple[Message, ...]
    files: dict[str, str] = {}
    fault: tuple[Verdict, str] | None = None


def require(program: AgentProgram, root: Path | None) -> None:
    """Raise BadInputError, with the remedy, if this machine cannot run the agent."""
    sandbox.require(program.command, root)
    for name in program.variables:
        if not os.environ.get(name, "").strip():
            raise BadInputError(f"{name} is not set, and the generator's `variables` name it.")
    sandbox.readable_paths(program.readable, root or Path.cwd())


async def answer(
    model: Model, spec: Spec, case: Case, revision: str, context: Sequence[str]
) -> Answer:
    program = spec.skill.generator
    assert program
    claim = ledger.Claim(
        job=model.job,
        key=f"{model.step}/agent",
        role=model.role_name,
        model=spec.generator_name,
        usd=program.max_usd,
        tokens=0,
    )
    reply = await pay_once(claim, _Errand(program, spec, case, revision, context).run)
    run = _Run.model_validate_json(reply.text)
    result = Result(*run.fault) if run.fault else None
    stop = "cut_off" if run.fault else reply.stop
    return Answer(run.text, stop, run.documents, run.transcript, run.files, result)


@dataclass(frozen=True)
class _Errand:
    program: AgentProgram
    spec: Spec
    case: Case
    revision: str
    context: Sequence[str]

    async def run(self) -> Reply:
        program, root = self.program, self.spec.skill.root or Path.cwd()
        await asyncio.to_thread(require, program, root)
        limits = sandbox.Limits(program.seconds, program.memory_mb, output_mb=100)
        with tempfile.TemporaryDirectory(prefix="ratchet-", ignore_cleanup_errors=True) as name:
            folder, task = Path(name).resolve() / "work", Path(name).resolve() / "task.md"
            skill = await asyncio.to_thread(self._furnish, folder, task)
            line = f"{program.command} {program.arguments}"
            line = line.replace("{max_usd}", f"{program.max_usd:g}")
            line = line.replace("{root}", shlex.quote(str(root)))
            finished = await sandbox.run(
                f"exec <{shlex.quote(str(task))}; {line}",
                folder,
                limits=limits,
                readable=[task, skill, *sandbox.readable_paths(program.readable, root)],
                variables={name: os.environ[name] for name in program.variables},
                origin=root,
                also=[self.spec.skill.command or ""],
                network=True,
            )
            return await asyncio.to_thread(self._collect, finished, limits, folder, task, skill)

    def _furnish(self, folder: Path, task: Path) -> Path:
        """Write the skill, the case's files and the task. Returns the skill's folder."""
        spec, manifest = self.spec, revisions.manifest(self.revision)
        name = Listing.of(revisions.load(self.revision).documents[MAIN], spec.skill_name).name
        inner = f"{self.program.skills_folder}/{name}"
        files = dict(self.case.files)
        if spec.uses_skill:
            shipped = (path for path in manifest.files if path not in spec.case_files)
            files |= {f"{inner}/{path}": manifest.files[path] for path in shipped}
        contents = blobs.get_all(set(files.values()))
        folder.mkdir()
        sandbox.write_files(folder, {path: contents[blob] for path, blob in files.items()})
        for path in (f"{inner}/{path}" for path in manifest.executable):
            if path in files:
                (folder / path).chmod(0o755)
        setup = runners.for_case(spec.skill, self.case)
        if not (setup.answer_file or "{file}" in (setup.command or "")):
            setup = setup.but(command=None)  # it checks the files left behind, and wants no program
        text = render(
            "attempts/agent.jinja",
            instructions=spec.instructions,
            folder=inner if spec.uses_skill else None,
            environments=[runner.environment for runner in runners.runners(setup)],
            context=self.context,
            files=list(self.case.files),
            task=self.case.prompt,
        )
        task.write_text(text + "\n", encoding="utf-8")
        return folder / inner

    def _collect(
        self,
        finished: sandbox.Finished,
        limits: sandbox.Limits,
        folder: Path,
        task: Path,
        skill: Path,
    ) -> Reply:
        out, err = (self._hide(s.encode()).decode() for s in (finished.stdout, finished.stderr))
        printed = agent_output.read(out, err)
        fault = _fault(finished, limits, printed, err)
        produced = {} if fault else _produced(folder, skill, self.case.files)
        if produced is None:
            fault = "error", f"The agent left over {MAX_FILES} files or {MAX_FILES_MB} MB."
        files = {name: self._hide(data) for name, data in (produced or {}).items()}
        read = printed.documents(revisions.load(self.revision).documents)
        run = _Run(
            text=printed.answer,
            documents=tuple(dict.fromkeys([MAIN, *read])) if self.spec.uses_skill else (),
            transcript=(Message.user(task.read_text(encoding="utf-8")), *printed.steps),
            files=dict(zip(files, blobs.put_all(files.values()), strict=True)),
            fault=fault,
        )
        blocks = (Text(text=run.model_dump_json()),)
        return Reply(blocks=blocks, stop="finished", usage=printed.usage, usd=printed.usd)

    def _hide(self, data: bytes) -> bytes:
        for name in self.program.variables:
            if len(secret := os.environ[name].strip()) >= _SHORTEST_SECRET:
                data = data.replace(secret.encode(), b"[secret]")
        return data


def _fault(
    finished: sandbox.Finished, limits: sandbox.Limits, printed: Printed, stderr: str
) -> tuple[Verdict, str] | None:
    if finished.exceeded:
        verdict: Verdict = "timeout" if finished.exceeded == "time" else "error"
        return verdict, f"The agent was stopped. {limits.describe(finished.exceeded)}"
    if printed.at_limit:
        return "error", "The agent stopped at its limit of turns or dollars."
    if finished.ok and not printed.failed:
        return None
    said = clip(f"{printed.answer} {stderr}".strip(), 600)
    if finished.could_not_start or printed.usd == 0:
        raise NeedsOperatorError(f"the agent could not start its work: {said}")
    return "inconclusive", f"The agent failed with status {finished.status}: {said}"


def _produced(folder: Path, skill: Path, given: Mapping[str, str]) -> dict[str, bytes] | None:
    """The new and changed files, or None if they are too many. A link could lead anywhere."""
    found, room = dict[str, bytes](), MAX_FILES_MB << 20
    for here, folders, names in os.walk(folder):
        folders[:] = sorted(
            name
            for name in folders
            if not (name.startswith(".") or name in _LEFTOVERS or Path(here, name) == skill)
        )
        for file in (Path(here, name) for name in sorted(names)):
            if file.is_symlink() or not file.is_file():
                continue
            name, size = file.relative_to(folder).as_posix(), file.stat().st_size
            if name not in given and (size > room or len(found) >= MAX_FILES):
                return None
            if given.get(name) != blobs.id_of(data := file.read_bytes()):
                found[name], room = data, room - size
    return found
