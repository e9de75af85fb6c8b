"""OpenAI's chat completions protocol, through its SDK, in the form that every gateway accepts.

Gateways refuse much that OpenAI takes: a `developer` role, text as a list of parts, a JSON schema
as the response format, `tool_choice = "none"`, and tool calls sent back without their reasoning.
"""

import asyncio
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import httpx2
import openai

from ratchet.errors import RatchetError
from ratchet.models import prices
from ratchet.models.endpoint import (
    CutOffError,
    Endpoint,
    classify,
    connection_error,
    require_stream,
)
from ratchet.models.messages import (
    Block,
    Image,
    Message,
    Reply,
    Request,
    Stop,
    Text,
    Thinking,
    ToolCall,
    ToolResult,
    Usage,
)
from ratchet.models.role import Role

Json = dict[str, Any]

_REASONING_FIELDS = ("reasoning_content", "reasoning")
_OPENAIS_OWN = re.compile(r"(gpt-(?!oss)|o\d)")
_STOPS: dict[str, Stop] = {
    "stop": "finished",
    "tool_calls": "tool_calls",
    "length": "cut_off",
    "model_context_window_exceeded": "cut_off",
    "content_filter": "refused",
    "sensitive": "refused",
}
# Kimi's, GLM's and Qwen's. Qwen also says `insufficient_quota`, as OpenAI does, but for a rate.
_OUT_OF_CREDIT = {"exceeded_current_quota_error", "1113", "Arrearage"}


async def send(endpoint: Endpoint, role: Role, request: Request) -> Reply:
    client, heard = _client(endpoint, asyncio.get_running_loop()), _Stream()
    try:
        stream: Any = await client.chat.completions.create(
            **parameters(role, request), extra_body=role.extra_body
        )
        async with stream:
            require_stream(role, stream.response)
            async for chunk in stream:
                heard.add(chunk.to_dict(warnings=False))
    except (openai.APIConnectionError, httpx2.TransportError) as error:
        raise connection_error(endpoint, role, error) from None
    except openai.APIError as error:
        raise _classified(endpoint, role, error) from None
    except json.JSONDecodeError:
        raise CutOffError(f"The reply of {role.model} was garbled.") from None
    if heard.finish not in _STOPS:
        raise CutOffError(f"The reply of {role.model} broke off ({heard.finish or 'no end'}).")
    return heard.reply(role, request)


