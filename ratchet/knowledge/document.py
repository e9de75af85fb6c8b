"""One Markdown file of a knowledge base."""

import re
from dataclasses import dataclass
from functools import cached_property

from ratchet.errors import BadInputError
from ratchet.knowledge import front_matter
from ratchet.knowledge.examples import Example, find_examples
from ratchet.text import decode, plain

MAIN = "SKILL.md"
MAX_DOCUMENT_MB = 10

_FENCE_OR_HEADING = re.compile(r"^ {0,3}(?:```|~~~|# +(.+))", re.MULTILINE)
_LINK = re.compile(r"(?<![\w.-])[\w.-]+\.md\b")
_SUFFIX = re.compile(r"\.(?:md|markdown)$", re.IGNORECASE)


def is_document(path: str) -> bool:
    return path.lower().endswith((".md", ".markdown"))


@dataclass(frozen=True)
class Document:
    path: str
    """Relative to the skill's folder."""
    raw: str
    """The file as saved, with any byte-order mark and CRLF."""

    @classmethod
    def from_bytes(cls, path: str, data: bytes) -> "Document":
        if len(data) > MAX_DOCUMENT_MB << 20:
            raise BadInputError(f"{path}: larger than the limit of {MAX_DOCUMENT_MB} MB. Split it.")
        return cls(path, decode(data, path))

    @cached_property
    def text(self) -> str:
        return plain(self.raw)

    @cached_property
    def front_matter(self) -> front_matter.FrontMatter:
        return front_matter.parse(self.text)

    @property
    def body(self) -> str:
        return self.text[self.front_matter.end :]

    def items(self, name: str) -> list[str]:
        """A front matter list, which may be written as one text with commas."""
        value = self.front_matter.fields.get(name)
        listed = value.split(",") if isinstance(value, str) else value
        return _texts(listed)

    def field(self, name: str) -> str:
        """A front matter value, or a list of them, as one line."""
        return ", ".join(_texts(self.front_matter.fields.get(name)))

    @cached_property
    def name(self) -> str:
        return _name(self.path)

    @cached_property
    def links(self) -> frozenset[str]:
        """The names of the documents that this one points to."""
        linking = "\n".join(line for line in self.body.split("\n") if ".md" in line)
        named = [*self.items("related"), *self.items("see_also"), *_LINK.findall(linking)]
        return frozenset(map(_name, named))

    @cached_property
    def title(self) -> str:
        return self.field("title") or self.field("name") or self._heading() or self.name

    def _heading(self) -> str | None:
        in_code = False  # where # starts a comment
        for found in _FENCE_OR_HEADING.finditer(self.body):
            if found[1] and not in_code:
                return found[1].strip()
            in_code ^= not found[1]
        return None

    @property
    def markdown(self) -> str:
        """The body, with its lines where they are in the file."""
        return "\n" * self.text.count("\n", 0, self.front_matter.end) + self.body

    @cached_property
    def examples(self) -> list[Example]:
        return find_examples(self.markdown)


def _texts(value: object) -> list[str]:
    items = value if isinstance(value, list) else [value]
    lines = (" ".join(str(item).split()) for item in items if isinstance(item, str | int | float))
    return [line for line in lines if line]


def _name(path: str) -> str:
    return _SUFFIX.sub("", path.rpartition("/")[2])
