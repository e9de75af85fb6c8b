"""Whole campaigns on real Temporal and git, with the model's part played to order."""

import itertools
import json
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from console.dashboard.app import create_app
from ratchet.attempts.attempt import attempts
from ratchet.campaign.result import results, rounds
from ratchet.campaign.spec import spec_of
from ratchet.models.offline.chat import tagged
from ratchet.models.offline.server import error_response, message_response
from ratchet.repair.records import edits
from tests.support.projects import TOPICS, appliance_project, commit_all, git, write
from tests.support.steering import reaches

KETTLE = "references/kettle.md"


def is_editor(chat):
    return chat.answer_type == "Proposal"


def task(chat):
    return tagged(chat.opening, "task")[0].text


def proposal(old, new, path=KETTLE, diagnosis="wrong_document", summary="Mend it"):
    change = {"path": path, "replacements": [{"old": old, "new": new}]}
    made = [{"summary": summary, "cases": [], "changes": [change]}] if old else []
    return json.dumps({"root_cause": "It is wrong.", "diagnosis": diagnosis, "edits": made})


def files_of(folder):
    inside = (p for p in folder.rglob("*") if p.is_file() and "objects" not in p.parts)
    return {path: path.read_bytes() for path in inside if "ratchet" not in path.parts[-2:-1]}


def test_wrong_documents_are_mended_one_commit_each_and_nothing_else_is_touched(
    cli, model, tmp_path
):
    repo = appliance_project(tmp_path, model, wrong=("kettle", "toaster"), streak=2)
    write(repo, {"skill/references/blender.md": "# Unsaved work\n"})
    before = files_of(repo)

    ran = cli("run", "--json", cwd=repo)

    row = ran.row
    assert (ran.status, row["outcome"], row["model"]) == (0, "converged", "stand-in"), ran.err
    assert (row["base_pass_rate"], row["final_pass_rate"], row["mode"]) == (0.5, 1, "pid")
    assert "will not see your changes to 1 file" in ran.err
    assert "start kettle" in git(repo, "show", f"{row['branch']}:skill/{KETTLE}")
    assert git(repo, "rev-list", "--count", f"main..{row['branch']}") == "2"
    assert files_of(repo) == before
    assert [(r.kind, r.streak) for r in rounds.all(row["id"])] == [
        ("full", 0),
        ("targeted", 0),
        ("full", 1),
        ("full", 2),
    ]
    text = Path(row["pull_request_file"]).read_text()
    assert "| All | 8 | 50% | 100% | 4 | 0 |" in text
    assert "Fixed: `kettle-0`, `kettle-1`" in text and "`stand-in`" in text
    assert row["cost_usd"] > 0


def test_a_dry_run_names_the_suspect_and_changes_nothing(cli, model, tmp_path):
    repo = appliance_project(tmp_path, model, retrieval="bm25")

    ran = cli("run", "--dry-run", "--ids", "kettle-0", "toaster-1", "--json", cwd=repo)

    assert (ran.status, ran.row["base_pass_rate"], ran.row["branch"]) == (1, 0.5, None), ran.err
    assert f"suspect {KETTLE}" in ran.err
    assert not any(map(is_editor, model.requests))
    assert git(repo, "branch", "--format=%(refname:short)") == "main"


def test_an_edit_that_fixes_two_and_breaks_one_is_reverted_and_the_editor_is_told(
    cli, model, tmp_path
):
    repo = appliance_project(tmp_path, model, max_cycles=2)
    tempting = "# Appliances\n\nWrite `start`, not `launch`. Write `toast`, not `start toaster`.\n"

    def script(chat):
        if is_editor(chat) and "edit reverted" not in chat.opening:
            return proposal("# Appliances\n", tempting, "SKILL.md")
        return None

    model.model.script = script
    ran = cli("run", "--json", cwd=repo)

    first, second = edits.all(ran.row["id"])
    assert (first.fate, second.fate, ran.row["mode"]) == ("reverted", "kept", "pid"), ran.err
    told = next(c for c in model.requests if is_editor(c) and "edit reverted" in c.opening)
    assert "it broke toaster-0" in told.opening and "persisted for 2 rounds" in told.opening
    assert git(repo, "diff", "--name-only", "main", ran.row["branch"]) == f"skill/{KETTLE}"


