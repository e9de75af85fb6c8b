import json
import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from ratchet import settings
from ratchet.attempts import agent_output, stages
from ratchet.attempts.attempt import Trial, attempts
from ratchet.attempts.generator import generate
from ratchet.campaign import snapshot
from ratchet.errors import BadInputError, HeldError, NeedsOperatorError
from ratchet.knowledge import revisions
from ratchet.models.client import Model
from ratchet.models.provider.http import JsonServer, json_response
from ratchet.store import blobs, jobs
from tests.support.projects import appliance_project, commit_all, git, write

KEY = "sk-agent-0123456789abcdef"


class Provider(JsonServer):
    """What the stand-in agent calls, to show that it has a network and to say what it saw."""

    def __init__(self):
        self.calls = []
        super().__init__()

    def reply(self, path, headers, body):
        self.calls.append(body)
        return json_response({})


@pytest.fixture
def provider():
    server = Provider()
    yield server
    server.close()


@pytest.mark.slow
def test_the_preset_runs_a_campaign_on_the_files_that_the_agent_leaves(
    own_cli, model, provider, tmp_path
):
    generator = {
        "preset": "claude-code",
        "arguments": "--model sonnet",
        "variables": ["ANTHROPIC_API_KEY", "PROVIDER_URL"],
    }
    skill = {"generator": generator, "command": "sh {file}", "cases": ["skill/evals/evals.json"]}
    repo = appliance_project(
        tmp_path / "repo", model, each=1, topics=("kettle", "toaster"), skill=skill
    )
    cases = json.loads((repo / "cases.json").read_text())
    for case in cases:
        case["assert"][0]["of"] = "output"
    write(repo, {"skill/evals/evals.json": json.dumps(cases), "skill/scripts/check.sh": "true\n"})
    commit_all(repo)
    program = Path(__file__).with_name("stand_in_agent.py").read_text()
    write(repo, {".venv/bin/claude": f"#!{Path(sys.executable).resolve()}\n{program}"})
    (repo / ".venv/bin/claude").chmod(0o755)

    ran = own_cli("run", "--json", cwd=repo, ANTHROPIC_API_KEY=KEY, PROVIDER_URL=provider.url)

    assert (ran.status, ran.row["outcome"]) == (0, "converged"), ran.err
    assert ran.row["model"] == "agent: claude-code"
    changed = git(repo, "diff", "--name-only", "main", ran.row["branch"])
    assert changed == "skill/references/kettle.md"
    assert 0 < ran.row["cost_usd"] - 0.05 * len(provider.calls) < 0.05  # the editor's calls
    seen = provider.calls[0]
    assert ".claude/skills/skill/scripts/check.sh" in seen["files"]
    assert not any("evals" in name for name in seen["files"])
    assert "STAND_IN_KEY" not in seen["variables"] and seen["model"] == "sonnet"
    home = Path(own_cli.variables["RATCHET_HOME"])
    assert not any(KEY.encode() in f.read_bytes() for f in home.rglob("*") if f.is_file())


class Bench:
    """One attempt of a shell line as the agent, without Temporal."""

    def __init__(self, folder, model, command, skill={}, files={"in.txt": b"1"}, **more):  # noqa: B006
        appliance_project(folder, model, skill={"generator": {"command": command, **more}, **skill})
        taken = snapshot.take(settings.load(folder), "appliances", snapshot.Selection())
        stored = {name: blobs.put(data) for name, data in files.items()}
        self.spec, self.case = taken.spec, taken.cases[0].but(files=stored)
        self.job = replace(taken, cases=[self.case]).store("evaluation").id
        revision = self.spec.base.revision
        self.trial = Trial(round=1, purpose="sample", case="kettle-0", sample=1, revision=revision)

    async def attempt(self):
        await stages.answer(self.job, self.trial)
        return attempts.get(self.job, self.trial.id)

    async def answer(self):
        model = Model(self.job, self.trial.id, "generator", self.spec.settings.models.generator)
        revision = self.trial.revision
        return await generate(model, self.spec, self.case, revisions.load(revision), revision)


async def test_a_plain_program_answers_on_standard_output(model, tmp_path):
    command = (
        "grep -q 'my kettle' && echo skills/skill/references/kettle.md >&2; echo start kettle;"
        " mkdir out; cp in.txt out/copy.txt; ln -s /etc/passwd link;"
        " echo x > skills/skill/SKILL.md; true"
    )

    attempt = await Bench(tmp_path, model, command).attempt()

    assert (attempt.verdict, attempt.documents) == ("pass", ("SKILL.md", "references/kettle.md"))
    assert attempt.files == {"out/copy.txt": blobs.id_of(b"1")}
    assert model.requests == []


