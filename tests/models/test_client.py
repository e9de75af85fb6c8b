import asyncio
import json
import socket
import threading
from dataclasses import replace

import pytest

from ratchet.errors import (
    BadInputError,
    HeldError,
    NeedsOperatorError,
    TransientError,
    UnanswerableError,
)
from ratchet.models import prices
from ratchet.models.endpoint import CutOffError, ThrottledError
from ratchet.models.messages import Message, Request
from ratchet.models.provider.http import Response, error_response, event_stream
from ratchet.store import jobs, ledger

HELLO = Request(system="Be brief.", messages=(Message.user("Hello"),))


@pytest.fixture(params=["model", "gateway"])
def server(request):
    """A provider of each protocol."""
    return request.getfixturevalue(request.param)


def most(caller):
    return prices.cost(caller.role, prices.most_usage(caller.role, HELLO))


def broken_stream(*last):
    usage = {"input_tokens": 5, "output_tokens": 1}
    message = {"id": "m", "type": "message", "role": "assistant", "content": [], "usage": usage}
    events = [{"type": "message_start", "message": message | {"model": "stand-in"}}, *last]
    return event_stream(f"event: {event['type']}\ndata: {json.dumps(event)}" for event in events)


async def test_a_reply_is_paid_for_once_and_another_step_is_a_fresh_sample(server, player):
    caller = player(server.role())

    first, again = await caller.ask(HELLO), await caller.ask(HELLO)
    assert (first, len(server.requests)) == (again, 1)
    assert jobs.get(caller.job).cost_usd == first.usd > 0

    await replace(caller, step="confirmation").ask(HELLO)
    assert len(server.requests) == 2


async def test_calls_side_by_side_use_up_the_budget_but_never_overrun_it(server, player):
    server.model.script = lambda chat: "word " * 790  # nearly all that a call may write
    role = server.role(max_tokens=1000)
    budget = 5 * most(player(role))
    caller = player(role, usd=budget)

    asked = (replace(caller, step=str(n)).ask(HELLO) for n in range(20))
    outcomes = await asyncio.gather(*asked, return_exceptions=True)

    refused = [outcome for outcome in outcomes if isinstance(outcome, NeedsOperatorError)]
    assert len(server.requests) + len(refused) == 20
    assert budget - most(caller) < jobs.get(caller.job).cost_usd <= budget


@pytest.mark.parametrize("cache_write", [None, 0, 1, 2.5])
async def test_a_call_never_costs_more_than_it_reserved(model, player, cache_write):
    caller = player(model.role(price={"input": 2, "output": 0, "cache_write": cache_write}))

    assert 0 < (await caller.ask(HELLO)).usd <= most(caller)


async def test_a_paused_job_starts_no_call_but_still_gets_its_stored_replies(model, player):
    caller = player(model.role())
    reply = await caller.ask(HELLO)
    jobs.save(jobs.get(caller.job).status.but(version=1, state="paused"))

    assert await caller.ask(HELLO) == reply
    with pytest.raises(HeldError):
        await replace(caller, step="next").ask(HELLO)


async def test_a_lost_call_stays_reserved_and_a_refused_one_does_not(model, player):
    caller = player(model.role(), usd=1.5 * most(player(model.role())))
    model.intercept = lambda chat: error_response(500, "api_error", "oops")
    for _ in range(3):
        with pytest.raises(TransientError):
            await caller.ask(HELLO)

    model.intercept = lambda chat: broken_stream()
    with pytest.raises(CutOffError):
        await caller.ask(HELLO)
    with pytest.raises(NeedsOperatorError, match="budget"):
        await caller.ask(HELLO)


async def test_a_server_that_cannot_be_reached_costs_nothing(server, player):
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        role = server.role(base_url=f"http://127.0.0.1:{unlistening.getsockname()[1]}")
        caller = player(role, usd=1.5 * most(player(role)))
        for _ in range(2):
            with pytest.raises(TransientError) as raised:
                await caller.ask(HELLO)
            assert type(raised.value) is TransientError


SPEND_LIMIT = {"type": "rate_limit_error", "message": "limit"}
SPEND_LIMIT["details"] = {"error_code": "enforced_spend_limit_reached"}
OVERLOADED = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}


@pytest.mark.parametrize(
    ("response", "kind"),
    [
        (error_response(400, "invalid_request_error", "prompt is too long"), UnanswerableError),
        (
            error_response(400, "invalid_request_error", "credit balance is too low"),
            NeedsOperatorError,
        ),
        (error_response(402, "billing_error", "pay"), NeedsOperatorError),
        (error_response(403, "permission_error", "no"), NeedsOperatorError),
        (error_response(404, "not_found_error", "model"), NeedsOperatorError),
        (error_response(413, "request_too_large", "big"), UnanswerableError),
        (error_response(429, "rate_limit_error", "slow"), ThrottledError),
        (
            Response(json.dumps({"type": "error", "error": SPEND_LIMIT}).encode(), 429),
            NeedsOperatorError,
        ),
        (error_response(529, "overloaded_error", "busy"), ThrottledError),
        (Response(b"<html>Bad gateway</html>", 502, {"content-type": "text/html"}), TransientError),
        (broken_stream(OVERLOADED), CutOffError),
    ],
)
async def test_each_error_has_its_class_and_the_sdk_does_not_retry(model, player, response, kind):
    model.intercept = lambda chat: response

    with pytest.raises(kind) as raised:
        await player(model.role()).ask(HELLO)

    assert type(raised.value) is kind and len(model.requests) == 1