def test_a_no_op_edit_followed_by_a_lucky_pass_opens_nothing(cli, model, tmp_path):
    repo, luck = appliance_project(tmp_path, model, each=1, max_cycles=1), iter(["start kettle"])

    def script(chat):
        if is_editor(chat):
            return proposal("How to", "Be careful. How to")
        lucky = "kettle" in task(chat) and "careful" in "".join(chat.results("read_documents"))
        return next(luck, None) if lucky else None

    model.model.script = script
    ran = cli("run", "--json", cwd=repo)

    assert next(luck, None) is None
    assert (ran.status, ran.row["outcome"], ran.row["branch"]) == (1, "no_gain", None), ran.err
    assert ran.row["pull_request_file"] is None
    assert git(repo, "branch", "--format=%(refname:short)") == "main"


@pytest.mark.slow
def test_a_hopeless_case_is_set_aside_and_memory_outlives_the_campaign(cli, model, tmp_path):
    repo = appliance_project(tmp_path, model, wrong=("kettle", "toaster"), each=1)

    def script(chat):
        if is_editor(chat) and "toaster" in task(chat):
            return proposal("How to", "Be careful. How to", "references/toaster.md")
        return None

    model.model.script = script
    ran = cli("run", "--json", cwd=repo)

    assert (ran.row["outcome"], ran.row["final_pass_rate"]) == ("improved", 0.75), ran.err
    briefs = [
        chat.opening for chat in model.requests if is_editor(chat) and "toaster" in task(chat)
    ]
    assert ["Top priority" in brief for brief in briefs] == [False, False, True]
    assert "`toaster-0`: `it still fails" in Path(ran.row["pull_request_file"]).read_text()

    model.requests.clear()
    cli("run", "--ids", "toaster-0", "--max-cycles", "1", cwd=repo)
    assert "persisted for 4 rounds" in next(filter(is_editor, model.requests)).opening


@pytest.mark.slow
def test_refusals_cut_off_replies_bad_cases_and_flakes_cause_no_edit(cli, model, tmp_path):
    repo = appliance_project(tmp_path, model, wrong=("freezer",), each=1)
    slip = iter(["nonsense"])

    def intercept(chat):
        stops = {"kettle": "refusal", "toaster": "max_tokens"}
        stop = next((stop for topic, stop in stops.items() if topic in task(chat)), None)
        ended = model.model.respond(chat.body) | {"stop_reason": stop} if stop else None
        return ended and message_response(ended, stream=True)

    def script(chat):
        if is_editor(chat):
            return proposal(None, None, diagnosis="bad_case")
        return next(slip, None) if "blender" in task(chat) else None

    model.intercept, model.model.script = intercept, script
    ran = cli("run", "--json", cwd=repo)

    job = ran.row["id"]
    assert (ran.row["outcome"], ran.row["base_pass_rate"]) == ("no_gain", 0.25), ran.err
    assert rounds.all(job)[0].standings["blender-0"] == "flake"
    assert set(results.get(job, job).set_aside) == {"kettle-0", "toaster-0", "freezer-0"}
    assert ["freezer" in task(chat) for chat in model.requests if is_editor(chat)] == [True]


@pytest.mark.slow
def test_429_on_every_third_call_gives_the_same_verdicts(cli, model, tmp_path):
    repo, calls = appliance_project(tmp_path, model, retries=30), itertools.count()
    throttled = error_response(429, "rate_limit_error", "Slow down.", retry_after="0")
    model.intercept = lambda chat: throttled if next(calls) % 3 == 2 else None

    ran = cli("run", "--json", cwd=repo)

    assert (ran.row["outcome"], ran.row["base_pass_rate"]) == ("converged", 0.75), ran.err
    assert {attempt.verdict for attempt in attempts.all(ran.row["id"])} == {"pass", "mismatch"}


@pytest.mark.slow
def test_a_comparison_that_cannot_be_made_is_no_gain_to_publish(cli, model, tmp_path):
    repo = appliance_project(tmp_path, model)
    refused = error_response(400, "invalid_request_error", "prompt is too long")
    model.intercept = lambda chat: None if "kettle" in task(chat) else refused

    ran = cli("run", "--ids", "kettle-0,kettle-1", "--json", cwd=repo)

    assert (ran.status, ran.row["outcome"], ran.row["final_pass_rate"]) == (1, "unproven", None)
    assert ran.row["pull_request_file"] is None