@pytest.mark.parametrize(
    ("writes", "answer_file", "verdict"),
    [
        ("echo true > test_it.sh", None, "error"),
        ("echo exit > run_tests.sh; echo 'echo not seven' > mine.sh", None, "error"),
        ("echo true > test_it.sh", "test_it.sh", "pass"),
        ("echo 'echo 7' > mine.sh; echo 'echo a longer one' > test_mine.sh", None, "pass"),
    ],
)
async def test_an_agent_does_not_write_the_test_that_judges_it(
    model, tmp_path, writes, answer_file, verdict
):
    skill = {"command": "sh test_it.sh"} | ({"answer_file": answer_file} if answer_file else {})
    files = {"test_it.sh": b'[ -f run_tests.sh ] || [ "$(sh answer.sh)" = 7 ]'}
    bench = Bench(tmp_path, model, f"{writes}; echo start kettle", skill, files)
    await bench.attempt()
    await stages.run(bench.job, bench.trial)

    assert attempts.get(bench.job, bench.trial.id).verdict == verdict


async def test_a_finished_run_is_not_repeated_and_an_unreported_cost_is_unknown(model, tmp_path):
    bench = Bench(tmp_path, model, "cat /proc/sys/kernel/random/uuid || date +%N$$")

    assert (await bench.answer()).text == (await bench.answer()).text != ""
    assert jobs.get(bench.job).cost_usd is None


async def test_a_run_that_reports_no_cost_uses_up_its_reservation(model, tmp_path):
    bench = Bench(tmp_path, model, "echo start kettle", max_usd=11)
    await bench.answer()

    bench.trial = bench.trial.but(sample=2)
    with pytest.raises(NeedsOperatorError, match="budget"):
        await bench.answer()


async def test_no_run_starts_while_paused_or_beyond_the_budget(model, tmp_path):
    bench = Bench(tmp_path, model, "echo start kettle", max_usd=21)
    with pytest.raises(NeedsOperatorError, match="budget"):
        await bench.answer()

    jobs.save(jobs.get(bench.job).status.but(version=1, state="paused"))
    with pytest.raises(HeldError):
        await bench.answer()


def result(**fields):
    return f"echo '{json.dumps({'type': 'result', 'is_error': True, **fields})}'; exit 1"


@pytest.mark.parametrize(
    ("command", "more", "verdict"),
    [
        ("echo start kettle; sleep 60", {"seconds": 0.3}, "timeout"),
        ("echo start kettle; exit 3", {}, "inconclusive"),
        ("true", {}, "error"),
        ("for n in $(seq 501); do : > $n; done", {}, "error"),
        (result(subtype="error_max_budget_usd", total_cost_usd=1), {}, "error"),
        (result(result="API Error: 529", total_cost_usd=0.2), {}, "inconclusive"),
    ],
)
async def test_a_run_that_goes_wrong_never_blames_a_document(
    model, tmp_path, command, more, verdict
):
    attempt = await Bench(tmp_path, model, command, **more).attempt()

    assert (attempt.verdict, attempt.repairable) == (verdict, False)


async def test_an_agent_that_cannot_start_needs_a_person(model, tmp_path):
    refused = result(result="Invalid API key", total_cost_usd=0)
    with pytest.raises(NeedsOperatorError, match="Invalid API key"):
        await Bench(tmp_path / "a", model, refused).answer()
    assert not shutil.which("no-such-agent") and "NO_SUCH_KEY" not in os.environ
    with pytest.raises(BadInputError, match="no-such-agent"):
        await Bench(tmp_path / "b", model, "no-such-agent").answer()
    with pytest.raises(BadInputError, match="NO_SUCH_KEY"):
        await Bench(tmp_path / "c", model, "true", variables=["NO_SUCH_KEY"]).answer()


def test_only_the_documents_that_it_opened_count_as_read():
    def line(kind, **block):
        return json.dumps({"type": kind, "message": {"content": [block]}})

    printed = agent_output.read(
        "\n".join(
            [
                line("user", type="tool_result", tool_use_id="1", content="a.md index.md bar.md"),
                line("assistant", type="tool_use", name="Bash", input={"c": "cat 文档/饼图.md"}),
                line("assistant", type="tool_use", name="Read", input={"p": "/s/api/index.md"}),
                line("assistant", type="tool_use", name="Read", input={"p": "stacked-bar.md"}),
            ]
        ),
        "",
    )

    paths = ["a.md", "index.md", "api/index.md", "bar.md", "文档/饼图.md"]
    assert printed.documents(paths) == ["文档/饼图.md", "api/index.md"]
    assert printed.failed  # there is no result line


def test_an_answer_in_json_is_not_taken_for_a_transcript():
    assert agent_output.read('{"type": "user", "name": "Ada"}\n', "").answer.endswith('"Ada"}')
