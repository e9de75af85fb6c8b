"""The one publisher: pushes a branch and opens its pull request, once however often it runs."""

import os

from ratchet.errors import NeedsOperatorError
from ratchet.git import drift, remote
from ratchet.git.forge import Draft, Forge
from ratchet.git.github import GitHub
from ratchet.git.gitlab import GitLab
from ratchet.git.repository import Repository
from ratchet.git.settings import ForgeSettings
from ratchet.machine import machine
from ratchet.record import Record

_FORGES: dict[str, type[GitHub | GitLab]] = {"github": GitHub, "gitlab": GitLab}


class Handover(Record):
    file: str
    """The request's text, on the git worker's machine."""
    pushed: bool = False
    url: str | None = None


def publish(repository: Repository, settings: ForgeSettings, draft: Draft) -> Handover:
    draft = draft.but(base=settings.base or draft.base)
    local = repository.git.branches.local.get(draft.base) if draft.base else None
    # Written first, so that the text is there even if the remote never answers.
    file = _write(_noted(repository, draft, local and str(local.target)))
    if settings.kind == "none" or repository.remote(settings.remote) is None:
        return Handover(file=file)
    forge = forge_of(repository, settings)
    if forge is None and token_variables(repository, settings):
        return Handover(file=file)  # without a token, this may be a stranger's repository

    request = forge.find(draft.branch) if forge else None
    if request and request.state != "open":  # a push would bring its deleted branch back
        return Handover(file=file, pushed=True, url=request.url)
    base = draft.base or remote.default_branch(repository.root, settings.remote)
    base_tip = remote.tip(repository.root, settings.remote, base)
    if forge and base_tip is None:
        raise NeedsOperatorError(
            f"{settings.remote} has no branch {base} to merge into;"
            f" push it with `git push {settings.remote} {base}`"
        )
    draft = _noted(repository, draft.but(base=base), base_tip)
    _write(draft)
    _push(repository, settings.remote, draft, base_tip)
    if forge and request:
        forge.update(request, draft)
    elif forge:
        request = forge.create(draft)
    return Handover(file=file, pushed=True, url=request.url if request else None)


def token_variables(repository: Repository, settings: ForgeSettings) -> tuple[str, ...]:
    """Where the forge's token may be. Empty if there is no known forge."""
    if (kind := _kind(repository, settings)) is None:
        return ()
    return (settings.token_variable,) if settings.token_variable else kind.TOKEN_VARIABLES


def forge_of(repository: Repository, settings: ForgeSettings) -> Forge | None:
    tokens = [os.environ.get(name, "").strip() for name in token_variables(repository, settings)]
    address, kind = repository.remote(settings.remote), _kind(repository, settings)
    if not (address and kind and (token := next(filter(None, tokens), None))):
        return None
    return kind(settings.api_url, address.host, settings.project or address.project, token)


def _kind(repository: Repository, settings: ForgeSettings) -> type[GitHub | GitLab] | None:
    if (address := repository.remote(settings.remote)) is None:
        return None
    if settings.kind == "auto":
        return next((kind for kind in _FORGES.values() if address.host in kind.HOSTS), None)
    return _FORGES.get(settings.kind)


def _noted(repository: Repository, draft: Draft, base_tip: str | None) -> Draft:
    note = draft.base and base_tip and drift.note(repository, draft.commit, draft.base, base_tip)
    return draft.but(body=f"{note}\n\n{draft.body}") if note else draft


def _write(draft: Draft) -> str:
    file = machine().folder("pull-requests") / f"{draft.branch.replace('/', '-')}.md"
    file.write_text(f"# {draft.title}\n\n{draft.body}\n", encoding="utf-8")
    return str(file)


def _push(repository: Repository, name: str, draft: Draft, base_tip: str | None) -> None:
    """Our own commits may be replaced, but never one that someone has added to the branch."""
    pushed = remote.tip(repository.root, name, draft.branch)
    if pushed and (added := repository.foreign_commits(pushed, [draft.commit, base_tip])):
        if repository.git.descendant_of(pushed, draft.commit):
            return
        raise NeedsOperatorError(
            f"{draft.branch} on {name} holds someone else's commit ({added[0]}), which a push"
            " would drop; move it to another branch"
        )
    if pushed != draft.commit:
        remote.push(repository.root, name, draft.branch, draft.commit, replacing=pushed)
