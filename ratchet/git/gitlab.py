"""GitLab's merge requests."""

import re
from typing import Any
from urllib.parse import quote

import httpx2

from ratchet.git.forge import Draft, PullRequest, call, fit

_BODY_LIMIT = 1_048_576
# GitLab obeys a line such as `/merge` or `/close` in a description, with the token's rights.
_QUICK_ACTION = re.compile(r"^([ \t]*)/(?=\w+(?!\S))", re.MULTILINE)


class GitLab:
    HOSTS = ("gitlab.com", "altssh.gitlab.com")
    TOKEN_VARIABLES = ("GITLAB_TOKEN",)

    def __init__(self, api_url: str | None, host: str | None, project: str, token: str) -> None:
        site = "gitlab.com" if host is None or host in self.HOSTS else host
        self._requests = f"projects/{quote(project, safe='')}/merge_requests"
        self._client = httpx2.Client(
            base_url=api_url or f"https://{site}/api/v4",
            # Unlike PRIVATE-TOKEN, this header is dropped on a redirect to another host.
            headers={"Authorization": f"Bearer {token}"},
            timeout=60,
            follow_redirects=True,
        )

    def find(self, branch: str) -> PullRequest | None:
        query = {"source_branch": branch, "state": "all"}
        found = call(self._client, "GET", self._requests, params=query)
        # A fork may have a branch of the same name.
        ours = (item for item in found if item["source_project_id"] == item["target_project_id"])
        return next(map(_merge_request, ours), None)

    def create(self, draft: Draft) -> PullRequest:
        fields = _text(draft) | {"source_branch": draft.branch, "target_branch": draft.base}
        return _merge_request(call(self._client, "POST", self._requests, json=fields))

    def update(self, request: PullRequest, draft: Draft) -> None:
        fields = _text(draft) | ({"target_branch": draft.base} if draft.moves_base else {})
        call(self._client, "PUT", f"{self._requests}/{request.number}", json=fields)


def _text(draft: Draft) -> dict[str, str]:
    inert = _QUICK_ACTION.sub(r"\1\\/", draft.body.replace("\r", ""))
    title = f"Draft: {draft.title}" if draft.draft else draft.title
    return {"title": title[:255], "description": fit(inert, _BODY_LIMIT)}


def _merge_request(found: dict[str, Any]) -> PullRequest:
    state: Any = found["state"] if found["state"] in ("closed", "merged") else "open"
    return PullRequest(found["iid"], found["web_url"], state)
