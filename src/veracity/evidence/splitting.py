"""Cutting documents into passages."""

import math
from collections.abc import Iterator

from veracity.records.passages import PAGE_BREAK, Passage
from veracity.text.sentences import sentence_spans

LONGEST = 1800  # characters: a typical abstract stays whole, and the embedding models read all of it
_SHORTEST = 400  # a paragraph's end is no place to cut before this, so a heading stays with its text


def split(document: Passage) -> list[Passage]:
    """Verbatim spans that hold everything in the document but the white space between them."""
    text = document.text
    if len(text) <= LONGEST:
        if not (bare := text.strip()):
            return []
        return [document if bare == text else document.part(len(text) - len(text.lstrip()), len(text.rstrip()))]
    return document.parts(_spans(text))


def _spans(text: str) -> Iterator[tuple[int, int]]:
    sentences = sentence_spans(text)
    first = 0
    while first < len(sentences):
        last = _last_sentence(text, sentences, first)
        yield sentences[first][0], sentences[last][1]
        first = last + 1


def _last_sentence(text: str, sentences: list[tuple[int, int]], first: int) -> int:
    """Where the passage that starts with sentence `first` should end."""
    start = sentences[first][0]
    left = sentences[-1][1] - start
    if left <= LONGEST:
        return len(sentences) - 1
    even = left / math.ceil(left / LONGEST)  # aiming at this length leaves no stub at the end
    beyond = next(at for at in range(first + 1, len(sentences)) if sentences[at][1] - start > LONGEST)

    def merit(at: int) -> tuple[int, float]:
        length = sentences[at][1] - start
        gap = text[sentences[at][1] : sentences[at + 1][0]]
        pause = 2 if PAGE_BREAK in gap else min(2, gap.count("\n"))
        return pause if length >= _SHORTEST else 0, -abs(length - even)

    return max(range(first, beyond), key=merit)
