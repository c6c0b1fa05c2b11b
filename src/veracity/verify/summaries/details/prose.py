"""A text as words with their places, and how alike the words around two places are."""

import heapq
import math
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

import regex

from veracity.text.language import is_english
from veracity.text.sentences import sentence_spans
from veracity.text.words import STOP_WORDS, UNSPACED, stem, words

Span = tuple[int, int]

# A capital starts a new word, since scraped headings run into the text: "Seventh TitleSri Lanka".
_WORD = regex.compile(
    r"(?:\p{Lu}\.){2,}|\p{Lu}?[\p{Ll}][\p{Ll}\p{M}]*(?:['’]t\b)?|\p{Lu}+(?:s\b|(?!\p{Ll}))|\d+(?:[.,]\d+)*"
    rf"|[{UNSPACED}]\p{{M}}*|\p{{L}}[[\p{{Lo}}\p{{Lm}}\p{{M}}]--[{UNSPACED}]]*",
    regex.V1,
)
_ENTITY = re.compile(r"&(?:amp;)*(?:#\d{1,6}|#x[\da-f]{1,5}|[a-z]{2,8});")
_REACH = 14  # words on each side that make up a place
_NEAR = 4  # the distance at which a word counts half
_COMMON = 300  # a term in more sentences than this finds nothing, and would make the search quadratic
_SLACK = 2  # a term's weight is that of a text this many sentences longer, so that one sentence has weights too


Around = dict[str, tuple[float, bool]]


class Word(NamedTuple):
    start: int
    end: int
    written: str
    plain: str  # lower case, without accents or dots
    term: str  # its stem; empty for a stop word
    sentence: int


class Prose:
    """With `spans`, those are its sentences, and what lies between them is left out."""

    def __init__(self, original: str, spans: list[Span] | None = None) -> None:
        self.original = original
        self.text = _ENTITY.sub(_blank, original if spans is None else _only(original, spans))
        self.english = is_english(self.text)
        self.spans = sentence_spans(self.text) if spans is None else spans
        self.words: list[Word] = []
        self.sentences: list[range] = []
        for number, span in enumerate(self.spans):
            first = len(self.words)
            self.words += [
                Word(*found.span(), found[0], *_forms(found[0]), number) for found in _WORD.finditer(self.text, *span)
            ]
            self.sentences.append(range(first, len(self.words)))
        self._around: dict[range, Around] = {}
        self._starts = [word.start for word in self.words]

    @cached_property
    def holders(self) -> dict[str, list[int]]:
        """The sentences that have each term."""
        found: dict[str, list[int]] = {}
        for word in self.words:
            if word.term and (own := found.setdefault(word.term, []))[-1:] != [word.sentence]:
                own.append(word.sentence)
        return found

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset(word.plain for word in self.words)

    @cached_property
    def running(self) -> str:
        """The plain words with one space around each, for finding a phrase."""
        return f" {self.plain(range(len(self.words)))} "

    def plain(self, place: range) -> str:
        return " ".join(self.words[at].plain for at in place)

    def terms(self, place: Iterable[int]) -> set[str]:
        return {self.words[at].term for at in place} - {""}

    def place(self, start: int, end: int) -> range:
        """The words that these characters touch."""
        first = max(0, bisect_right(self._starts, start) - 1)
        return range(first + (bool(self.words) and self.words[first].end <= start), bisect_left(self._starts, end))

    def span(self, place: range) -> Span:
        return self.words[place[0]].start, self.words[place[-1]].end

    def quoted(self, span: Span) -> str:
        return f"“{' '.join(self.original[span[0] : span[1]].split())}”"

    def sentence_of(self, place: range) -> int:
        return self.words[place[0]].sentence

    def gap(self, at: int) -> str:
        """What stands between a word and the one before."""
        return self.text[self.words[at - 1].end if at else 0 : self.words[at].start]

    def share_of(self, other: "Prose") -> float:
        """The share of the other's words that this has too, by their beginnings, since endings vary."""
        own = {word[:4] for word in self.vocabulary}
        found = [word.plain[:4] in own for word in other.words if not word.plain.isdecimal()]
        return sum(found) / max(1, len(found))

    def weight(self, term: str) -> float:
        """From 0 to 1: the rarer, the more."""
        count = len(self.spans) + _SLACK
        return math.log(count / len(self.holders.get(term, "."))) / math.log(count)

    def nearest(self, terms: set[str], count: int) -> list[tuple[int, float]]:
        """The sentences that have most of the terms, each with its share of their weight."""
        scores: dict[int, float] = defaultdict(float)
        total = 0.0
        for term in sorted(terms):
            if len(holders := self.holders.get(term, ())) <= _COMMON:
                total += (weight := self.weight(term))
                for sentence in holders:
                    scores[sentence] += weight
        best = heapq.nsmallest(count, scores, key=lambda sentence: (-scores[sentence], sentence))
        return [(sentence, scores[sentence] / total) for sentence in best]

    def around(self, place: range) -> Around:
        """The terms before and after a place in its sentence, each with its nearness from 0 to 1."""
        if place in self._around:
            return self._around[place]
        sentence = self.sentences[self.sentence_of(place)]
        before = range(place.start - 1, max(sentence.start, place.start - _REACH) - 1, -1)
        after = range(place.stop, min(sentence.stop, place.stop + _REACH))
        found = self._around[place] = {}
        for side in before, after:
            for distance, term in enumerate(term for at in side if (term := self.words[at].term)):
                found.setdefault(term, (_NEAR / (_NEAR + distance), side is after))
        return found

    def fit(self, around: Around, place: range, *, crossed: float = 1) -> float:
        """The weight of the terms `around` some other place that stand near this one too.

        One on the other side of it counts only the share `crossed`.
        """
        own = self.around(place)
        return sum(
            self.weight(term) * nearness * own[term][0] * (1 if side == own[term][1] else crossed)
            for term, (nearness, side) in around.items()
            if term in own
        )

    def plain_at(self, at: int) -> str:
        return self.words[at].plain if 0 <= at < len(self.words) else ""


def _only(text: str, spans: list[Span]) -> str:
    edges = pairwise([0, *chain.from_iterable(spans), len(text)])
    return "".join(text[a:b] if at % 2 else re.sub(r"\S", " ", text[a:b]) for at, (a, b) in enumerate(edges))


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])


@lru_cache(maxsize=100_000)
def _forms(written: str) -> tuple[str, str]:
    plain = "not" if written.endswith(("'t", "’t")) or written == "cannot" else "".join(words(written))
    is_stop = plain in STOP_WORDS and not (len(written) > 1 and written.isupper())
    return plain, "" if is_stop else stem(plain)