def parameters(role: Role, request: Request) -> Json:
    limit = "max_completion_tokens" if _OPENAIS_OWN.match(role.model) else "max_tokens"
    turns = [sent for message in request.messages for sent in _messages(message)]
    sent: Json = {
        "model": role.model,
        "messages": [{"role": "system", "content": request.system}, *turns],
        limit: role.max_tokens,
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    if request.tools and request.tools_allowed:
        sent["tools"] = [{"type": "function", "function": t.model_dump()} for t in request.tools]
    elif request.answer_schema and role.enforce_schema:
        schema = {"name": "answer", "schema": request.answer_schema}
        sent["response_format"] = {"type": "json_schema", "json_schema": schema}
    return sent | ({"reasoning_effort": role.effort} if role.effort else {})


@lru_cache(maxsize=16)
def _client(endpoint: Endpoint, _: asyncio.AbstractEventLoop) -> openai.AsyncOpenAI:
    # Temporal retries, so the SDK must not.
    client = openai.AsyncOpenAI(
        api_key=endpoint.key,
        base_url=endpoint.base_url,
        default_headers=dict(endpoint.headers),
        max_retries=0,
        http_client=openai.DefaultAsyncHttpxClient(trust_env=not endpoint.is_local),
    )
    if endpoint.base_url:  # the SDK took these from variables that are meant for OpenAI
        client.organization = client.project = None
        client._custom_headers = dict(endpoint.headers)
    return client


def _classified(endpoint: Endpoint, role: Role, error: openai.APIError) -> RatchetError:
    codes = {str(error.code), str(error.type)}
    broke = bool(codes & _OUT_OF_CREDIT) or (
        "insufficient_quota" in codes and "qwen" not in role.model.lower()
    )
    status, wait = 200, None  # an error in the middle of a stream
    if isinstance(error, openai.APIStatusError):
        status, wait = error.status_code, error.response.headers.get("retry-after")
    return classify(role, status, endpoint.hide_secrets(error.message), wait, broke)


def _messages(message: Message) -> Iterator[Json]:
    parts: list[Json] = []
    sent: Json = {"role": message.role}
    for block in message.blocks:
        match block:
            case ToolResult():
                text = f"Error: {block.text}" if block.is_error else block.text
                yield {"role": "tool", "tool_call_id": block.call, "content": text}
            case Text():
                parts.append({"type": "text", "text": block.text})
            case Image():
                url = f"data:image/png;base64,{block.png_base64}"
                parts.append({"type": "image_url", "image_url": {"url": url}})
            case ToolCall():
                arguments = json.dumps(block.arguments, ensure_ascii=False)
                call = {"id": block.id, "function": {"name": block.name, "arguments": arguments}}
                sent.setdefault("tool_calls", []).append(call | {"type": "function"})
            case Thinking():
                sent |= block.raw
    if any(part["type"] == "image_url" for part in parts):
        yield sent | {"content": parts}
    elif parts or message.role == "assistant":
        yield sent | {"content": "\n\n".join(part["text"] for part in parts)}


class _Stream:
    """A reply, put together from its chunks."""

    def __init__(self) -> None:
        self.finish: str | None = None
        self._texts: dict[str, str] = {}
        self._calls: dict[object, dict[str, str]] = defaultdict(lambda: defaultdict(str))
        self._usage: Json = {}

    def add(self, chunk: Json) -> None:
        choice = (chunk.get("choices") or [{}])[0]
        self._usage = chunk.get("usage") or choice.get("usage") or self._usage  # Kimi's place
        self.finish = choice.get("finish_reason") or self.finish
        delta = choice.get("delta") or {}
        for field in ("content", "refusal", *_REASONING_FIELDS):
            if isinstance(delta.get(field), str):
                self._texts[field] = self._texts.get(field, "") + delta[field]
        for part in delta.get("tool_calls") or []:
            call = self._calls[part.get("index", part.get("id"))]
            function = part.get("function") or {}
            call["id"] = call["id"] or part.get("id") or ""
            call["name"] = call["name"] or function.get("name") or ""
            call["arguments"] += function.get("arguments") or ""

    def reply(self, role: Role, request: Request) -> Reply:
        thought = {name: self._texts[name] for name in _REASONING_FIELDS if name in self._texts}
        blocks: list[Block] = [Thinking(raw=thought)] if thought else []
        if (text := self._texts.get("content", "")).strip():
            blocks.append(Text(text=text))
        for number, call in enumerate(self._calls.values()):
            id = call["id"] or f"call_{len(request.messages)}_{number}"
            blocks.append(ToolCall(id=id, name=call["name"], arguments=_parsed(call["arguments"])))
        stop = "refused" if self._texts.get("refusal") else _STOPS[self.finish or ""]
        return Reply(blocks=tuple(blocks), stop=stop, usage=self._counted(role, request))

    def _counted(self, role: Role, request: Request) -> Usage:
        usage = self._usage
        if not usage.get("prompt_tokens"):  # the budget must hold, so assume a token for each byte
            written = len(json.dumps([self._texts, list(self._calls.values())]))
            sent = prices.most_usage(role, request).all_input
            return Usage(input_tokens=sent, output_tokens=min(written, role.max_tokens))
        cached = (
            (usage.get("prompt_tokens_details") or {}).get("cached_tokens")
            or usage.get("prompt_cache_hit_tokens")  # DeepSeek
            or usage.get("cached_tokens")  # Kimi
            or 0
        )
        return Usage(
            input_tokens=max(0, usage["prompt_tokens"] - cached),
            cache_read_tokens=cached,
            output_tokens=usage.get("completion_tokens") or 0,
        )


def _parsed(arguments: str) -> Json:
    """Broken JSON becomes no arguments, and the tool then tells the model what it lacks."""
    try:
        parsed = json.loads(arguments)
    except ValueError:
        return {}
    return parsed if isinstance(parsed, dict) else {}
