import pytest

from ratchet.errors import BadInputError, NeedsOperatorError
from ratchet.git import publisher
from ratchet.git.forge import Draft
from ratchet.git.repository import Repository
from ratchet.git.settings import ForgeSettings
from ratchet.machine import machine
from tests.support.projects import commit_all, git, write

SKILL = "docs/技能 one"
CHECKOUTS = {
    "plain": [["clone", "-q", "{url}", "{to}"]],
    "shallow": [["clone", "-q", "--depth=1", "{url}", "{to}"]],
    "autocrlf": [["clone", "-q", "-c", "core.autocrlf=true", "{url}", "{to}"]],
    "detached": [["clone", "-q", "{url}", "{to}"], ["-C", "{to}", "switch", "-q", "--detach"]],
    "linked work tree": [
        ["clone", "-q", "{url}", "first"],
        ["-C", "first", "worktree", "add", "-q", "{to}"],
    ],
}


@pytest.fixture
def origin(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", "/dev/null")  # so there is no user.name
    for text in ("first\n", "one\ntwo\n"):
        write(tmp_path / "origin", {f"{SKILL}/SKILL.md": text, "README.md": "Hello\n"})
        commit_all(tmp_path / "origin")
    return tmp_path / "origin"


def users_state(checkout):
    own = checkout / git(checkout, "rev-parse", "--git-dir")
    files = [p for p in checkout.rglob("*") if p.is_file() and ".git" not in p.parts]
    branches = git(checkout, "for-each-ref", "refs/heads", "refs/tags").splitlines()
    return (
        {path: path.read_bytes() for path in (*files, own / "index", own / "HEAD")},
        [line for line in branches if "ratchet/" not in line],
    )


@pytest.mark.parametrize("kind", CHECKOUTS)
def test_a_change_is_published_and_the_checkout_stays_byte_for_byte(kind, origin, tmp_path):
    checkout = tmp_path / "我的 skills" / "work"
    for command in CHECKOUTS[kind]:
        git(tmp_path, *(word.format(url=origin.as_uri(), to=checkout) for word in command))
    write(checkout, {"README.md": "Staged\n", f"{SKILL}/草稿.md": "Untracked\n"})
    git(checkout, "add", "README.md")
    before = users_state(checkout)

    repository = Repository.discover(checkout / SKILL)
    folder, head = repository.folder_of(checkout / SKILL), repository.commit_id("HEAD")
    assert repository.tree(head, folder).files == {"SKILL.md": b"one\ntwo\n"}
    assert repository.uncommitted(folder) == [f"{SKILL}/草稿.md"]
    assert set(repository.working_tree(folder).files) == {"SKILL.md", "草稿.md"}
    change = (head, {f"{folder}SKILL.md": b"one\nthree\n"}, "Mend", 1)
    commit = repository.commit(*change)
    assert repository.commit(*change) == commit
    repository.move_branch("ratchet/mend", commit)
    draft = Draft(branch="ratchet/mend", commit=commit, base=repository.branch, title="T", body="B")
    assert publisher.publish(repository, ForgeSettings(), draft).pushed

    assert git(origin, "diff", "--shortstat", "main", "ratchet/mend") == (
        "1 file changed, 1 insertion(+), 1 deletion(-)"
    )
    assert users_state(checkout) == before


def test_a_branch_that_the_user_has_checked_out_is_not_moved(origin):
    git(origin, "switch", "-qc", "ratchet/mend")
    repository = Repository.discover(origin)
    with pytest.raises(BadInputError, match="checked out"):
        repository.move_branch("ratchet/mend", repository.commit_id("HEAD^"))


def test_a_commit_that_the_user_added_to_our_branch_is_not_dropped(origin):
    git(origin, "switch", "-qc", "ratchet/mend")
    git(origin, "commit", "-q", "--allow-empty", "-m", "Mine")
    git(origin, "switch", "-q", "main")
    with pytest.raises(BadInputError, match="commits of yours"):
        Repository.discover(origin).move_branch("ratchet/mend", None)


def test_a_reference_names_a_branch_or_none(origin, tmp_path):
    git(tmp_path, "clone", "-q", origin, "clone")
    git(tmp_path / "clone", "tag", "v1")
    named = Repository.discover(tmp_path / "clone").branch_named
    assert {named(name, "origin") for name in ("main", "origin/main", "origin/HEAD")} == {"main"}
    assert {named(name, "origin") for name in ("v1", "main^", "main~0")} == {None}


def test_a_folder_with_no_repository_or_no_commit_is_bad_input(tmp_path):
    with pytest.raises(BadInputError, match="git init"):
        Repository.discover(tmp_path)
    git(tmp_path, "init", "-q")
    with pytest.raises(BadInputError, match="no commit"):
        Repository.discover(tmp_path)


def test_a_git_workers_clone_is_found_and_catches_up(origin, tmp_path, monkeypatch):
    git(tmp_path, "clone", "-q", origin, "clones/skills")
    monkeypatch.setitem(machine().repositories, tmp_path / "laptop", tmp_path / "clones")
    write(origin, {"README.md": "Newer\n"})
    newer = commit_all(origin)

    repository = Repository.discover(tmp_path / "laptop" / "skills")

    assert repository.tree(newer, "").files["README.md"] == b"Newer\n"
    with pytest.raises(NeedsOperatorError, match="push it"):
        repository.tree("1" * 40, "")
