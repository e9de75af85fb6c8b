import pytest

from ratchet.cases.files import read_cases
from ratchet.traces import bridge, targets
from ratchet.traces.behaviours.health import score
from ratchet.traces.ingest.batch import tidy
from ratchet.traces.patterns import catalogue, counts, editing
from ratchet.traces.patterns.matcher import Matcher
from ratchet.traces.records import Failure, Operation, Tokens
from ratchet.traces.settings import TraceSettings
from tests.support.spans import NOW, failed, step, store


def test_the_starter_pack():
    matcher = Matcher(catalogue.starter_pack())
    expected = {
        "Your input exceeds the context window of this model": "context-overflow",
        "500 thinking is enabled but reasoning_content is missing": "reasoning-not-sent-back",
        "max_tokens is too large: 8192.": "max-tokens-out-of-range",
        "max_tokens: Input should be greater than or equal to 1": "max-tokens-out-of-range",
        "429 You exceeded your current quota": "out-of-credit",
        "429 You exceeded your current quota. Quota exceeded for metric: requests, limit: 15."
        " Please retry in 21s.": "quota-per-minute",
        "These models don't support temperature=0.2.": "unsupported-parameter",
        "429 Resource has been exhausted (e.g. check quota).": "rate-limit",
        "Request failed with status code 503": "http-503",
        "400 something new": None,
        "messages[500] is odd": None,
        "no such table: orders": None,
    }
    found = {text: matcher.match(tidy(Failure(message=text))) for text in expected}
    assert {text: pattern and pattern.id for text, pattern in found.items()} == expected


@pytest.mark.usefixtures("empty_store")
def test_the_starter_pack_leaves_the_errors_of_tools_alone():
    for id, message in [("a", "HTTP 500: bad SQL"), ("b", "unknown parameter: colour")]:
        store(step(id, "call_tool", tool_name="sql", error=message))
    assert counts.by_pattern() == {"": 2}
    editing.write("http-500", {"tool_name": "sql"})
    assert counts.by_pattern() == {"": 1, "http-500": 1}


def test_setting_a_pattern_twice_by_one_name_changes_it(own_cli):
    for category in ("harness_bug", "ignore"):
        rule = ("--category", category, "--message-regex", "no such table")
        saved = own_cli("patterns", "set", "No_Table", *rule, "--json").row
        assert (saved["id"], saved["category"]) == ("no-table", category)


@pytest.mark.usefixtures("empty_store")
def test_editing_a_rule_reclassifies_and_an_ignored_pattern_is_no_target():
    store(failed("a", "stale cursor 1"), failed("b", "stale index 2"))
    editing.write(None, {"name": "stale", "category": "harness_bug", "message_regex": "stale"})
    assert [(target.id, target.occurrences) for target in targets.every()] == [("stale", 2)]
    editing.write("stale", {"message_regex": "stale cursor", "category": "ignore"})
    store(failed("c", "stale cursor 3"))
    assert counts.by_pattern() == {"stale": 2, "": 1}
    assert targets.every() == []


@pytest.mark.usefixtures("empty_store")
def test_only_an_error_after_the_merge_reopens():
    store(failed("a", "prompt is too long"))
    targets.record(targets.Fix(id="context-overflow", status="merged", merged_at=NOW + 5))
    store(failed("late", "prompt is too long", at=1))
    assert targets.get("context-overflow").fix.status == "merged"
    store(failed("again", "prompt is too long", at=9))
    target = targets.get("context-overflow")
    assert (target.fix.status, target.fix.reopened) == ("unfixed", True)
    assert [sample.id for sample in targets.samples(target)] == ["again", "late", "a"]


@pytest.mark.usefixtures("empty_store")
def test_failures_become_cases_once_and_outages_never(tmp_path):
    for id, prompt, error in [("a", "Pie", "x"), ("b", "pie", "x"), ("c", "Bar", "529 Overloaded")]:
        store(step(id, "operation", prompt=prompt, error=error))
    path = tmp_path / "cases.jsonl"
    assert [len(bridge.append_cases(path, None, 9, "Is it right?").added) for _ in "12"] == [1, 0]
    assert [(case.prompt, len(case.assertions)) for case in read_cases([path])] == [("Pie", 1)]


@pytest.mark.parametrize(
    ("tools", "tokens", "failures", "expected"),
    [
        (["sql"], 50_000, 1, (0.8, True)),
        (["sql"], 50_001, 1, (0.6, False)),
        (["webFetch"], 50_001, 1, (1, True)),
        (["webFetch"], 1, 2, (0.8, False)),
    ],
)
def test_health(tools, tokens, failures, expected):
    one = Operation(
        id="a", started_at=0, duration_ms=20_000, status="success", tokens=Tokens(input=tokens)
    )
    group = [one.but(status="error")] * failures + [one] * (5 - failures)
    health = score(group, tools, TraceSettings())
    assert (health.score, health.healthy) == expected
