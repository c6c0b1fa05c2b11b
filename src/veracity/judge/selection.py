"""Finding the sentences that bear on a statement. Every sentence is weighed; the entailment model reads the best."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from veracity.judge.hearsay import Report, reports
from veracity.records.passages import Passage
from veracity.text.names import names
from veracity.text.sentences import sentence_spans
from veracity.text.words import terms

_REPEAT = 0.25  # what a word of the statement is still worth once a chosen sentence has it
_MEANING, _LEAD, _BRIDGE = 0.25, 0.04, 0.2  # beside the share of the statement's words that a sentence adds
_NEW_SOURCE = 0.1  # the cost of drawing on one more document, which may be about something else
_WORTH_READING = 0.05
_SHORTLIST = 60  # sentences among which the choice is made
_QUALIFIER = re.compile(r"\s*\([^()]*\)$")
_LEANS_BACK = re.compile(r"(?:He|She|It|They|His|Her|Its|Their|This|These|That)\b")


@dataclass(frozen=True, slots=True, eq=False)
class Sentence:
    span: Passage
    passage: Passage
    terms: frozenset[str]
    title: frozenset[str]  # the terms of its document's title
    previous: "Sentence | None"
    report: Report | None  # set when it only passes on what someone else asserts

    @property
    def size(self) -> int:
        """Roughly, in tokens."""
        return len(self.span.text.encode()) // 4 + 1

    @property
    def leans_back(self) -> bool:
        """Whether it opens with a pronoun."""
        return bool(_LEANS_BACK.match(self.span.text))

    @property
    def document(self) -> object:
        """Equal for the sentences of one document."""
        return self.passage.document or self.passage.title or self.passage

    @property
    def titled(self) -> str:
        return f"{self.span.title}: {self.span.text}" if self.span.title else self.span.text


@lru_cache(maxsize=2048)
def split(passage: Passage) -> tuple[Sentence, ...]:
    title = frozenset(terms(_QUALIFIER.sub("", passage.title)))
    spans = passage.parts(sentence_spans(passage.text))
    found: list[Sentence] = []
    for span, report in zip(spans, reports(spans), strict=True):
        own = frozenset(terms(span.text))
        if not (
            own == title and not any(map(str.islower, span.text.split())) and len(spans) > 1
        ):  # a heading that is only a name says nothing
            found.append(Sentence(span, passage, own, title, found[-1] if found else None, report))
    return tuple(found)


class Selector:
    """Weighs sentences against one statement, by its words and by `similarity` of meaning."""

    def __init__(self, statement: str, similarity: dict[Sentence, float]) -> None:
        self.similarity = similarity
        self._order = {sentence: at for at, sentence in enumerate(similarity)}
        # Names, and words that few sentences have, say most about what a statement is about.
        counts = Counter(term for sentence in similarity for term in sentence.terms)
        named = set().union(*names(statement))
        weights = {term: (1.5 if term in named else 1) / math.sqrt(1 + counts[term] / 4) for term in terms(statement)}
        total = sum(weights.values())
        self._weights = {term: weight / total for term, weight in weights.items()}

    def coverage(self, sentences: Iterable[Sentence]) -> float:
        """The weighted share of the statement's words that the sentences have."""
        return math.fsum(self._weights[term] for term in set().union(*map(self._shared, sentences)))

    def closest(self, sentences: Iterable[Sentence]) -> float:
        return max(self.similarity[sentence] for sentence in sentences)

    def relevance(self, sentence: Sentence) -> float:
        return self.coverage([sentence]) + self.similarity[sentence]

    def choose(self, among: Iterable[Sentence], budget: int) -> list[Sentence]:
        """The sentences that together say most about the statement in about `budget` tokens, best first."""
        shortlist = sorted(among, key=self.relevance, reverse=True)[:_SHORTLIST]
        left = {sentence: self._shared(sentence) for sentence in shortlist}
        titles = {sentence.title for sentence in left if sentence.title}
        mentions = {each: {title for title in titles - {each.title} if title <= each.terms} for each in left}
        worth = dict(self._weights)
        chosen: list[Sentence] = []
        present: set[frozenset[str]] = set()
        links: set[frozenset[frozenset[str]]] = set()  # pairs of titles that a chosen sentence connects

        def gain(sentence: Sentence) -> float:
            new = sentence.title not in present
            bridges = (new and any(sentence.title in link for link in links)) or any(
                (other in present or not new) and frozenset({sentence.title, other}) not in links
                for other in mentions[sentence]
            )
            return (
                math.fsum(worth[term] for term in left[sentence])
                + _MEANING * self.similarity[sentence]
                + _LEAD * (sentence.span.start == 0)
                + _BRIDGE * bridges
                - _NEW_SOURCE * new
            )

        while left and budget > 0:
            best = max(left, key=gain)
            if chosen and gain(best) < _WORTH_READING:
                break
            shared = left.pop(best)
            if best in chosen or (chosen and best.size > budget + 15):
                continue
            taken = [best]
            # With no title to say who "he" is, the sentence before must.
            before = best.previous
            if before and before not in chosen and not before.report and best.leans_back:
                taken += [before] * (not best.title & self._weights.keys())
            chosen += taken
            budget -= sum(sentence.size for sentence in taken)
            for term in shared:
                worth[term] *= _REPEAT
            present.add(best.title)
            links |= {frozenset({best.title, other}) for other in mentions[best]}
        return chosen

    def premise(self, sentences: Iterable[Sentence]) -> str:
        """Sentences in their documents' order, each document under its title."""
        by_title: dict[str, list[str]] = {}
        for sentence in sorted(sentences, key=self._order.__getitem__):
            by_title.setdefault(sentence.span.title, []).append(" ".join(sentence.span.text.split()))
        return " ".join(f"{title}: " * bool(title) + " ".join(texts) for title, texts in by_title.items())

    def _shared(self, sentence: Sentence) -> frozenset[str]:
        return (sentence.terms | sentence.title).intersection(self._weights)


def vocabulary(sentences: Sequence[Sentence]) -> frozenset[str]:
    """The terms of the sentences and of their titles."""
    titles = {sentence.span.title for sentence in sentences}
    return frozenset().union(*(sentence.terms for sentence in sentences), *map(terms, titles))
