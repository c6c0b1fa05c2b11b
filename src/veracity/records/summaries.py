"""A summary with its source, and the result of comparing them."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal


class Error(StrEnum):
    NONE = "none"
    FABRICATION = "fabrication"
    FALSE_ATTRIBUTION = "false_attribution"
    INCORRECT_QUANTITIES = "incorrect_quantities"
    MISREPRESENTATION = "misrepresentation"


@dataclass(frozen=True, slots=True)
class Pair:
    id: str
    source: str  # with a form feed between pages, if it has any
    summary: str


@dataclass(frozen=True, slots=True)
class Flaw:
    """The characters `start` to `end` of the summary, which the source does not bear out."""

    start: int
    end: int
    text: str
    kind: Error
    confidence: float
    explanation: str
    quote: str | None  # the source's nearest sentence, verbatim; None if it has nothing on the subject
    source_start: int | None
    source_end: int | None
    page: int | None = None
    instead: str | None = None  # the words of the quote that `text` stands in place of


@dataclass(frozen=True, slots=True)
class Hypothesis:
    """An instruction that may have produced a summary."""

    instruction: str
    kind: Error
    probability: float  # among the hypotheses that were considered


@dataclass(frozen=True, slots=True)
class Comparison:
    id: str
    label: Literal["faithful", "unfaithful"]
    confidence: float
    error: str  # an Error, or a trained model's own label
    explanation: str
    probabilities: dict[str, float]  # of each value of `error`
    findings: tuple[Flaw, ...]  # in the summary's order; an unfaithful summary has at least one
    summary: str
    versions: dict[str, str]
    prompts: tuple[Hypothesis, ...] = ()  # the likeliest first, when asked for
