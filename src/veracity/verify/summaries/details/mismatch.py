"""What a rule reports."""

from dataclasses import dataclass

from veracity.records.summaries import Error
from veracity.verify.summaries.details.prose import Prose, Span

RULES: dict[str, Error] = {
    "other_figure": Error.INCORRECT_QUANTITIES,  # the source has a different figure in this place
    "new_figure": Error.INCORRECT_QUANTITIES,  # the source has neither the figure nor its place
    "other_name": Error.FALSE_ATTRIBUTION,
    "new_name": Error.FABRICATION,
    "other_speaker": Error.FALSE_ATTRIBUTION,
    "new_quotation": Error.FABRICATION,
    "reversal": Error.MISREPRESENTATION,  # a negation added or dropped, an opposite, a hedge dropped
    "other_word": Error.MISREPRESENTATION,  # may be a synonym: only a model can tell
    "slant": Error.MISREPRESENTATION,
}


@dataclass(frozen=True, slots=True)
class Mismatch:
    """The characters `start` to `end` of the summary."""

    start: int
    end: int
    rule: str
    strength: float  # from 0 to 1; it orders the cases of one rule and is no probability
    source_sentence: Span | None
    instead: Span | None  # the source's words in that place
    explanation: str


def replacement(rule: str, strength: float, summary: Prose, span: Span, source: Prose, instead: Span) -> Mismatch:
    sentence = source.spans[source.sentence_of(source.place(*instead))]
    why = f"The source has {source.quoted(instead)} here, not {summary.quoted(span)}."
    return Mismatch(*span, rule, strength, sentence, instead, why)
