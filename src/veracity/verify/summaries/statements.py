"""What a summary asserts, a sentence at a time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import regex

from veracity.text.references import stand_alone
from veracity.text.sentences import LONGEST, sentence_spans
from veracity.text.words import STOP_WORDS, UNSPACED, words

# What a chat model puts around a summary is no part of it. It is made of these words, so no fact can hide in it.
_LENGTH = r"\d+[ -](?:word|sentence)s?"
_OF_ITSELF = "|".join(
    """a about above an and any anything approximately are article as based below brief bullet can certainly changes
    concise core count course covering details dr else executive fewer few following for from further given have help
    helps here hope i if in information is it key know less let like limit main me more my need news of ok okay on or
    original other passage pieces please points provided questions quick report requested s short solely source story
    summari[sz]ed summary sure text that the there this tl tldr to under want with within words? would you your
    """.split()
)
_RUN = re.compile(rf"(?:\W*(?:word count\W*\d+|{_LENGTH}|{_OF_ITSELF})\b)+[^\w£$€\"“'‘(]*", re.IGNORECASE)
_CUE = re.compile(
    rf"\b(?:summary|points|tl;?dr|word count|{_LENGTH}|sure|certainly|of course|let me know|hope this helps)\b", re.I
)
_ANNOUNCED = re.compile(r".*\b(?:here|below)\b.*\bsummary\b.*\b(?:of|about|on)\s+", re.IGNORECASE)
_ITS_LENGTH = re.compile(rf"\s(?:with)?in {_LENGTH}(?: or less)?:\W*$", re.IGNORECASE)
_BULLET = re.compile(r"(?:[-*•]|#+)\s+|\d{1,3}[.)](?:\s+|$)")
_DENSE = regex.compile(rf"[{UNSPACED}]")  # a token for each character, so a long sentence would not fit a model
_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_STOPPED = re.compile(r"[.!?:。।؟۔][\W_]*$")


@dataclass(frozen=True, slots=True)
class Statement:
    start: int
    end: int
    text: str  # as it is judged, with what it refers to filled in


def statements(summary: str) -> list[Statement]:
    spans = statement_spans(summary)
    return [
        Statement(*span, " ".join(text.split())) for span, text in zip(spans, stand_alone(summary, spans), strict=True)
    ]


def statement_spans(summary: str) -> list[tuple[int, int]]:
    """Its sentences, without bullets or words about the summary itself."""
    spans = sentence_spans(summary, LONGEST // 2 if _DENSE.search(summary) else LONGEST)
    found = (_unframed(summary, *line) for span in spans for line in _lines(summary, *span))
    return [span for span in found if words(summary[slice(*span)])]


def _lines(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Notes have a statement on each line and no full stop. A sentence that has one is only wrapped."""
    if not _STOPPED.search(text, start, end):
        lower, stop = text[start].islower(), start
        for line in _LINE.finditer(text, start, end):
            last = text[start:stop].rpartition(" ")[2]
            if last and not (last in STOP_WORDS or last.endswith(",") or (line[0][0].islower() and not lower)):
                yield start, stop
                start = line.start()
            stop = line.end()
    yield start, end


def _unframed(text: str, start: int, end: int) -> tuple[int, int]:
    start = _after_bullet(text, start, end)
    run = _RUN.match(text, start, end)
    if not run or not _CUE.search(run[0]):
        return start, end
    if lead := re.match(r".*(?<!count):[\s*]*", run[0], re.DOTALL | re.IGNORECASE):
        start = _after_bullet(text, start + lead.end(), end)
        return (end, end) if run.end() >= end and _CUE.search(text, start, end) else (start, end)
    if not words(text[run.end() : end]):
        return end, end
    if lead := _ANNOUNCED.match(run[0]):  # what it says that it is a summary of is judged
        length = _ITS_LENGTH.search(text, run.end(), end)
        return start + lead.end(), length.start() if length else end
    return start, end


def _after_bullet(text: str, start: int, end: int) -> int:
    return bullet.end() if (bullet := _BULLET.match(text, start, end)) else start
