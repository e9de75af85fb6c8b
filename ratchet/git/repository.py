"""The user's repository. Nothing here touches its checkout, its index or its branches."""

import re
import threading
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pygit2
from pygit2.enums import FileMode, FileStatus

from ratchet.errors import BadInputError, NeedsOperatorError
from ratchet.git import remote as remotes
from ratchet.machine import machine

MAX_SKILL_MB = 500

_NAME, _EMAIL = "Skill Ratchet", "skill-ratchet@localhost"
_REMOTE = re.compile(r"(?:[a-z+]+://)?(?:[^/]*@)?([^:/@]+)(?::\d+(?=/))?[:/](.+?)(?:\.git)?/?")
# Deleting a branch locks the file of packed references, and libgit2 does not wait for it.
_deleting = threading.Lock()


@dataclass(frozen=True)
class Tree:
    id: str
    files: dict[str, bytes] = field(default_factory=dict)
    executable: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Remote:
    """A remote's address without its credentials. `host` is None for a local path."""

    host: str | None
    project: str


class Repository:
    def __init__(self, git: pygit2.Repository) -> None:
        self.git = git
        self.root = Path(git.workdir).resolve()

    @classmethod
    def discover(cls, start: Path | str) -> "Repository":
        start = machine().local_path(Path(start))
        try:
            found = pygit2.discover_repository(str(start))
            git = pygit2.Repository(found) if found else None
        except pygit2.GitError as error:
            raise BadInputError(f"Cannot open the git repository at {start}: {error}") from error
        if git is None or git.is_bare:
            raise BadInputError(f"{start} is not in a git checkout. Run `git init`, and commit.")
        if git.head_is_unborn:
            raise BadInputError(f"{git.workdir} has no commit yet. Commit the skills first.")
        return cls(git)

    @property
    def branch(self) -> str | None:
        return None if self.git.head_is_detached else self.git.head.shorthand

    @property
    def identity(self) -> str:
        remote = self.remote("origin")
        return f"{remote.host}/{remote.project}" if remote and remote.host else str(self.root)

    def remote(self, name: str) -> Remote | None:
        if name not in self.git.remotes.names():
            return None
        url = self.git.remotes[name].url or ""
        found = _REMOTE.fullmatch(url) if ":" in url and not url.startswith("file:") else None
        return Remote(found[1], found[2]) if found else Remote(None, url)

    def folder_of(self, path: Path) -> str:
        """The prefix of a folder's files in git: `a/b/`, or empty for the root."""
        if not path.resolve().is_relative_to(self.root):
            raise BadInputError(f"{path} is outside the repository {self.root}.")
        return "".join(f"{part}/" for part in path.resolve().relative_to(self.root).parts)

    def commit_id(self, reference: str) -> str:
        try:
            return str(self.git.revparse_single(reference).peel(pygit2.Commit).id)
        except (KeyError, ValueError, pygit2.GitError) as error:
            raise BadInputError(f"{reference!r} names no commit in {self.root}.") from error

    def branch_named(self, reference: str, remote: str) -> str | None:
        """`main` for `main` and for `origin/main`. None for a tag or a commit."""
        found = self.git.revparse_ext(reference)[1]
        name = found.resolve().name if found else ""
        prefixes = ("refs/heads/", f"refs/remotes/{remote}/")
        return next((name.removeprefix(p) for p in prefixes if name.startswith(p)), None)

    def tree_id(self, commit: str, folder: str) -> str | None:
        root = self._root_tree(commit)
        if not folder:
            return str(root.id)
        found = root[folder[:-1]] if folder[:-1] in root else None  # noqa: SIM401
        return str(found.id) if isinstance(found, pygit2.Tree) else None

    def tree(self, commit: str, folder: str) -> Tree:
        tree_id = self.tree_id(commit, folder)
        return self._read(tree_id) if tree_id else Tree("")

    def working_tree(self, folder: str) -> Tree:
        """The folder as `git add` would see it now."""
        index = self._index(self.tree_id(self.commit_id("HEAD"), folder))
        for path in self.uncommitted(folder):
            file, name = self.root / path, path.removeprefix(folder)
            if file.is_file() and not file.is_symlink():
                mode = FileMode.BLOB_EXECUTABLE if file.stat().st_mode & 0o100 else FileMode.BLOB
                index.add(pygit2.IndexEntry(name, self.git.create_blob_fromworkdir(path), mode))
            elif name in index:
                index.remove(name)
        return self._read(str(index.write_tree(self.git)))

    def uncommitted(self, folder: str) -> list[str]:
        changed = self.git.status().items()
        return sorted(p for p, s in changed if p.startswith(folder) and s != FileStatus.IGNORED)

    def changed_since(self, commit: str) -> set[str]:
        """The paths that later commits or the working tree have touched."""
        deltas = self.git.diff(commit, self.commit_id("HEAD")).deltas
        return {*(delta.new_file.path for delta in deltas), *self.uncommitted("")}

    def commit(self, parent: str, files: Mapping[str, bytes | None], message: str, at: int) -> str:
        """Commit files (None deletes one) on `parent`. The same arguments give the same id."""
        index = self._index(str(self._root_tree(parent).id))
        for path, data in files.items():
            if data is None:
                index.remove(path)
            else:
                mode = index[path].mode if path in index else FileMode.BLOB
                mode = mode if mode == FileMode.BLOB_EXECUTABLE else FileMode.BLOB
                index.add(pygit2.IndexEntry(path, self.git.create_blob(data), mode))
        author = pygit2.Signature(_NAME, _EMAIL, at, 0)
        tree = index.write_tree(self.git)
        return str(self.git.create_commit(None, author, author, message, tree, [parent]))

    def move_branch(self, name: str, commit: str | None) -> None:
        """Point one of our own branches at a commit, or delete it."""
        branch = self.git.branches.local.get(name)
        if branch is not None and str(branch.target) != commit:
            if branch.is_checked_out():
                raise BadInputError(f"The branch {name} is checked out. Switch to another one.")
            if branch.peel(pygit2.Commit).committer.email != _EMAIL:
                raise BadInputError(
                    f"{name} has commits of yours. Rename it with `git branch -m {name} NEW_NAME`."
                )
        try:
            if commit is not None:
                self.git.references.create(f"refs/heads/{name}", commit, force=True)
            elif branch is not None:
                with _deleting:
                    branch.delete()
        except (OSError, pygit2.GitError) as error:
            raise BadInputError(f"Cannot write the branch {name}: {error}") from error

    def diff(self, old: str, new: str) -> str:
        return self.git.diff(old, new).patch or ""

    def foreign_commits(self, tip: str, beyond: Iterable[str | None]) -> list[str]:
        """The id and subject of each commit that only `tip` has, and that is not ours."""
        walker = self.git.walk(tip)
        for commit in filter(None, beyond):
            walker.hide(commit)
        return [
            f"{commit.short_id} {commit.message.strip().partition(chr(10))[0]}"
            for commit in walker
            if commit.committer.email != _EMAIL
        ]

    def _root_tree(self, commit: str) -> pygit2.Tree:
        if commit not in self.git:  # a git worker's clone may lag behind the user's
            try:
                remotes.fetch(self.root, "origin", commit)
            except NeedsOperatorError as error:
                raise NeedsOperatorError(
                    f"neither {self.root} nor its origin has the commit {commit}; push it"
                ) from error
        return self.git[commit].peel(pygit2.Tree)

    def _index(self, tree_id: str | None) -> pygit2.Index:
        index = pygit2.Index()
        if tree_id:
            index.read_tree(self.git[tree_id].peel(pygit2.Tree))
        return index

    def _read(self, tree_id: str) -> Tree:
        tree, size = Tree(tree_id), 0
        for path, entry in _walk(self.git[tree_id].peel(pygit2.Tree), ""):
            if entry.filemode in (FileMode.LINK, FileMode.COMMIT):
                tree.left_out.append(path)
                continue
            tree.files[path] = entry.peel(pygit2.Blob).data
            if entry.filemode == FileMode.BLOB_EXECUTABLE:
                tree.executable.append(path)
            if (size := size + len(tree.files[path])) > MAX_SKILL_MB << 20:
                raise BadInputError(f"The skill's folder is over the limit of {MAX_SKILL_MB} MB.")
        return tree


def _walk(tree: pygit2.Tree, prefix: str) -> Iterator[tuple[str, pygit2.Object]]:
    for entry in tree:
        if isinstance(entry, pygit2.Tree):
            yield from _walk(entry, f"{prefix}{entry.name}/")
        else:
            yield f"{prefix}{entry.name}", entry
