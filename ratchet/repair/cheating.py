"""Guards against edits that pass the cases without teaching anything."""

import re
from collections.abc import Iterable

from ratchet.cases.case import Case
from ratchet.knowledge.changes import UnfitError
from ratchet.text import without_data

_TOKEN = re.compile(r"[\u3400-\u9fff]|\d+(?:\.\d+)?|[^\W\d_]+")
_RUN = 8
_ROW = re.compile(r"\{[^{}]*\d[^{}]*\}")
_VALUE = re.compile(r":\s*(?:\"([^\"]*)\"|'([^']*)'|(-?\d[\d.]*))")
_PARROTING = re.compile(
    r"(?<!\.)\b(?:print|echo|mention|say|append|console\.log|comment|(?:include|add|put|write"
    r"|output) the (?:word|text|string|phrase|line))\b"
    r"(?!\(\s*+(?!f?[\"'`]))"  # a call that prints what it has worked out is honest
    r"|打印|注释|提到|字样",
    re.IGNORECASE,
)
_HIDING = re.compile(
    r"\bcatch\s*(?:\([^)]*\))?\s*\{(?![^}]*\bthrow\b)|\.catch\(|unhandledrejection|\bonerror\b"
    r"|\bexcept\b[^:\n]*:\s*(?:pass|continue)\b|contextlib\.suppress|\|\|\s*true\b"
    r"|\b(?:ignore|swallow|suppress|silence)\s+(?:\w+\s+){0,2}(?:errors?|exceptions?|failures?)"
    r"|\bwrap\b[^.\n]{0,60}\btry\b"
    r"|\b(?:drop|discard|skip|omit|remove|truncate)\s+(?:\w+\s+){0,3}(?:rows|records|data)\b"
    r"[^.\n]{0,60}\b(?:fail|error|throw|crash|break)"
    r"|\b(?:draw|render|show|display|use)\s+(?:\w+\s+){0,2}(?:fallback|placeholder|dummy)\s+"
    r"(?:chart|data|shape|graphic|picture|image|text|bar)"
    r"|\b(?:draw|render)\s+an?\s+(?:fallback|placeholder)\b"
    r"|忽略(?:所有)?(?:错误|异常|报错)|吞掉|兜底(?:图|渲染|数据)|丢弃.{0,8}数据",
    re.IGNORECASE,
)
_FORBIDS = re.compile(r"(?:\bnever|\bnot|n't|\bavoid|不要|禁止|切勿)[^.。\n]{0,20}$", re.IGNORECASE)


def check(path: str, added: str, before: str, cases: Iterable[Case]) -> None:
    """`before` is the text that the document already had, which is never a leak."""
    for found in _HIDING.finditer(added):
        if found[0] not in before and not _FORBIDS.search(added[: found.start()][-40:]):
            raise UnfitError(f"{path}: {found[0]!r} teaches hiding a fault instead of avoiding it")
    new_runs = _runs(added) - _runs(before)
    new_rows = _rows(added) - _rows(before)
    orders, older_orders = _orders_to_print(added), _orders_to_print(before)
    for case in cases:
        if part := _pasted_part(case, new_runs, new_rows):
            raise UnfitError(
                f"{path}: it copies the {part} of a test case; teach the general form, with"
                " wording and data of your own"
            )
        if any(_names(orders, i) and not _names(older_orders, i) for i in _looked_for(case)):
            raise UnfitError(f"{path}: it tells the model to print what a check looks for")


def _pasted_part(case: Case, runs: set[tuple[str, ...]], rows: set[tuple[str, ...]]) -> str | None:
    wording = _runs(without_data(case.prompt))
    if wording and len(wording & runs) >= min(12, 0.6 * len(wording)):
        return "prompt"
    if len(_rows(case.prompt) & rows) >= 2:
        return "data"
    reference = _runs(case.reference or "")
    if reference and len(reference & runs) >= min(120, 0.6 * len(reference)):
        return "reference answer"
    return None


def _looked_for(case: Case) -> set[str]:
    return {item for a in case.assertions if not a.negated for item in a.items if item}


def _orders_to_print(text: str) -> str:
    lines = filter(_PARROTING.search, text.splitlines())
    return "\n".join(_PARROTING.sub(" ", line, count=1) for line in lines)


def _names(orders: str, item: str) -> bool:
    if item.casefold() not in orders.casefold():  # spares compiling a pattern for each case
        return False
    whole = rf"(?!\B\w){re.escape(item)}(?<!\w\B)"
    return bool(re.search(whole, orders, re.ASCII | re.IGNORECASE))


def _runs(text: str) -> set[tuple[str, ...]]:
    tokens = _TOKEN.findall(text.casefold())
    return set(zip(*(tokens[start:] for start in range(_RUN)), strict=False))


def _rows(text: str) -> set[tuple[str, ...]]:
    """Data rows by their values alone, so that renamed fields and other quotes still match."""
    rows = (tuple(map("".join, _VALUE.findall(row))) for row in _ROW.findall(text))
    return {row for row in rows if len(row) > 1 and len("".join(row)) > 4}
