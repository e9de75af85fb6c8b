"""The code blocks of a Markdown text, and which of them are meant to run as they stand."""

import ast
import builtins
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from ratchet.knowledge.languages import named
from ratchet.knowledge.markdown import Fence, Markdown

Kind = Literal["complete", "fragment", "counter_example"]

MARKS: dict[str, Kind] = {"run": "complete", "skip": "fragment", "wrong": "counter_example"}

_MARK = re.compile(r"\bratchet: ?([\w-]+)")
_OTHER_TOOLS_SKIP = re.compile(r"[\s,{](?:ignore|skip|no[-_]?run|no[-_]?test)(?![^\s,}])")

# An open string ends with its line or its block, which keeps the search linear.
_STRING = (
    r'"""[\s\S]*?(?:"""|\Z)|"(?:\\.|[^"\\\n])*"?'
    r"|'''[\s\S]*?(?:'''|\Z)|'(?:\\.|[^'\\\n])*'?"
)
_SLASHES = re.compile(rf"{_STRING}|`[^`]*`|(//.*|/\*[\s\S]*?(?:\*/|\Z)|<!--[\s\S]*?(?:-->|\Z))")
_HASHES = re.compile(rf"{_STRING}|((?<!\S)#.*)")
_COMMENTS = {
    "sql": re.compile(rf"{_STRING}|(--.*|/\*[\s\S]*?(?:\*/|\Z))"),
    **dict.fromkeys(("python", "bash", "ruby", "perl", "r", "yaml", "toml"), _HASHES),
}

# A label, as in "Wrong:" or "错误 2：", and not a sentence, as in "Bad rows are dropped".
_WRONG = re.compile(
    r"[❌✗✘🚫⛔👎]|^[\W\d_]*(?:(?:wrong|bad|incorrect|broken|don['’]t|do not|avoid|anti-?pattern"
    r"|(?:common )?mistake|错误|反例)"
    r"(?: ?(?:example|way|code|usage|do this|this|示例|写法|用法|做法))?"
    r" ?\d*\s*(?:[:：(（!*—–]|- |\.?$))",
    re.IGNORECASE,
)
_RIGHT = re.compile(
    r"[✅✓✔👍]|^[\W\d_]*(?:(?:right|good|correct|fix(?:ed)?|instead|better)\b|正确|修正|修复|改为)",
    re.IGNORECASE,
)
_ELLIPSIS = re.compile(r"…|(?<!\.)\.\.\.(?![.A-Za-z_$\[({\"])")
_ELIDED = re.compile(r"\A\W*?(?:\.\.\.|…)|(?:\.\.\.|…)[\s*/>-]*\Z")
# A list that is cut short by a comment still runs.
_MORE_ROWS = re.compile(r"(?<=[}\]],)\s*(?://|#)[ \t]*(?:\.\.\.|…).*(?=\s*[\]{])")
_VARIADIC_TYPE = re.compile(r"\b(?:[Tt]uple|Callable)\[.*\]")
_SESSION = re.compile(r"^(?:>>>|\$|sqlite>) ", re.MULTILINE)
_IMPORTS = re.compile(r"^\s*import\b|\brequire\(", re.MULTILINE)
_BEFORE_OPTIONS = re.compile(r"^(?=(?:\{\s*)?\w+:\s(?!\s*(?:for|while)\b))", re.MULTILINE)


@dataclass(frozen=True)
class Example:
    line: int
    """The line of the opening fence, from 1."""
    language: str
    code: str
    heading: str
    lead: str = ""
    """The last line of the paragraph just above it."""
    mark: str | None = None
    """The author's own word on it, from `ratchet: skip` on the fence or in a comment above."""
    closed: bool = True

    @cached_property
    def kind(self) -> Kind:
        if self.mark in MARKS:
            return MARKS[self.mark]
        pattern = _COMMENTS.get(self.language, _SLASHES)
        comments = [
            comment for comment in pattern.findall(_MORE_ROWS.sub("", self.code)) if comment
        ]
        if self._is_labelled_wrong(comments):
            return "counter_example"
        bare = pattern.sub(lambda found: "" if found[1] else '""', self.code)
        abridged = _ELLIPSIS.search(_VARIADIC_TYPE.sub("", bare)) or any(
            map(_ELIDED.search, comments)
        )
        return "fragment" if abridged or not self._stands_alone(bare) else "complete"

    def _is_labelled_wrong(self, comments: list[str]) -> bool:
        """The nearest label decides: under "Mistake 3" come both the mistake and its remedy."""
        for labels in (comments, [self.lead], [self.heading]):
            if any(map(_WRONG.search, labels)):
                return True
            if any(map(_RIGHT.search, labels)):
                return False
        return False

    def _stands_alone(self, bare: str) -> bool:
        if not bare.strip() or _SESSION.search(bare):
            return False
        if self.language in ("javascript", "typescript", "jsx", "tsx"):
            return bool(_IMPORTS.search(bare)) and not _has_loose_options(bare)
        if self.language == "html":
            return "<script" in self.code.lower()
        if self.language == "python":
            return not bare.lstrip("\n")[0].isspace() and not _continues_python(self.code)
        return True


def find_examples(text: str) -> list[Example]:
    return list(map(_example, Markdown(text).fences()))


def _example(fence: Fence) -> Example:
    word = re.search(r"^[{.\s]*([\w+#-]*)", fence.info)
    marked = _MARK.search(fence.info) or _MARK.search(fence.html)
    return Example(
        line=fence.line,
        language=named(word[1] if word else "").name,
        code=fence.code,
        heading=fence.heading,
        lead=fence.lead,
        mark=marked[1] if marked else "skip" if _OTHER_TOOLS_SKIP.search(fence.info) else None,
        closed=fence.closed,
    )


def _has_loose_options(bare: str) -> bool:
    """Whether `name: value` stands outside all brackets, to be pasted into the reader's object."""
    depth = 0
    for piece in _BEFORE_OPTIONS.split(bare)[:-1]:
        depth += sum(map(piece.count, "{[(")) - sum(map(piece.count, "}])"))
        if depth == 0:
            return True
    return False


def _continues_python(code: str) -> bool:
    """Whether it is a function's body, or imports nothing and yet uses names from elsewhere."""
    try:
        tree = ast.parse(code)
    except (SyntaxError, ValueError, RecursionError):
        return False
    if any(isinstance(statement, ast.Return) for statement in tree.body):
        return True
    used, bound = set[str](), set(dir(builtins))
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            return False
        if isinstance(node, ast.Name):
            (used if isinstance(node.ctx, ast.Load) else bound).add(node.id)
        bound.update(getattr(node, field) for field in ("name", "arg") if hasattr(node, field))
    return bool(used - bound)
