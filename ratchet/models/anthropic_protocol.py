"""Anthropic's Messages protocol, through its SDK."""

import asyncio
from functools import lru_cache
from typing import Any

import anthropic
import httpx2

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

_CACHE = {"cache_control": {"type": "ephemeral"}}
# Writing to the cache costs a quarter more, and pays only if another turn follows. From the fourth
# turn on, one usually does.
_LONG_CONVERSATION = 7
_STOPS: dict[str, Stop] = {
    "end_turn": "finished",
    "stop_sequence": "finished",
    "tool_use": "tool_calls",
    "refusal": "refused",
}
_OUT_OF_CREDIT = (
    anthropic.EnforcedSpendLimitReachedError,
    anthropic.ContractSpendLimitReachedError,
    anthropic.LinkedOrganizationSpendLimitReachedError,
)


async def send(endpoint: Endpoint, role: Role, request: Request) -> Reply:
    client = _client(endpoint, asyncio.get_running_loop())
    stopped = False
    try:
        async with client.messages.stream(
            **parameters(role, request), extra_body=role.extra_body
        ) as stream:
            require_stream(role, stream.response)
            async for event in stream:
                stopped = event.type == "message_stop"
            if not stopped:
                raise CutOffError(f"The reply of {role.model} broke off.")
            return _reply(await stream.get_final_message())
    except anthropic.APIStatusError as error:
        message = endpoint.hide_secrets(error.message)
        broke = isinstance(error, _OUT_OF_CREDIT) or "credit balance is too low" in message
        wait = error.response.headers.get("retry-after")
        raise classify(role, error.status_code, message, wait, broke) from None
    except (anthropic.APIConnectionError, httpx2.TransportError) as error:
        raise connection_error(endpoint, role, error) from None


def parameters(role: Role, request: Request) -> dict[str, Any]:
    sent: dict[str, Any] = {
        "model": role.model,
        "max_tokens": role.max_tokens,
        "system": [{"type": "text", "text": request.system, **_CACHE}],
        "messages": [
            {"role": message.role, "content": [_block(block) for block in message.blocks]}
            for message in request.messages
        ],
    }
    if len(request.messages) >= _LONG_CONVERSATION and request.tools and request.tools_allowed:
        sent["messages"][-1]["content"][-1] |= _CACHE
    if request.tools:
        sent["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in request.tools
        ]
        if not request.tools_allowed:
            sent["tool_choice"] = {"type": "none"}
    output: dict[str, Any] = {"effort": role.effort} if role.effort else {}
    if request.answer_schema:
        schema = anthropic.transform_schema(request.answer_schema)
        output["format"] = {"type": "json_schema", "schema": schema}
    return sent | ({"output_config": output} if output else {})


@lru_cache(maxsize=16)
def _client(endpoint: Endpoint, _: asyncio.AbstractEventLoop) -> anthropic.AsyncAnthropic:
    # Temporal retries, so the SDK must not.
    client = anthropic.AsyncAnthropic(
        api_key=endpoint.key,
        base_url=endpoint.base_url,
        default_headers=dict(endpoint.headers),
        max_retries=0,
        http_client=anthropic.DefaultAsyncHttpxClient(trust_env=not endpoint.is_local),
    )
    if endpoint.base_url:  # the SDK added ANTHROPIC_CUSTOM_HEADERS, which are for another server
        client._custom_headers = dict(endpoint.headers)
    return client


def _block(block: Block) -> dict[str, Any]:
    match block:
        case Text():
            return {"type": "text", "text": block.text, **(_CACHE if block.cache else {})}
        case Image():
            source = {"type": "base64", "media_type": "image/png", "data": block.png_base64}
            return {"type": "image", "source": source}
        case ToolCall():
            return {
                "type": "tool_use",
                "id": block.id,
                "name": block.name,
                "input": block.arguments,
            }
        case ToolResult():
            result = {"content": block.text, "is_error": block.is_error}
            return {"type": "tool_result", "tool_use_id": block.call, **result}
        case Thinking():
            return block.raw


def _reply(message: anthropic.types.Message) -> Reply:
    blocks: list[Block] = []
    for block in message.content:
        if block.type == "text" and block.text.strip():
            blocks.append(Text(text=block.text))
        elif block.type == "tool_use":
            blocks.append(ToolCall(id=block.id, name=block.name, arguments=block.input))
        elif block.type in ("thinking", "redacted_thinking"):
            blocks.append(Thinking(raw=block.model_dump(exclude_none=True)))
    usage = Usage(
        input_tokens=message.usage.input_tokens,
        output_tokens=message.usage.output_tokens,
        cache_read_tokens=message.usage.cache_read_input_tokens or 0,
        cache_write_tokens=message.usage.cache_creation_input_tokens or 0,
    )
    stop = _STOPS.get(message.stop_reason or "", "cut_off")
    return Reply(blocks=tuple(blocks), stop=stop, usage=usage)
