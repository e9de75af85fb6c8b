"""What goes into the sandbox, and what comes out. Only the standard library is imported."""

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Self

from ratchet.models.provider.limits import Json, Limits, Rule, blocks_of, of_type, text_of

_OPENING = 2000
_MOST = 0.8


def words(text: str) -> set[str]:
    """Each Han or kana character counts as a word."""
    return set(re.findall(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+", text.lower()))


@lru_cache(maxsize=256)  # each request is compared with every recorded call, and most are alike
def holds(text: str, original: str) -> bool:
    """Whether the original's opening is in the text. Its end may be cut, and numbers may differ."""
    wanted = {word for word in words(original[:_OPENING]) if not word.isdecimal()}
    return len(wanted & words(text)) >= _MOST * len(wanted)


@dataclass(frozen=True)
class Gist:
    """What tells one request from another, whatever a patch does to its form."""

    system: str
    question: str
    """The last user turn."""
    answers: list[str]
    """The tool calls whose results it brings."""
    offers_tools: bool

    @classmethod
    def of(cls, request: Json) -> Self:
        results = of_type(newest(request), "tool_result")
        return cls(
            text_of(request.get("system")),
            (user_turns(request) or [""])[-1],
            sorted(str(result["tool_use_id"]) for result in results),
            bool(request.get("tools")),
        )


def user_turns(request: Json) -> list[str]:
    """What the user said. A harness's notes beside tool results are not the user's."""
    said = (m["content"] for m in request["messages"] if m["role"] == "user")
    return [text_of(content) for content in said if not of_type(content, "tool_result")]


def newest(request: Json) -> list[Json]:
    """The blocks after the model's last turn."""
    blocks: list[Json] = []
    for message in request["messages"]:
        blocks = blocks + blocks_of(message["content"]) if message["role"] == "user" else []
    return blocks


@dataclass(frozen=True)
class ModelCall:
    gist: Gist
    reply: Json | None = None
    """Its `content` and `stop_reason`."""
    refused: Rule | None = None
    status: int | None = None
    """Of a fault that no request is to blame for, such as 429."""
    error: str = ""


@dataclass(frozen=True)
class ToolUse:
    name: str
    arguments: Any
    result: str | None = None
    error: str | None = None


@dataclass(frozen=True)
class Tape:
    """One operation, ready to be played."""

    operation: str
    input: str
    calls: list[ModelCall]
    tools: list[ToolUse] = field(default_factory=list)
    history: list[Json] = field(default_factory=list)
    error: str | None = None
    """What the operation failed with."""
    limits: Limits = field(default_factory=Limits)
    waived: list[Rule] = field(default_factory=list)
    """Rules that the recorded provider was seen not to have."""

    @classmethod
    def parse(cls, data: Json) -> Self:
        calls = [ModelCall(**call | {"gist": Gist(**call["gist"])}) for call in data["calls"]]
        tools = [ToolUse(**tool) for tool in data["tools"]]
        return replace(cls(**data), calls=calls, tools=tools, limits=Limits(**data["limits"]))


@dataclass(frozen=True)
class Exchange:
    """One request to the model."""

    aside: bool
    """It is no part of the recorded conversation, as a request for a summary is not."""
    lost: str | None = None
    """What it should hold, and does not."""
    refused: Rule | None = None
    error: str | None = None
    synthetic: bool = False
    final: bool = False
    """Its reply calls no tool."""


@dataclass
class Played:
    exchanges: list[Exchange] = field(default_factory=list)
    unplayed: list[int] = field(default_factory=list)
    """The recorded calls that no valid request asked for."""
    tool_calls: int = 0
    synthetic_tools: int = 0
    unheard: list[str] = field(default_factory=list)
    """The tools of whose results nothing reached the model."""
    status: int | None = None
    """None if the agent ran out of time."""
    output: str = ""
