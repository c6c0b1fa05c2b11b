"""Sentence boundaries, as offsets, so that whatever is cut from a text stays a verbatim span of it."""

import re
from collections.abc import Iterator

import regex
import sentencex

LONGEST = 700  # characters; a longer run with no sentence end is cut at its last pause

# A line break is a boundary before a list item or table row; elsewhere it may be only wrapping.
_BLOCK_END = re.compile(r"\n[^\S\n]*(?:\n|(?=[-*•|#]\s|#+\s|\d{1,3}[.)]\s))")
_ITEM_NUMBER = re.compile(r"\d{1,3}\.")
# In the scripts of India, one syllable before a full stop is an initial, a title or "Rs". These longer ones are too.
_INDIC = r"\p{Devanagari}\p{Bengali}\p{Gujarati}\p{Gurmukhi}\p{Tamil}\p{Telugu}\p{Kannada}\p{Malayalam}"
_ABBREVIATION = regex.compile(
    rf"(?<![\p{{L}}\p{{M}}])(?:(?=[{_INDIC}])\X|www|திரு|திருமதி|எம்|எஸ்|ஆர்|என்|ఎస్|ఆర్|ఎన్|ಎಸ್|ಆರ್|ಎನ್|എസ്|ആർ|എൻ)\.\Z"
)
_PAUSES = ("\n", ". ", "; ", "；", ", ", "，", "、", " ")
_STRETCH = 20_000  # characters handed to the splitter at once, which keeps its time linear


def sentence_spans(text: str, longest: int = LONGEST) -> list[tuple[int, int]]:
    """The start and end of each sentence. Only white space lies between them."""
    spans: list[tuple[int, int]] = []
    for block_start, block_end in _blocks(text):
        for found in sentencex.get_sentence_boundaries("en", text[block_start:block_end]):
            for start, end in _cut(text, block_start + found["start_index"], block_start + found["end_index"], longest):
                piece = text[start:end]
                if bare := piece.strip():
                    start += len(piece) - len(piece.lstrip())
                    end = start + len(bare)
                    if spans and spans[-1][0] >= block_start and _runs_on(text, *spans[-1], end):
                        start = spans.pop()[0]
                    spans.append((start, end))
    return spans


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def _runs_on(text: str, start: int, stop: int, end: int) -> bool:
    """Whether the full stop at `stop` ends no sentence."""
    abbreviated = end - start <= LONGEST and _ABBREVIATION.search(text[max(start, stop - 12) : stop])
    return bool(abbreviated or _ITEM_NUMBER.fullmatch(text, start, stop))


def _blocks(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for boundary in _BLOCK_END.finditer(text):
        yield from _cut(text, start, boundary.end(), _STRETCH)
        start = boundary.end()
    yield from _cut(text, start, len(text), _STRETCH)


def _cut(text: str, start: int, end: int, longest: int) -> Iterator[tuple[int, int]]:
    while end - start > longest:
        limit = start + longest
        pauses = (text.rfind(pause, start + longest // 2, limit) for pause in _PAUSES)
        stop = next((at + 1 for at in pauses if at >= 0), limit)
        yield start, stop
        start = stop
    yield start, end
