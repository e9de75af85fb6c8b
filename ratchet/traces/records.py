"""An operation is one request to an agent. Its steps are the model and tool calls that it took."""

from typing import Any, Literal

from ratchet.record import Record

OWNER = "traces"
"""Owns the shelved records that belong to no job."""

PROMPT_START = 300

Protocol = Literal["anthropic", "openai"]
OperationStatus = Literal["success", "error", "incomplete"]


class Tokens(Record):
    input: int = 0
    """All input, whether cached or not."""
    output: int = 0
    cached: int = 0
    """The part of the input that was read from the cache."""

    @property
    def total(self) -> int:
        return self.input + self.output


class Failure(Record):
    """An error, by the five fields that rules look at."""

    message: str
    provider: str | None = None
    error_type: str | None = None
    status_code: int | None = None
    tool_name: str | None = None


class Step(Record):
    id: str
    type: Literal["call_llm", "call_tool"]
    started_at: float
    duration_ms: float
    error: Failure | None = None

    provider: str | None = None
    model: str | None = None
    tokens: Tokens = Tokens()
    llm_response: str | None = None
    protocol: Protocol | None = None
    """Set if `request` is a Messages or a chat completions request."""
    request: dict[str, Any] | None = None
    """The body that was sent to the provider, if the trace has it."""
    response: dict[str, Any] | None = None
    messages: Any = None
    """The conversation in the tracer's own form, if the trace lacks the request."""

    tool_name: str | None = None
    tool_call_id: str | None = None
    tool_input: Any = None
    tool_output: Any = None
    rebuilt: bool = False
    """The tool had no span, so its output is what the agent passed on to the model."""

    @property
    def tool_success(self) -> bool:
        return self.error is None


class Operation(Record):
    id: str
    started_at: float
    duration_ms: float
    status: OperationStatus
    prompt: str = ""
    """The start of the user's request. `Trace.prompt` has all of it."""
    agent: str | None = None
    session: str | None = None
    user: str | None = None
    provider: str | None = None
    model: str | None = None
    tokens: Tokens = Tokens()
    llm_steps: int = 0
    tools: tuple[str, ...] = ()
    """The name of each tool step, in order."""
    tool_errors: int = 0
    error: Failure | None = None
    """What ended it: a step's error, or an exception in the agent's own code."""

    @property
    def tool_steps(self) -> int:
        return len(self.tools)


class Trace(Record):
    operation: Operation
    prompt: str
    steps: tuple[Step, ...]
