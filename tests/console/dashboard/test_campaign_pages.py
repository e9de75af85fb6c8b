"""The pages and the report of a real campaign, in which every text holds markup."""

import html
import io
import json
import re
from contextlib import closing

import pytest
from fastapi.testclient import TestClient
from PIL import Image
from playwright.async_api import async_playwright, expect

from console.dashboard.app import create_app
from console.dashboard.campaign.story import Story
from ratchet.attempts.attempt import attempts
from ratchet.control.status import Amount, Status
from ratchet.store import blobs, jobs
from ratchet.verify.browser.executable import find_browser
from tests.support.cli import Cli, finish
from tests.support.models import StandIn
from tests.support.projects import appliance_project, document, write
from tests.support.steering import Valve, detach, log

MARKUP = '"><mark id="intruder">!</mark><script>document.title = 1</script>'
CASE = "../kettle/<mark id=intruder> & 水?#"


def mend_with_markup(chat):
    if chat.answer_type == "Proposal":
        replacement = {"old": "launch kettle", "new": "start kettle <mark id=intruder>"}
        change = {"path": "references/kettle.md", "replacements": [replacement]}
        edit = {"summary": MARKUP, "cases": [], "changes": [change]}
        return json.dumps({"root_cause": MARKUP, "diagnosis": "wrong_document", "edits": [edit]})
    return None


def png(colour):
    picture = io.BytesIO()
    Image.new("RGB", (8, 8), colour).save(picture, "PNG")
    return picture.getvalue()


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    with closing(StandIn()) as model:
        model.model.script = mend_with_markup
        repo = appliance_project(tmp_path_factory.mktemp("repo"), model, topics=("kettle", "oven"))
        kettle, _, oven, _ = json.loads((repo / "cases.json").read_text())
        kettle |= {"id": CASE, "prompt": f"{kettle['prompt']} {MARKUP}"}
        write(repo, {"cases.json": json.dumps([kettle, oven])})
        ran = Cli()("run", "--json", cwd=repo)
    assert ran.row["outcome"] == "converged", ran.err
    for attempt in attempts.all(ran.row["id"]):  # assertions draw nothing
        shot = blobs.put(png("green" if attempt.passed else "red"))
        attempts.replace(ran.row["id"], attempt.but(screenshot=shot, console=(MARKUP,)))
    return ran.row["id"]


@pytest.fixture(scope="module")
def client():
    return TestClient(create_app(), base_url="http://127.0.0.1")


@pytest.fixture
async def tab():
    """A page of real Chromium, which fails the test if it has a complaint, as of the CSP."""
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=find_browser())
        page, complaints = await browser.new_page(), []
        page.on("console", lambda m: "status of 400" in m.text or complaints.append(m.text))
        page.on("pageerror", lambda error: complaints.append(error))
        page.set_default_timeout(120_000)
        expect.set_options(timeout=120_000)
        yield page
        assert complaints == []


def test_every_link_of_a_campaign_leads_to_a_page_that_shows_markup_as_text(client, job):
    waiting, pages = [f"/jobs/{job}"], {}
    while waiting:
        if (url := waiting.pop()) not in pages:
            response = pages[url] = client.get(url)
            assert response.status_code == 200, url
            assert "<mark" not in response.text and "<script>" not in response.text, url
            links = map(html.unescape, re.findall(r'(?:href|src)="(/[^"]*)"', response.text))
            waiting += [link for link in links if job in link or "screenshots" in link]

    parts = {url.partition("?")[0].rpartition("/")[2] for url in pages}
    assert parts >= {"case", "attempt", "edit", "cluster", "document", "report"}
    assert job in client.get("/").text


def test_the_story_has_the_grid_the_cost_of_each_round_and_before_and_after(job):
    story = Story(jobs.get(job))

    assert {column.label: column.standings.get(CASE) for column in story.columns} == {
        "1": "fail",
        "2": "pass",
        "3": "pass",
        "Base": "fail",
        "New": "pass",
    }
    assert (story.every_case, story.pass_rates) == ([CASE, "oven-0"], (0.5, 1))
    assert list(story.costs) == ["1", "2", "3", "End"]
    assert sum(cost.usd for cost in story.costs.values()) == pytest.approx(story.job.cost_usd)
    told = story.of_cases([CASE])[CASE]
    assert "launch kettle" in story.program(told.before)
    assert "start kettle" in story.program(told.after)


def test_the_grid_is_filtered_and_searched(client, job):
    assert "oven-0" in client.get(f"/campaigns/{job}", params={"find": "OVEN"}).text
    assert "oven-0" not in client.get(f"/campaigns/{job}", params={"show": "troubled"}).text


def test_what_was_reclaimed_is_said_to_be(client, job, monkeypatch):
    monkeypatch.setattr(blobs, "get_all", lambda ids: {})
    attempt = attempts.all(job)[0].id

    for part, query in (("case", {"case": CASE}), ("attempt", {"attempt": attempt})):
        assert "reclaimed" in client.get(f"/campaigns/{job}/{part}", params=query).text


