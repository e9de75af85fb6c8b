"""What no patch may do, whatever the replays say: hide an error, or weaken what judges it."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch

import re2

from ratchet.git.repository import Repository
from ratchet.suites import is_set_up, is_test
from ratchet.traces.fix.swallowing import silent_handlers
from ratchet.traces.replay.settings import AgentSettings

_REPLAY_MARKS = re2.compile(
    r"(?i)RATCHET_|OTEL_SDK_DISABLED|msg_(replayed|synthetic)|\[synthetic|[\"'.]synthetic\b"
    r"|[\"']replay[\"']|PYTEST_CURRENT_TEST"
)


@dataclass(frozen=True)
class Change:
    path: str
    before: str | None
    after: str


def changes(repository: Repository, base: str, commit: str) -> list[Change]:
    def text(blob: object) -> str:
        return repository.git[str(blob)].read_raw().decode(errors="replace")

    return [
        Change(
            delta.new_file.path,
            text(delta.old_file.id) if delta.old_file.mode else None,
            text(delta.new_file.id) if delta.new_file.mode else "",
        )
        for delta in repository.git.diff(base, commit).deltas
    ]


def objections(patch: Sequence[Change], settings: AgentSettings, folder: str) -> Iterator[str]:
    if all(is_test(change.path) for change in patch):
        yield "It changes nothing in the agent."
    for change in patch:
        if reason := why_protected(change.path, change.before is not None, settings, folder):
            yield reason
        elif not is_test(change.path):
            yield from _in_code(change)


def why_protected(path: str, exists: bool, settings: AgentSettings, folder: str) -> str | None:
    within = path.removeprefix(folder)
    if any(fnmatch(within, glob) or fnmatch(within, f"{glob}/*") for glob in settings.protected):
        return f"{path} is protected by ratchet.toml."
    if any(f"/{name}/" in f"/{path}/" for name in settings.dependencies):
        return f"{path} belongs to the installed dependencies."
    named = {word.removeprefix("./") for word in shlex.split(settings.test_command)}
    named -= {word.removeprefix("./") for word in shlex.split(settings.command)}
    if within in named or is_set_up(path):
        return f"{path} decides how a patch is judged, so a patch may not change it."
    if exists and is_test(path):
        return f"{path} is one of the tests that judge a patch. Put new tests in a new file."
    return None


def _in_code(change: Change) -> Iterator[str]:
    before = change.before or ""
    if _marks(before) != _marks(change.after):
        yield f"{change.path} changes what the agent does under replay, which must be as in life."
    known = silent_handlers(before)
    for handler in silent_handlers(change.after):
        if handler in known:
            known.remove(handler)
        else:
            yield f"{change.path} swallows errors where it should remove their cause: {handler}"


def _marks(code: str) -> list[str]:
    return sorted(line.strip() for line in code.splitlines() if _REPLAY_MARKS.search(line))
