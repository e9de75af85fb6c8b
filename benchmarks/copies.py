"""Makes a skill larger than it is."""

import re
from collections.abc import Sequence
from itertools import count, islice

from ratchet.knowledge.document import Document


def of_documents(documents: Sequence[Document], wanted: int) -> dict[str, bytes]:
    """The documents and then copies of them, each copy with names and links of its own."""
    names = sorted((re.escape(document.name) for document in documents), key=len, reverse=True)
    named = re.compile(rf"(?<![\w-])({'|'.join(names)})(?=\.md\b|\"?$)", re.MULTILINE)
    copies = (
        named.sub(rf"\1-{copy}" if copy else r"\1", f"{document.path}\n{document.text}")
        for copy in count()
        for document in documents
    )
    files = (copy.partition("\n") for copy in islice(copies, wanted))
    return {path: text.encode() for path, _, text in files}
