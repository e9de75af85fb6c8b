"""GitHub's pull requests."""

from typing import Any

import httpx2

from ratchet.errors import NeedsOperatorError
from ratchet.git.forge import Draft, PullRequest, call, fit

_BODY_LIMIT = 65_536


class GitHub:
    HOSTS = ("github.com", "ssh.github.com")
    TOKEN_VARIABLES = ("GITHUB_TOKEN", "GH_TOKEN")

    def __init__(self, api_url: str | None, host: str | None, project: str, token: str) -> None:
        public = host is None or host in self.HOSTS
        self._owner = project.split("/")[0]
        self._pulls = f"repos/{project}/pulls"
        self._client = httpx2.Client(
            base_url=api_url or ("https://api.github.com" if public else f"https://{host}/api/v3"),
            headers={"Authorization": f"Bearer {token}", "Accept": "application/vnd.github+json"},
            timeout=60,
            follow_redirects=True,
        )

    def find(self, branch: str) -> PullRequest | None:
        query = {"head": f"{self._owner}:{branch}", "state": "all"}
        found = call(self._client, "GET", self._pulls, params=query)
        return _pull_request(found[0]) if found else None

    def create(self, draft: Draft) -> PullRequest:
        fields = _text(draft) | {"head": draft.branch, "base": draft.base, "draft": draft.draft}
        try:
            return _pull_request(call(self._client, "POST", self._pulls, json=fields))
        except NeedsOperatorError as error:
            if draft.draft and "Draft pull requests are not supported" in str(error):
                return self.create(_draft_by_title(draft))
            raise

    def update(self, request: PullRequest, draft: Draft) -> None:
        if draft.draft and not request.draft:  # this API cannot turn a request into a draft
            draft = _draft_by_title(draft)
        fields = _text(draft) | ({"base": draft.base} if draft.moves_base else {})
        call(self._client, "PATCH", f"{self._pulls}/{request.number}", json=fields)


def _draft_by_title(draft: Draft) -> Draft:
    return draft.but(draft=False, title=f"[Draft] {draft.title}")


def _text(draft: Draft) -> dict[str, str]:
    return {"title": draft.title[:256], "body": fit(draft.body, _BODY_LIMIT)}


def _pull_request(found: dict[str, Any]) -> PullRequest:
    state: Any = "merged" if found.get("merged_at") else found["state"]
    return PullRequest(found["number"], found["html_url"], state, found.get("draft", False))
