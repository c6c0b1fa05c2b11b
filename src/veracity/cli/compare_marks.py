"""Which parts of a source to show, and where a text's highlights begin and end."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from veracity.records.passages import PAGE_BREAK
from veracity.records.rows import Row
from veracity.records.summaries import Flaw
from veracity.text.sentences import sentence_spans

WHOLE = 1500  # characters of a source that is shown whole
_CONTEXT = 260  # characters on each side of a quote, within which whole sentences are shown
_WRAPPED = re.compile(r"(?<=[^\n.!?:।。”\"])\n(?=[^\n\-*•#|\d])")


class Mark(NamedTuple):
    start: int
    end: int
    numbers: tuple[int, ...]  # of its findings, from 1
    is_quote: bool = False  # a sentence of the source, rather than the very words at issue


class Piece(NamedTuple):
    """A stretch of text that lies under the same marks throughout."""

    text: str
    under: list[Mark]
    opens: list[Mark]  # the outermost first
    closes: list[Mark]  # the innermost first


def excerpts(source: str, findings: Sequence[Flaw]) -> list[Row]:
    """The source if it is short, or else the quotes with their neighbours. None runs over a page's end.

    `skips` tells whether text was left out before an excerpt, and `more` whether any follows the last.
    """
    quotes = [(flaw.source_start, flaw.source_end) for flaw in findings]
    spans = [_with_context(source, start, end) for start, end in quotes if start is not None and end is not None]
    if len(source) <= WHOLE:
        spans = [(0, len(source))]
    elif not spans:
        start = len(source) - len(source.lstrip())
        spans = [_with_context(source, start, start + sentence_spans(source[start : start + WHOLE])[0][1])]
    shown: list[Row] = []
    page, reached, paged = 1, 0, PAGE_BREAK in source
    for start, end in _merged(spans):
        for found in re.compile(rf"\S(?:[^{PAGE_BREAK}]*\S)?").finditer(source, start, end):
            between, reached = source[reached : found.start()], found.end()
            page += between.count(PAGE_BREAK)
            place = {"start": found.start(), "page": page if paged else None}
            shown.append({"text": found[0], **place, "skips": bool(between.strip()), "more": False})
    if shown:
        shown[-1]["more"] = bool(source[reached:].strip())
    return shown


def summary_pieces(row: Row) -> list[Piece]:
    return _pieces(row["summary"], _marks((flaw["start"], flaw["end"], number) for number, flaw in numbered(row)))


def source_pieces(row: Row, excerpt: Row) -> list[Piece]:
    quotes, words = [], []
    for number, flaw in numbered(row):
        if flaw["source_start"] is None:
            continue
        start, end = flaw["source_start"] - excerpt["start"], flaw["source_end"] - excerpt["start"]
        if end > 0 and start < len(excerpt["text"]):
            quotes.append((start, end, number))
            if (at := _place(flaw["instead"], flaw["quote"])) is not None:
                words.append((start + at, start + at + len(flaw["instead"]), number))
    return _pieces(excerpt["text"], [*_marks(quotes, is_quote=True), *_marks(words)])


def numbered(row: Row) -> Iterator[tuple[int, Row]]:
    return enumerate(row["findings"], 1)


def _with_context(source: str, start: int, end: int) -> tuple[int, int]:
    first = max(0, start - _CONTEXT)
    before, after = sentence_spans(source[first:start]), sentence_spans(source[end : end + _CONTEXT])
    # The outermost sentence on each side may have been cut.
    before, after = before[bool(first) :], after[: len(after) - (end + _CONTEXT < len(source))]
    return first + before[-1][0] if before else start, end + after[0][1] if after else end


def _merged(spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1] + 2:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _place(words: str | None, quote: str) -> int | None:
    """Where the words stand whole, if they do: "4" is not the end of "1974"."""
    if not words or words not in quote:
        return None
    whole = re.search(rf"(?<!\w)(?<!\d[.,]){re.escape(words)}(?!\w|[.,]\d)", quote)
    return whole.start() if whole else quote.index(words)


def _marks(spans: Iterable[tuple[int, int, int]], is_quote: bool = False) -> list[Mark]:
    numbers = defaultdict(list)
    for start, end, number in spans:
        numbers[start, end].append(number)
    return [Mark(*span, tuple(shared), is_quote) for span, shared in numbers.items()]


def _pieces(text: str, marks: Iterable[Mark]) -> list[Piece]:
    opening = defaultdict(list)
    cuts = {0, len(text)}
    for mark in marks:
        start, end = _edge(text, mark.start, -1), _edge(text, mark.end, 1)
        if start < end:
            opening[start].append(mark._replace(start=start, end=end))
            cuts |= {start, end}
    text = _WRAPPED.sub(" ", text)
    pieces: list[Piece] = []
    under: list[Mark] = []
    for start, end in pairwise(sorted(cuts)):
        opens = sorted(opening[start], key=lambda mark: (-mark.end, not mark.is_quote))
        under = [*(mark for mark in under if mark.end > start), *opens]
        pieces.append(Piece(text[start:end], under, opens, [mark for mark in reversed(under) if mark.end == end]))
    return pieces


def _edge(text: str, at: int, step: int) -> int:
    """A vowel sign or an accent stays with its letter."""
    at = min(max(at, 0), len(text))
    while 0 < at < len(text) and unicodedata.category(text[at]).startswith("M"):
        at += step
    return at
