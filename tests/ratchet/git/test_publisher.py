import time
from pathlib import Path

import pytest

from ratchet.errors import NeedsOperatorError, TransientError
from ratchet.git import publisher
from ratchet.git.forge import Draft
from ratchet.git.repository import Repository
from ratchet.git.settings import ForgeSettings
from tests.support.forges import GitHubStandIn, GitLabStandIn, RefusalError
from tests.support.projects import commit_all, git, write

BRANCH = "ratchet/mend"
on_github = pytest.mark.parametrize("forge", [GitHubStandIn], indirect=True)
on_gitlab = pytest.mark.parametrize("forge", [GitLabStandIn], indirect=True)


@pytest.fixture
def repo(tmp_path):
    write(tmp_path / "repo", {"a.md": "old\n", "b.md": "other\n"})
    commit_all(tmp_path / "repo")
    return tmp_path / "repo"


@pytest.fixture(params=[GitHubStandIn, GitLabStandIn])
def forge(request, repo, tmp_path, monkeypatch):
    with request.param(tmp_path / "forge") as server:
        server.adopt(repo)
        for name, value in server.variables.items():
            monkeypatch.setenv(name, value)
        yield server


def publish(repo, forge=None, text="new\n", start="HEAD", **fields):
    repository = Repository.discover(repo)
    commit = repository.commit(repository.commit_id(start), {"a.md": text.encode()}, "Mend", 1)
    draft = Draft(branch=BRANCH, commit=commit, base=repository.branch, title="Mend", body="Proof")
    settings = ForgeSettings(**forge.settings()) if forge else ForgeSettings()
    return publisher.publish(repository, settings, draft.but(**fields))


def test_a_request_is_created_once_however_often_it_is_retried(repo, forge):
    forge.fail_after_creating = 1
    with pytest.raises(TransientError):
        publish(repo, forge)

    urls = {publish(repo, forge).url for _ in range(2)}

    [request] = forge.requests
    assert urls == {request.url}
    assert (request.branch, request.base, request.body) == (BRANCH, "main", "Proof")
    assert git(forge.bare, "show", f"{BRANCH}:a.md") == "new"


def test_losing_a_race_to_create_it_is_retried(repo, forge):
    publish(repo, forge)
    client = publisher.forge_of(Repository.discover(repo), ForgeSettings(**forge.settings()))

    with pytest.raises(TransientError, match="already exists"):
        client.create(Draft(branch=BRANCH, commit="", base="main", title="Mend", body=""))


def test_a_merged_request_is_not_opened_or_pushed_again(repo, forge):
    url = publish(repo, forge).url
    forge.merge(forge.requests[0])

    assert publish(repo, forge).url == url
    assert (len(forge.requests), forge.tip(BRANCH)) == (1, "")


def test_a_rewritten_branch_updates_its_request_even_from_a_shallow_clone(repo, forge, tmp_path):
    git(tmp_path, "clone", "-q", "--depth=1", forge.bare.as_uri(), "shallow")
    publish(tmp_path / "shallow", forge)

    publish(tmp_path / "shallow", forge, "better\n", body="More proof")

    assert [request.body for request in forge.requests] == ["More proof"]
    assert git(forge.bare, "show", f"{BRANCH}:a.md") == "better"


@on_github
def test_a_commit_that_someone_added_is_never_dropped(repo, forge):
    publish(repo, forge)
    forge.commit(BRANCH, {"b.md": "reviewed\n"}, "Review")
    git(repo, "fetch", "-q")  # as editors do in the background, which defeats a plain lease

    publish(repo, forge)
    with pytest.raises(NeedsOperatorError, match=r"someone else's commit \(\w+ Review\)"):
        publish(repo, forge, "better\n")

    assert git(forge.bare, "show", f"{BRANCH}:b.md") == "reviewed"


@on_github
def test_a_rejected_push_needs_an_operator(repo, forge):
    forge.reject_pushes()
    with pytest.raises(NeedsOperatorError, match="rule violations"):
        publish(repo, forge)
    assert not forge.requests


@on_github
def test_a_base_that_the_remote_lacks_is_named_before_anything_is_pushed(repo, forge):
    git(repo, "switch", "-qc", "private")
    with pytest.raises(NeedsOperatorError, match="git push origin private"):
        publish(repo, forge)
    assert not forge.tip(BRANCH)


@on_github
def test_a_detached_head_is_merged_into_the_default_branch(repo, forge):
    git(repo, "switch", "-q", "--detach")
    publish(repo, forge)
    assert forge.requests[0].base == "main"


