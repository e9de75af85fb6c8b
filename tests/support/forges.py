"""GitHub and GitLab on loopback, over a bare repository, with their documented errors and limits.

with GitHubStandIn(tmp_path / "forge") as forge:
    appliance_project(repo, model, forge=forge.settings())
    forge.adopt(repo)
    cli("run", cwd=repo, **forge.variables)
    forge.merge(forge.requests[0])
"""

import json
import re
import subprocess
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import parse_qsl, urlsplit

from tests.support.projects import git

TOKEN = "forge-stand-in-0123456789"


@dataclass
class Request:
    number: int
    url: str
    branch: str
    base: str
    title: str
    body: str
    draft: bool = False
    state: str = "open"


class RefusalError(Exception):
    def __init__(self, status, body, **headers):
        self.status, self.body = status, body
        self.headers = {name.replace("_", "-"): value for name, value in headers.items()}


class _Forge(ThreadingHTTPServer):
    """`refusals` answer the next calls. The next `fail_after_creating` creations answer 502."""

    def __init__(self, folder: Path) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.bare = folder / "skills.git"
        self.bare.mkdir(parents=True)
        git(self.bare, "init", "-q", "--bare", "-b", "main")
        self.variables = {"FORGE_STAND_IN_TOKEN": TOKEN}
        self.requests: list[Request] = []
        self.refusals: list[RefusalError] = []
        self.fail_after_creating = 0
        self.lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def settings(self):
        """The `[forge]` table that leads here."""
        fields = {"kind": self.KIND, "api_url": self.url, "project": self.PROJECT}
        return fields | {"token_variable": "FORGE_STAND_IN_TOKEN"}

    def adopt(self, repo):
        """Become a checkout's origin."""
        git(repo, "remote", "add", "origin", self.bare)
        git(repo, "push", "-q", "origin", "HEAD")

    def tip(self, branch):
        return git(self.bare, "for-each-ref", "--format=%(objectname)", f"refs/heads/{branch}")

    def commit(self, branch, files, message="Someone else's work"):
        """Push a commit to a branch, as a colleague would."""
        with TemporaryDirectory() as clone:
            git(clone, "clone", "-q", "-b", branch, self.bare, ".")
            for name, text in files.items():
                Path(clone, name).write_text(text)
            git(clone, "add", "-A")
            git(clone, "commit", "-q", "-m", message)
            git(clone, "push", "-q")

    def merge(self, request):
        """Merge a request and delete its branch."""
        with TemporaryDirectory() as clone:
            git(clone, "clone", "-q", "-b", request.base, self.bare, ".")
            git(clone, "merge", "-q", "--no-ff", "-m", request.title, f"origin/{request.branch}")
            git(clone, "push", "-q", "origin", "HEAD", f":{request.branch}")
        request.state = "merged"

    def reject_pushes(self, rejecting=True):
        hook = self.bare / "hooks" / "pre-receive"
        hook.write_text(f"#!/bin/sh\necho Repository rule violations found\nexit {rejecting:d}\n")
        hook.chmod(0o755)

    def answer(self, method, path, query, headers, fields):
        if headers.get("authorization") != f"Bearer {TOKEN}":
            raise RefusalError(401, {"message": self.UNAUTHORIZED})
        if self.refusals:
            raise self.refusals.pop(0)
        if (method, path) == ("GET", self.PATH):
            return 200, [self.show(r) for r in reversed(self.requests) if self.listed(r, query)]
        if (method, path) == ("POST", self.PATH):
            number = len(self.requests) + 1
            self.requests.append(self.create(number, f"{self.url}/requests/{number}", fields))
            if self.fail_after_creating:
                self.fail_after_creating -= 1
                raise RefusalError(502, {"message": "Bad Gateway"})
            return 201, self.show(self.requests[-1])
        for request in self.requests:
            if path == f"{self.PATH}/{request.number}" and method in ("GET", self.UPDATE):
                if method == self.UPDATE:
                    self.edit(request, fields)
                return 200, self.show(request)
        raise RefusalError(404, {"message": "Not Found"})

    def open_from(self, branch):
        return next((r for r in self.requests if (r.branch, r.state) == (branch, "open")), None)


