"""Finds links to files and headings that are not there. Web addresses are never fetched."""

import os
import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from ratchet.check.finding import Finding
from ratchet.check.sources import Source
from ratchet.knowledge.document import MAIN, Document
from ratchet.knowledge.markdown import Markdown

# A scheme, a site's root or a template's {placeholder}: none names a file beside the document.
_ELSEWHERE = re.compile(r"[a-zA-Z][\w+.-]*:|/|.*[{<$]")
_OWN_FILE = re.compile(r"(?:\./)?(?:references|scripts|assets)/[\w./-]+\.\w+")


def dead_links(source: Source, documents: Mapping[str, Document]) -> Iterator[Finding]:
    by_file = {source.folder / path: document for path, document in documents.items()}
    anchors = cache(lambda file: Markdown(by_file[file].markdown).anchors())
    for file, document in by_file.items():
        path, parsed = document.path, Markdown(document.markdown)
        for line, text in parsed.code_spans() if file.name == MAIN else ():
            if _OWN_FILE.fullmatch(text) and not source.exists(file.parent / text):
                said = f"{text} is named, but is not in the skill"
                yield Finding(path, line, "missing-file", "warning", said)
        for line, written in parsed.links():
            if not (address := unquote(written)) or _ELSEWHERE.match(address):
                continue
            name, _, anchor = address.partition("#")
            target = Path(os.path.normpath(file.parent / name.partition("?")[0])) if name else file
            if not source.exists(target):
                yield Finding(path, line, "dead-link", "error", f"the link to {name} leads nowhere")
            elif anchor and target in by_file and anchor.lower() not in anchors(target):
                said = f"there is no heading {address}"
                yield Finding(path, line, "dead-anchor", "warning", said)
