"""Ranks documents by BM25, with a lift for the best match of each clause and for linked ones.

A task usually asks for several things, and needs the documents that its best matches build on.
"""

import heapq
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import tantivy

from ratchet.knowledge.document import Document
from ratchet.knowledge.shard import SCHEMA, WHOLE_TAGS, shards_of
from ratchet.knowledge.terms import ANALYZER, spaced
from ratchet.text import without_data

Scores = dict[str, float]
"""By path, best first."""

_SUBJECT_BOOSTS = {"title": 5.0, "summary": 2.0}
_BOOSTS = _SUBJECT_BOOSTS | {"body": 0.75}
_WHOLE_TAG_BOOST = 6.0
_CLAUSE_WEIGHT = 0.6
_LINK_WEIGHT = 0.9

_CLAUSE_END = re.compile(r"[，。；、\n]|[,.;](?=\s)")
_TERMS_IN_A_TAG = range(1, 7)
_MOST_CHARACTERS = 2000
_MOST_CLAUSES = 16
_CANDIDATES = 40
_BEST_OF_A_CLAUSE = 5
_VOTERS = 20


class Index:
    """The same documents and query always give the same order."""

    def __init__(self, documents: Iterable[Document]) -> None:
        ordered = sorted(documents, key=lambda document: document.path)
        self._documents = {document.path: document for document in ordered}
        self._shards = shards_of(ordered)
        self._whole_tags = set[str]().union(*(shard.whole_tags for shard in self._shards))
        self._tag_starts = {tag.partition(" ")[0] for tag in self._whole_tags}
        names = Counter(document.name for document in ordered)
        self._by_name = {d.name: d.path for d in ordered if names[d.name] == 1}

    def search(self, query: str, top: int) -> list[str]:
        """The paths of the best documents, best first."""
        query = query.encode(errors="replace").decode()  # JSON can spell half a character
        wording = (without_data(query).strip() or query)[:_MOST_CHARACTERS]
        wanted = max(min(top, len(self._documents)), _CANDIDATES)
        if top < 1 or not (scores := self._match(wording, wanted, _BOOSTS)):
            return []
        first, highest = next(iter(scores.items()))
        scores = _added(scores, self._clause_matches(wording), _CLAUSE_WEIGHT * highest**0.5)
        scores = _added(scores, self._votes(scores), _LINK_WEIGHT * max(scores.values()))
        # Nothing outranks the best match of the whole query: a new document has no links yet.
        return sorted(scores, key=lambda path: path != first)[:top]

    def _match(self, text: str, top: int, boosts: dict[str, float]) -> Scores:
        terms = ANALYZER.analyze(spaced(text))
        starts = (at for at, term in enumerate(terms) if term in self._tag_starts)
        runs = (" ".join(terms[at : at + n]) for at in starts for n in _TERMS_IN_A_TAG)
        tags = sorted(self._whole_tags.intersection(runs))
        wanted = [_term(f, t, boost) for t in dict.fromkeys(terms) for f, boost in boosts.items()]
        wanted += [_term(WHOLE_TAGS, tag, _WHOLE_TAG_BOOST) for tag in tags]
        if not wanted:
            return {}
        union = tantivy.Query.boolean_query([(tantivy.Occur.Should, term) for term in wanted])
        hits = [hit for shard in self._shards for hit in shard.best(union, top)]
        return dict(heapq.nsmallest(top, hits, key=_best_first))

    def _clause_matches(self, wording: str) -> Scores:
        """What each clause is most clearly about. The root lets a short clause count too."""
        lifts = Scores()
        for clause in _CLAUSE_END.split(wording)[:_MOST_CLAUSES]:
            found = self._match(clause, _BEST_OF_A_CLAUSE, _SUBJECT_BOOSTS)
            best = max(found.values(), default=0)
            for path, score in found.items():
                lifts[path] = max(lifts.get(path, 0), (score / best) ** 3 * best**0.5)
        return lifts

    def _votes(self, scores: Scores) -> Scores:
        """For each document, the share of the best matches that link to it, weighted by score."""
        voters = list(scores.items())[:_VOTERS]
        total, votes = sum(score for _, score in voters), Scores()
        for voter, score in voters:
            for name in self._documents[voter].links:
                if (path := self._by_name.get(name, voter)) != voter:
                    votes[path] = votes.get(path, 0) + score / total
        return votes


def _added(scores: Scores, more: Scores, weight: float) -> Scores:
    sums = ((path, scores.get(path, 0) + weight * more.get(path, 0)) for path in scores | more)
    return dict(sorted(sums, key=_best_first))


def _best_first(hit: tuple[str, float]) -> tuple[float, str]:
    return -hit[1], hit[0]


@lru_cache(maxsize=1 << 14)
def _term(field: str, term: str, boost: float) -> tantivy.Query:
    return tantivy.Query.boost_query(tantivy.Query.term_query(SCHEMA, field, term, "freq"), boost)