def test_with_no_remote_the_text_is_a_file_that_tells_of_the_local_base(repo):
    write(repo, {"a.md": "mine\n"})
    commit_all(repo)

    handover = publish(repo, start="HEAD^")

    assert (handover.pushed, handover.url) == (False, None)
    text = Path(handover.file).read_text()
    assert text.startswith("# Mend\n") and text.endswith("Proof\n")
    assert "conflicts with it in `a.md`" in text


@on_github
def test_without_its_token_nothing_is_pushed(repo, forge, monkeypatch):
    monkeypatch.delenv("FORGE_STAND_IN_TOKEN")
    assert not publish(repo, forge).pushed
    assert not forge.tip(BRANCH)


def test_a_wrong_token_needs_an_operator(repo, forge, monkeypatch):
    monkeypatch.setenv("FORGE_STAND_IN_TOKEN", "expired")
    with pytest.raises(NeedsOperatorError, match="401"):
        publish(repo, forge)


@on_github
def test_rate_limits_say_how_long_to_wait(repo, forge):
    reset = int(time.time()) + 900
    forge.refusals += [
        RefusalError(429, {}, retry_after=7),
        RefusalError(403, {"message": "You have exceeded a secondary rate limit."}),
        RefusalError(403, {}, x_ratelimit_remaining=0, x_ratelimit_reset=reset),
    ]
    for wait in (7, 60, pytest.approx(900, abs=120)):
        with pytest.raises(TransientError) as raised:
            publish(repo, forge)
        assert raised.value.retry_after == wait


@on_github
@pytest.mark.parametrize(
    ("file", "said"), [("a.md", "conflicts with it in `a.md`"), ("b.md", "without conflict")]
)
def test_a_moved_base_is_told_of_and_no_reference_is_fetched(repo, forge, file, said):
    before = git(repo, "rev-parse", "main", "origin/main")
    forge.commit("main", {file: "theirs\n"})

    publish(repo, forge)

    assert "`main` has moved** by 1 commit" in forge.requests[0].body
    assert said in forge.requests[0].body
    assert git(repo, "rev-parse", "main", "origin/main") == before
    assert not (repo / ".git" / "FETCH_HEAD").exists()


@on_github
def test_unpushed_commits_under_the_branch_are_told_of(repo, forge):
    write(repo, {"b.md": "unpushed\n"})
    unpushed = commit_all(repo)

    publish(repo, forge)

    assert "also carries 1 commit" in forge.requests[0].body
    assert f"`{unpushed[:7]} Work`" in forge.requests[0].body


def test_long_texts_are_cut_at_a_line_and_say_so(repo, forge):
    publish(repo, forge, title="长" * 300, body="- `a case`\n" * 100_000)

    *lines, last = forge.requests[0].body.splitlines()
    assert set(lines) == {"- `a case`", ""}
    assert "length limit" in last


def test_a_draft_is_marked_as_one(repo, forge):
    publish(repo, forge, draft=True)
    assert forge.requests[0].draft


@on_github
def test_where_drafts_are_not_offered_the_title_says_it(repo, forge):
    forge.allows_drafts = False
    publish(repo, forge, draft=True)
    assert forge.requests[0].title == "[Draft] Mend"


@on_gitlab
def test_our_text_triggers_no_quick_action(repo, forge):
    for _ in ("created", "updated"):
        publish(repo, forge, body=" /close\n/merge\r\n\r/assign @root\n/me\rrge\n/usr/bin/env")

    assert forge.quick_actions == []
    assert forge.requests[0].body.endswith("\n/usr/bin/env")


@pytest.mark.parametrize(
    ("url", "project", "variable"),
    [
        ("git@github.com:acme/skills.git", "acme/skills", "GITHUB_TOKEN"),
        ("https://me:secret@gitlab.com/acme/docs/skills/", "acme/docs/skills", "GITLAB_TOKEN"),
        ("ssh://git@altssh.gitlab.com:443/acme/skills.git", "acme/skills", "GITLAB_TOKEN"),
        ("https://github.com.example.org/acme/skills", "acme/skills", None),
    ],
)
def test_the_forge_is_known_by_the_remote(repo, url, project, variable):
    git(repo, "remote", "add", "origin", url)
    repository = Repository.discover(repo)

    assert repository.remote("origin").project == project
    assert next(iter(publisher.token_variables(repository, ForgeSettings())), None) == variable


def test_an_update_moves_the_base_only_when_told_to(repo, forge):
    git(repo, "push", "-q", "origin", "main:release")
    publish(repo, forge)
    for moves_base, base in ((False, "main"), (True, "release")):
        publish(repo, forge, base="release", moves_base=moves_base)
        assert forge.requests[0].base == base


def test_a_request_that_an_update_makes_a_draft_says_so(repo, forge):
    publish(repo, forge)
    publish(repo, forge, draft=True)
    assert "Draft" in forge.requests[0].title
