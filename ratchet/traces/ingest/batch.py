"""Spans on their way into the store: redacted, within the limits, and serialised."""

from dataclasses import dataclass, field

from pydantic_core import to_json

from ratchet.fingerprint import status_code_in
from ratchet.text import clip
from ratchet.traces.ingest.calls import Fields, with_tool_results
from ratchet.traces.ingest.redaction import redact
from ratchet.traces.ingest.span import MAX_SPAN_MB, Span
from ratchet.traces.records import PROMPT_START, Failure

_MAX_MESSAGE = 4000


@dataclass
class Batch:
    spans: list[tuple[Span, str]] = field(default_factory=list)
    """Each span without its content, and the JSON of that content."""
    rejections: list[str] = field(default_factory=list)

    def add(self, fields: Fields) -> None:
        found = redact(with_tool_results(fields) if fields["kind"] == "llm" else [fields])
        contents = [one.pop("content") for one in found]
        bodies = [to_json(content, inf_nan_mode="null") for content in contents]
        if len(bodies[0]) > MAX_SPAN_MB << 20:
            self.rejections.append(f"span {fields['id']} holds more than {MAX_SPAN_MB} MB")
            return
        for one, content, body in zip(found, contents, bodies, strict=True):
            one["prompt"] = content.get("prompt", "")[:PROMPT_START]
            if error := one.get("error"):
                if one["kind"] == "tool":
                    error["error_type"] = error.get("error_type") or "tool_error"
                    error["tool_name"] = one.get("tool_name")
                elif one["kind"] == "llm":
                    error["provider"] = one.get("provider")
                one["error"] = tidy(Failure.model_validate(error))
            self.spans.append((Span.model_validate(one), body.decode()))


def tidy(failure: Failure) -> Failure:
    """An error as it is stored and matched. Few tracers give the status apart from the message."""
    return failure.but(
        message=clip(failure.message.strip(), _MAX_MESSAGE),
        provider=failure.provider.lower() if failure.provider else None,
        status_code=failure.status_code or status_code_in(failure.message),
    )