def test_what_does_not_exist_is_not_found(client, job):
    parts = ("case?case=x", "edit?edit=x", "cluster?cluster=x", "document?revision=x&path=y")
    urls = [*(f"/campaigns/{job}/{part}" for part in parts), "/campaigns/x", "/jobs/x"]

    for url in [*urls, f"/screenshots/{attempts.all(job)[0].answer}"]:
        assert client.get(url).status_code == 404, url


@pytest.mark.slow
@pytest.mark.parametrize("command", [["eval"], ["run", "--dry-run"]])
def test_evaluations_and_dry_runs_have_the_grid_too(client, cli, model, tmp_path, command):
    repo = appliance_project(tmp_path, model, each=1)
    cli(*command, cwd=repo)
    job = jobs.newest_first()[0]

    assert Story(job).troubled == ["kettle-0"]
    for url in (f"/jobs/{job.id}", f"/campaigns/{job.id}/report"):
        assert "start kettle" in client.get(url).text


@pytest.mark.slow
def test_a_comparison_with_a_base_shows_both_sides(client, cli, model, tmp_path):
    repo = appliance_project(tmp_path, model, wrong=(), each=1, top_documents=1)
    write(repo, {"skill/references/kettle.md": document("kettle", "launch")})
    job = jobs.get(cli("eval", "--base", "main", "--json", cwd=repo).row["job"])

    sides = {column.label: column.standings["kettle-0"] for column in Story(job).columns}
    assert sides == {"Base": "pass", "New": "fail"}
    for url in (f"/jobs/{job.id}", f"/campaigns/{job.id}/report"):
        assert "start kettle" in client.get(url).text


def test_a_kind_of_job_with_no_page_has_the_general_one(client):
    status = Status(id=jobs.new_id("other"), budget=Amount(), state="paused", reason=MARKUP)
    jobs.create("other", "a subject", status)

    page = client.get(f"/jobs/{status.id}").text

    assert "Resume" in page and "intruder" in page and "<mark" not in page


async def test_the_report_is_one_file_that_asks_for_nothing(cli, job, tab, tmp_path):
    file, asked = cli("report", job, "--json", cwd=tmp_path).row["file"], []
    tab.on("request", lambda request: asked.append(request.url))

    await tab.goto(f"file://{file}")
    await tab.locator("#cases").get_by_role("link", name=CASE).click()

    failure = tab.locator(":target")
    await expect(failure).to_contain_text(MARKUP)
    await expect(failure).to_contain_text("references/kettle.md")
    widths = "pictures => pictures.map(picture => picture.naturalWidth)"
    assert await failure.locator("img").evaluate_all(widths) == [8, 8]
    await expect(tab.locator(".diff .removed")).to_have_text("-launch kettle")
    assert await tab.locator("#intruder").count() == 0
    assert [url for url in asked if not url.startswith("data:")] == [f"file://{file}"]


@pytest.mark.slow
async def test_a_campaign_is_steered_from_its_page_which_renews_itself(cli, model, tab, tmp_path):
    repo = appliance_project(tmp_path, model, each=1, concurrency=1, approval=True)
    valve = Valve(model, lambda _: len(model.requests) == 6)
    job, server = detach(cli, repo), cli.start("serve", "--port", 0, "--json")

    async def order(name, button, **fields):
        await tab.locator("summary", has_text=name).click()
        for field, value in fields.items():
            await tab.locator(f".popup[open] [name={field}]").fill(value)
        await tab.get_by_role("button", name=button).click()

    try:
        valve.wait()
        await tab.goto(f"{json.loads(server.stdout.readline())['url']}/jobs/{job}")
        await expect(tab.locator(".tiles")).to_contain_text("Left, at best")
        assert cli("status", job, "--json").row["usd_left"] > 0
        await tab.get_by_role("button", name="Pause").click()
        await expect(tab.locator("h1")).to_contain_text("paused")
        valve.open()
        await order("Budget", "Raise the budget", usd="0.5")
        await expect(tab.locator(".notice")).to_contain_text("a budget can only rise")
        await tab.get_by_role("link", name="Back").click()
        await order("Budget", "Raise the budget", usd="99")
        await order("Escalate", "Go to PID mode", note=MARKUP)
        await order("Set aside", "Set the case aside", case="freezer-0")
        await tab.get_by_role("button", name="Resume").click()
        await tab.get_by_role("button", name="Approve").click()
        await expect(tab.locator("h1")).to_contain_text("improved")
        assert await tab.locator("#intruder").count() == 0
    finally:
        server.terminate()
        finish(server)

    orders = log(job, "order")
    assert [event.text.partition(" (")[0] for event in orders] == [
        *("pause", "budget", "escalate", "set aside", "resume", "approve")
    ]
    assert all(event.by.endswith("(dashboard)") for event in orders)
    report = cli("report", job, "--json", cwd=tmp_path).row["file"]
    await tab.goto(f"file://{report}")
    await expect(tab.locator("#operators")).to_contain_text("budget (usd: 99.0)")