@pytest.mark.slow
def test_held_out_cases_are_never_seen_and_their_regression_heads_the_request(cli, model, tmp_path):
    repo = appliance_project(tmp_path, model, each=8)
    started = cli("run", "--full", "--dry-run", "--json", cwd=repo)
    held_out = spec_of(started.row["id"]).split.held_out
    prompts = {case["id"]: case["prompt"] for case in json.loads((repo / "cases.json").read_text())}
    victim = next(case for case in held_out if not case.startswith("kettle"))

    def script(chat):
        if is_editor(chat):
            return proposal(
                "# Appliances\n", "# Appliances\n\nUse `start`, not `launch`.\n", "SKILL.md"
            )
        return "nonsense" if task(chat) == prompts[victim] and "launch" in chat.system else None

    model.model.script = script
    ran = cli("run", "--full", "--json", cwd=repo)

    job = ran.row["id"]
    assert {a.trial.round for a in attempts.all(job) if a.trial.case in held_out} == {0}
    briefs = "".join(chat.opening for chat in model.requests if is_editor(chat))
    assert not any(f"{prompts[case]}\n" in briefs for case in held_out)
    text = Path(ran.row["pull_request_file"]).read_text()
    assert text.split("\n\n")[1] == "## Regression" and f"`{victim}` (held out)" in text
    assert "| Held out |" in text


@pytest.mark.slow
def test_two_edits_to_one_document_both_survive_and_a_gap_gets_a_new_one(cli, model, tmp_path):
    repo = appliance_project(tmp_path, model, wrong=TOPICS[:2])
    (repo / "skill/references/freezer.md").unlink()
    write(repo, {"skill/SKILL.md": b"\xef\xbb\xbf# Appliances\r\n\r\nFirst.\r\n\r\nSecond.\r\n"})
    commit_all(repo)

    def script(chat):
        for topic, anchor in zip(TOPICS, ("First.", "Second."), strict=False):
            if is_editor(chat) and topic in task(chat):
                return proposal(anchor, f"Use `start {topic}`, not `launch {topic}`.", "SKILL.md")
        return None

    model.model.script = script
    ran = cli("run", "--json", cwd=repo)

    assert (ran.row["outcome"], ran.row["final_pass_rate"]) == ("converged", 1), ran.err
    git(repo, "checkout", "-q", ran.row["branch"])
    assert (repo / "skill/SKILL.md").read_bytes() == (
        b"\xef\xbb\xbf# Appliances\r\n\r\nUse `start kettle`, not `launch kettle`.\r\n\r\n"
        b"Use `start toaster`, not `launch toaster`.\r\n"
    )
    assert "start freezer" in (repo / "skill/references/freezer.md").read_text()
    assert "no document covers it" in ran.err


@pytest.mark.slow
def test_house_rules_reach_the_editor_and_their_guard_turns_an_edit_back(cli, model, tmp_path):
    guard = "! grep -rn Simply skill"
    write(tmp_path, {"RULES.md": "Never call anything simple."})
    repo = appliance_project(
        tmp_path, model, skill={"house_rules": "RULES.md", "guard_command": guard}
    )
    tries = iter(["Simply start kettle", "start kettle"])
    model.model.script = lambda c: proposal("launch kettle", next(tries)) if is_editor(c) else None

    ran = cli("run", "--json", cwd=repo)

    assert [edit.fate for edit in edits.all(ran.row["id"])] == ["rejected", "kept"], ran.err
    second = [chat for chat in model.requests if is_editor(chat)][1]
    assert "Never call anything simple." in second.system
    assert f"skill/{KETTLE}:6:Simply start kettle" in second.user_turns[-1]


@pytest.mark.slow
def test_an_approver_sees_the_comparison(cli, model, tmp_path):
    ran = cli("run", "--approval", "--json", cwd=appliance_project(tmp_path, model, each=1))

    job, browser = ran.row["id"], TestClient(create_app(), base_url="http://127.0.0.1")
    page = browser.get(f"/campaigns/{job}").text
    cli("cancel", job)
    assert (ran.status, ran.row["outcome"]) == (1, None) and "95% interval" in page
    reaches(job, "finished")
    assert results.get(job, job).outcome == "cancelled"


@pytest.mark.slow
def test_edits_that_pass_the_guard_only_singly_are_not_both_kept(cli, model, tmp_path):
    guard = {"guard_command": "grep -rq launch skill"}
    repo = appliance_project(tmp_path, model, TOPICS[:2], each=1, max_cycles=1, skill=guard)

    ran = cli("run", "--json", cwd=repo)

    first, second = sorted(edits.all(ran.row["id"]), key=lambda edit: edit.id)
    assert (first.fate, second.fate, ran.row["final_pass_rate"]) == ("kept", "reverted", 0.75)
    assert "guard command fails" in second.reason
    assert git(repo, "diff", "--name-only", "main", ran.row["branch"]) == f"skill/{first.paths[0]}"
