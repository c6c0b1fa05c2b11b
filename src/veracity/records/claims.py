"""A claim, and the result of checking it."""

import datetime
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, Self

from veracity.records.passages import Passage, Review


class Verdict(StrEnum):
    SUPPORTED = "supported"
    REFUTED = "refuted"
    CONFLICTING = "conflicting"
    NOT_ENOUGH_EVIDENCE = "not_enough_evidence"


class Stance(StrEnum):
    SUPPORTS = "supports"
    REFUTES = "refutes"
    NEUTRAL = "neutral"


@dataclass(frozen=True, slots=True)
class Claim:
    id: str
    text: str
    evidence: tuple[Passage, ...] | None = None  # its own; None means that sources are searched
    program: str | None = None  # the user's own


@dataclass(frozen=True, slots=True)
class Quote:
    """The characters `start` to `end` of a document, and what they say about a statement."""

    quote: str
    stance: Stance
    title: str
    document: str | None
    start: int
    end: int
    page: int | None
    url: str | None
    site: str | None
    date: datetime.date | None
    retrieved_at: datetime.datetime | None
    note: str | None = None  # what the reader would not guess, such as "superseded by a newer source"
    review: Review | None = None  # the quote is then a claim, and the stance is that of its rating

    @classmethod
    def of(cls, passage: Passage, stance: Stance, note: str | None = None) -> Self:
        return cls(
            quote=passage.text,
            stance=stance,
            title=passage.title,
            document=passage.document,
            start=passage.start,
            end=passage.start + len(passage.text),
            page=passage.page,
            url=passage.url,
            site=passage.site,
            date=passage.date,
            retrieved_at=passage.retrieved_at,
            note=note,
            review=passage.review,
        )


@dataclass(frozen=True, slots=True)
class Step:
    """One line of a reasoning program, as it ran."""

    variable: str
    kind: Literal["question", "verify", "predict"]
    text: str  # with earlier answers filled in; for predict, the expression
    result: str | None  # a question's answer (None: not found), otherwise a verdict
    confidence: float | None
    evidence: tuple[Quote, ...] = ()
    note: str | None = None


@dataclass(frozen=True, slots=True)
class Vote:
    """One of several programs written for a claim: its verdict, or why it was left out."""

    program: str
    verdict: Verdict | None
    problem: str | None = None


@dataclass(frozen=True, slots=True)
class Check:
    id: str
    claim: str
    verdict: Verdict
    confidence: float
    explanation: str
    probabilities: dict[Verdict, float]
    evidence: tuple[Quote, ...]
    steps: tuple[Step, ...]
    program: str
    votes: tuple[Vote, ...]
    setting: Literal["given_evidence", "open_book", "closed_book"]
    versions: dict[str, str]  # of the package, models and sources that made this result
