import itertools
import json

import pytest

from ratchet.errors import BadInputError
from ratchet.store import database
from ratchet.store.trace_tables import messages, operations, spans
from ratchet.traces import operations as stored
from ratchet.traces import trends
from ratchet.traces.ingest import files
from ratchet.traces.ingest.redaction import redact
from ratchet.traces.patterns import counts
from tests.support.spans import failed, span, step, store

pytestmark = pytest.mark.usefixtures("empty_store")

CHAT = {"gen_ai__operation__name": "chat", "gen_ai__request__model": "m"}
KEY = "sk-" + "a1B2" * 8


def test_spans_may_come_late_twice_and_in_any_order():
    used = CHAT | {"gen_ai__usage__input_tokens": 7}
    parts = [
        span(1, None, 0, 9, "BadRequestError: 400 prompt is too long"),
        span(2, 1, 1, 4, **used),
        span(3, 2, 2, 3, **used),
        span(4, 1, 5, 6, "400 prompt is too long", **CHAT),
    ]
    for number, order in enumerate(itertools.permutations(parts)):
        for part in (*order, order[0]):
            store(json.loads(json.dumps(part).replace("ab" * 16, f"{number + 1:032x}")))
    found = {(o.status, o.llm_steps, o.tokens.input) for o in stored.newest_first(None)}
    assert found == {("error", 2, 7)}
    assert counts.by_pattern() == {"context-overflow": 24}
    assert +trends.operations_by_status() == {"error": 24}


def test_a_crash_leaves_the_earlier_steps():
    store(step("op", llm_response="Looking."), step("op", "call_tool", 1, tool_name="sql"))
    trace = stored.load("op")
    assert trace.operation.status == "incomplete"
    assert [one.type for one in trace.steps] == ["call_llm", "call_tool"]


def test_no_secret_is_stored():
    request = {"model": "m", "messages": [{"role": "user", "content": f"use\n{KEY}"}]}
    store(failed("op", f"Incorrect API key provided: {KEY}", request=request))
    with database.reading() as connection:
        rows = [connection.execute(t.select()).all() for t in (spans, operations, messages)]
    assert all(rows)
    assert not any(KEY in str(cell) for table in rows for row in table for cell in row)


@pytest.mark.parametrize(
    "value",
    [
        "Authorization: Bearer hunter2hunter2",
        '{"token": "hunter2hunter2"}',
        'Client(token="hunter2hunter2")',
        'export STRIPE_KEY="hunter2hunter2"',
        "NOTION_TOKEN: hunter2hunter2",
        "DB_PASS=hunter2hunter2",
        "Server=db;Pwd=hunter2hunter2;",
        "mysql --password hunter2hunter2",
        {"NOTION_TOKEN": "hunter2"},
        {"Authorization": ["Basic hunter2"]},
        "postgres://app:hunter2@db/shop",
        "GET /v1?key=hunter2hunter2&x=1",
        '{"api_key": "hunter2"}',
        "export DB_PASSWORD=hunter2",
        {"headers": {"x-api-key": "hunter2"}},
    ],
)
def test_secrets_are_redacted(value):
    assert "hunter2" not in str(redact(value))


def test_ordinary_text_is_left_alone():
    value = {"max_tokens": 5, "text": "A task-oriented-dialogue-system. password: required"}
    value |= {"code": 'SORT_KEY = "name"', "result": '{"token": "cat", "max_tokens": 100000}'}
    assert redact(value) == value


def test_a_file_as_windows_saves_it(tmp_path):
    lines = [json.dumps(step("op", at=n, llm_response="cut \ud83d")) for n in range(2)]
    (path := tmp_path / "a.jsonl").write_bytes(("\ufeff" + "\r\n\r\n".join(lines)).encode())
    assert files.import_file(path).operations[0].llm_steps == 2
    assert files.import_file(path).new_spans == 0


def test_a_bad_line_is_named_and_nothing_is_stored(tmp_path):
    (path := tmp_path / "a.jsonl").write_text(json.dumps(step("op")) + '\n{"operation": "op"}')
    with pytest.raises(BadInputError, match=r"a\.jsonl:2: type"):
        files.import_file(path)
    assert stored.newest_first(None) == []


def test_one_call_in_two_traces_of_its_own_is_one_operation():
    sdk, outer = span(1, None, 1, 2, **CHAT), span(2, None, 0.9, 2.1, **CHAT)
    for document, scope in ((sdk, "com.anthropic.sdk"), (outer, "instrumentation.anthropic")):
        scoped = document["resourceSpans"][0]["scopeSpans"][0]
        scoped["scope"] = {"name": scope}
        scoped["spans"][0]["traceId"] = scoped["spans"][0]["spanId"] * 2
    for document in (sdk, outer, outer):
        store(document)
    assert [operation.llm_steps for operation in stored.newest_first(None)] == [1]


@pytest.mark.parametrize("form", ["[\n{0},\n{1}\n]", "[{0},\n{1}]", "\n{0}\n\n{1}", "[{0}, {1}]\n"])
def test_a_list_and_lines_give_the_same(form):
    text = form.format(*(json.dumps(step("op", at=n)) for n in range(2)))
    assert len(files.read_json(text.encode(), "a").spans) == 2
    with pytest.raises(BadInputError, match="UTF-8"):
        files.read_json(text.encode("utf-16"), "a")
