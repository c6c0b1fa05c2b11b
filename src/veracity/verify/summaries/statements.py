"""What a summary asserts, a sentence at a time."""

import re
from dataclasses import dataclass

from veracity.text.references import stand_alone
from veracity.text.sentences import sentence_spans
from veracity.text.words import words

# What a chat model puts around a summary is no part of it.
_FRAMING = re.compile(
    r"""\W*(?:(?:sure|certainly|of\ course|okay)\W+)?
    (?:(?:here(?:\ is|['’]s|\ are)|below\ is|this\ is)\b[^.:\n]{0,40}\b(?:summary|points)\b[^.:\n]{0,80}
    |(?:in\ )?(?:\w+\ )?summary(?:\ (?:in|within|of)\ [^.:\n]{0,40})?|tl;?dr|key\ points):[\s*]*""",
    re.IGNORECASE | re.VERBOSE,
)
_ASIDE = re.compile(
    r"\W*(?:sure|certainly|of course|(?:word count\W*)?\d+(?: words)?|let me know if .*)\W*", re.IGNORECASE
)
_BULLET = re.compile(r"(?:[-*•]|#+|\d{1,3}[.)])\s+")


@dataclass(frozen=True, slots=True)
class Statement:
    start: int
    end: int
    text: str  # as it is judged, with what it refers to filled in


def statements(summary: str) -> list[Statement]:
    spans = []
    for start, end in sentence_spans(summary):
        for lead in (_FRAMING, _BULLET):
            if found := lead.match(summary, start, end):
                start = found.end()
        if words(summary[start:end]) and not _ASIDE.fullmatch(summary, start, end):
            spans.append((start, end))
    return [
        Statement(*span, " ".join(text.split())) for span, text in zip(spans, stand_alone(summary, spans), strict=True)
    ]