class GitHubStandIn(_Forge):
    KIND, PROJECT, PATH, UPDATE = "github", "acme/skills", "/repos/acme/skills/pulls", "PATCH"
    UNAUTHORIZED = "Bad credentials"
    allows_drafts = True

    def listed(self, request, query):
        state = "open" if request.state == "open" else "closed"
        # GitHub ignores a `head` that lacks its owner.
        head = query.get("head", "")
        named = ":" not in head or head == f"acme:{request.branch}"
        return named and query.get("state", "open") in ("all", state)

    def create(self, number, url, fields):
        head, base = fields["head"], fields["base"]
        for field in ("head", "base"):
            if not (fields[field] and self.tip(fields[field])):
                self._invalid(field=field, code="invalid")
        if self.open_from(head):
            self._invalid(code="custom", message=f"A pull request already exists for acme:{head}.")
        merged = ["git", "merge-base", "--is-ancestor", head, base]
        if subprocess.run(merged, cwd=self.bare).returncode == 0:
            self._invalid(code="custom", message=f"No commits between {base} and {head}")
        if fields.get("draft") and not self.allows_drafts:
            said = "Draft pull requests are not supported in this repository."
            self._invalid(code="custom", message=said)
        request = Request(number, url, head, base, "", "", bool(fields.get("draft")))
        self.edit(request, fields)
        return request

    def edit(self, request, fields):
        for field, limit in (("title", 256), ("body", 65_536)):
            if len(fields[field]) > limit:
                said = f"{field} is too long (maximum is {limit} characters)"
                self._invalid(field=field, code="custom", message=said)
        request.title, request.body = fields["title"], fields["body"]
        request.base = fields.get("base", request.base)

    def show(self, request):
        return {
            "id": 9000 + request.number,
            "number": request.number,
            "html_url": request.url,
            "draft": request.draft,
            "state": "open" if request.state == "open" else "closed",
            "merged_at": "2027-01-02T12:00:00Z" if request.state == "merged" else None,
        }

    def _invalid(self, **error):
        errors = [{"resource": "PullRequest", **error}]
        raise RefusalError(422, {"message": "Validation Failed", "errors": errors})


class GitLabStandIn(_Forge):
    KIND, PROJECT, UPDATE = "gitlab", "acme/docs/skills", "PUT"
    PATH = "/projects/acme%2Fdocs%2Fskills/merge_requests"
    UNAUTHORIZED = "401 Unauthorized"

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.quick_actions: list[str] = []

    def listed(self, request, query):
        named = query.get("source_branch", request.branch) == request.branch
        return named and query.get("state", "all") in ("all", self.show(request)["state"])

    def create(self, number, url, fields):
        for field in ("source_branch", "target_branch"):
            if not (fields[field] and self.tip(fields[field])):
                raise RefusalError(400, {"message": {field: ["does not exist"]}})
        if other := self.open_from(fields["source_branch"]):
            said = "Another open merge request already exists for this source branch"
            raise RefusalError(409, {"message": [f"{said}: !{other.number}"]})
        request = Request(number, url, fields["source_branch"], fields["target_branch"], "", "")
        self.edit(request, fields)
        return request

    def edit(self, request, fields):
        for field, limit in (("title", 255), ("description", 1_048_576)):
            if len(fields[field]) > limit:
                said = f"is too long (maximum is {limit} characters)"
                raise RefusalError(400, {"message": {field: [said]}})
        request.title, request.body = fields["title"], fields["description"]
        request.base = fields.get("target_branch", request.base)
        request.draft = request.title.startswith("Draft:")
        lines = request.body.replace("\r", "").strip()
        self.quick_actions += re.findall(r"^/(\w+)(?: .*)?$", lines, re.MULTILINE)

    def show(self, request):
        return {
            "id": 9000 + request.number,
            "iid": request.number,
            "web_url": request.url,
            "state": "opened" if request.state == "open" else request.state,
            "source_project_id": 7,
            "target_project_id": 7,
        }


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        address, headers = urlsplit(self.path), {}
        fields = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        try:
            with self.server.lock:
                status, body = self.server.answer(
                    self.command, address.path, dict(parse_qsl(address.query)), self.headers, fields
                )
        except RefusalError as refusal:
            status, body, headers = refusal.status, refusal.body, refusal.headers
        self.send_response(status)
        for name, value in {"content-type": "application/json", **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    do_GET = do_POST = do_PATCH = do_PUT = _serve

    def log_message(self, *_):
        pass