async def test_a_web_page_at_the_base_url_is_a_mistake_in_the_settings(server, player):
    server.intercept = lambda chat: Response(b"<html></html>", 200, {"content-type": "text/html"})

    with pytest.raises(NeedsOperatorError, match="base_url"):
        await player(server.role()).ask(HELLO)


@pytest.mark.parametrize(("header", "wait"), [("2.5", 2.5), ("86400", 300), ("soon", None)])
async def test_the_providers_wait_is_obeyed_within_reason(server, player, header, wait):
    server.intercept = lambda chat: error_response(429, "rate_limit_error", "", retry_after=header)

    with pytest.raises(ThrottledError) as raised:
        await player(server.role()).ask(HELLO)

    assert raised.value.retry_after == wait


async def test_fewer_calls_fly_at_once_after_a_429(model, player):
    caller, together = player(model.role()), threading.Barrier(8)
    await caller.ask(HELLO)
    model.intercept = lambda chat: (together.wait(60), error_response(429, "rate_limit", ""))[1]
    asked = (replace(caller, step=f"a{n}").ask(HELLO) for n in range(8))
    outcomes = await asyncio.gather(*asked, return_exceptions=True)
    assert all(isinstance(outcome, ThrottledError) for outcome in outcomes)

    released = threading.Event()
    model.requests.clear()
    model.intercept = lambda chat: released.wait(60) and None
    asking = asyncio.gather(*(replace(caller, step=f"b{n}").ask(HELLO) for n in range(8)))
    while len(model.requests) < 4:
        await asyncio.sleep(0.01)
    await asyncio.sleep(0.2)
    held = len(model.requests)
    released.set()

    assert (held, len(await asking)) == (4, 8)


@pytest.mark.parametrize("status", [400, 401, 429, 500])
async def test_a_secret_that_the_provider_echoes_is_in_no_error(server, player, status):
    server.intercept = lambda chat: error_response(status, "error", f"bad key {server.key}!")

    with pytest.raises(Exception, match=r"bad key \[secret\]") as raised:
        await player(server.role()).ask(HELLO)

    assert raised.value.__cause__ is None and raised.value.__suppress_context__


async def test_a_key_that_cannot_be_sent_is_named_and_not_shown(model, player, monkeypatch):
    monkeypatch.setenv("STAND_IN_KEY", "sk-first\nsk-second")

    with pytest.raises(BadInputError, match="STAND_IN_KEY") as raised:
        await player(model.role()).ask(HELLO)

    assert "sk-" not in str(raised.value)


async def test_a_server_gets_no_credential_but_its_own(server, player, monkeypatch):
    foreign = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY", "OPENAI_ORG_ID")
    for name in (*foreign, "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "meant-for-another")
    for name in ("ANTHROPIC_CUSTOM_HEADERS", "OPENAI_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, "X-Token: meant-for-another\nAuthorization: meant-for-another")
    sent, reply = [], server.reply
    server.reply = lambda path, headers, body: sent.append(headers) or reply(path, headers, body)

    await player(server.role()).ask(HELLO)

    assert "meant-for-another" not in str(sent)


async def test_a_server_on_this_machine_is_not_reached_through_a_proxy(server, player, monkeypatch):
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{unlistening.getsockname()[1]}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)

        assert (await player(server.role()).ask(HELLO)).stop == "finished"


@pytest.mark.parametrize(
    ("written", "text", "stop"),
    [
        ("<think>hm\n```js\nx\n```</think>\n\nYes.", "Yes.", "finished"),
        ("<think>hm, perhaps\n```js\nx\n```", None, "cut_off"),
        ("Write <think> before you start.", "Write <think> before you start.", "finished"),
    ],
)
async def test_reasoning_in_tags_is_never_the_answer(server, player, written, text, stop):
    server.model.script = lambda chat: written

    reply = await player(server.role()).ask(HELLO)

    assert reply.stop == stop and text in (None, reply.text)


async def test_a_shared_prefix_is_written_to_the_cache_once_and_then_read(model, player):
    caller = player(model.role())
    asked = (Request(system="A skill. " * 2000, messages=(Message.user(str(n)),)) for n in range(8))

    used = [reply.usage for reply in await asyncio.gather(*map(caller.ask, asked))]

    assert sorted(usage.cache_read_tokens > 4000 for usage in used) == [False] + [True] * 7
    assert sum(usage.cache_write_tokens > 0 for usage in used) == 1


async def test_an_unknown_price_is_unknown_and_not_zero(model, player):
    caller = player(model.role(price=None))

    assert (await caller.ask(HELLO)).usd is None
    assert jobs.get(caller.job).cost_usd is None and ledger.spending(caller.job)[0].calls == 1
