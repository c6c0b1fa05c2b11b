"""Do these passages support this statement, refute it, disagree, or not say? And which words show it?"""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from veracity.judge.calibration import decide, probabilities, shipped
from veracity.judge.case import Case, open_cases
from veracity.judge.quoting import hearsay_quotes, quotes
from veracity.judge.review_verdicts import other_evidence, with_reviews
from veracity.judge.reviews import Bearing, bearings
from veracity.judge.signals import Signals, signals
from veracity.judge.stances import settle, supersede
from veracity.models.entailment import CAREFUL, MULTILINGUAL, QUICK, entailment
from veracity.records.claims import Quote, Verdict
from veracity.records.passages import Passage

Task = tuple[str, Sequence[Passage]]

_SETTLED = 0.75  # the quick model's verdict stands from this probability up


class Entails(Protocol):
    version: str

    def read(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float32]:
        """For each (premise, hypothesis), the probabilities of entailment, contradiction and neither."""


@dataclass(frozen=True, slots=True)
class Judgement:
    verdict: Verdict
    probabilities: dict[Verdict, float]
    quotes: tuple[Quote, ...] = ()
    note: str | None = None
    models: tuple[str, ...] = ()  # the versions of those that read the evidence

    @classmethod
    def certain(cls, verdict: Verdict, note: str | None, quotes: tuple[Quote, ...] = ()) -> "Judgement":
        """One that follows from a rule, with no model's reading."""
        return cls(verdict, dict.fromkeys(Verdict, 0.0) | {verdict: 1.0}, quotes, note)


class Judge:
    """A quick model reads everything, and a careful one reads again where the verdict is in doubt.

    A `model` that is given takes the place of both.
    """

    def __init__(self, as_of: datetime.date, model: Entails | None = None) -> None:
        self._as_of = as_of
        self._model = model

    def judge(self, tasks: Sequence[Task]) -> list[Judgement]:
        known = [(text, [each for each in passages if each.known_on(self._as_of)]) for text, passages in tasks]
        reviews = bearings(known, self._read_claims)
        others = [
            (text, other_evidence(passages, own, self._as_of))
            for (text, passages), own in zip(tasks, reviews, strict=True)
        ]
        cases = open_cases(others, self._as_of)
        found = self._weigh(cases)
        return [
            _with_reviews(case.statement, self._judgement(case, found.get(case)), own)
            for case, own in zip(cases, reviews, strict=True)
        ]

    def _read_claims(self, pairs: Sequence[tuple[str, str]], english: bool) -> tuple[list[list[float]], str]:
        reader = self._model or entailment(CAREFUL if english else MULTILINGUAL)
        return reader.read(pairs).tolist(), reader.version

    def _weigh(self, cases: Sequence[Case]) -> dict[Case, Signals]:
        """The signals of each case that has something to read."""
        readable = [case for case in cases if case.readings]
        if self._model:
            return read_cases(self._model, readable)
        found = read_cases(MULTILINGUAL, [case for case in readable if not case.english])
        first = read_cases(QUICK, [case for case in readable if case.english])
        doubtful = [case for case, quick in first.items() if _in_doubt(quick)]
        return found | first | read_cases(CAREFUL, doubtful)

    def _judgement(self, case: Case, found: Signals | None) -> Judgement:
        later = f"Evidence published after {self._as_of.isoformat()} was left out." if case.too_new else None
        if found is None:
            return Judgement.certain(Verdict.NOT_ENOUGH_EVIDENCE, later, hearsay_quotes(case))
        chances = probabilities(found, shipped())
        verdict = decide(found, chances)
        return Judgement(verdict, chances, quotes(case, verdict), later, tuple(case.models))


def _with_reviews(statement: str, judgement: Judgement, reviews: list[Bearing]) -> Judgement:
    if not reviews:
        return judgement
    weighed = with_reviews(statement, judgement.verdict, judgement.probabilities, judgement.quotes, reviews)
    models = dict.fromkeys([*judgement.models, *(each.model for each in reviews if each.model)])
    return Judgement(*weighed, judgement.note, tuple(models))


def _in_doubt(found: Signals) -> bool:
    chances = probabilities(found, shipped())
    return chances[decide(found, chances)] < _SETTLED


def read_cases(model: Entails | str, cases: list[Case]) -> dict[Case, Signals]:
    """Have a model, or the model of that name, read the cases."""
    if not cases:
        return {}
    reader = entailment(model) if isinstance(model, str) else model
    wanted = [(case, reading) for case in cases for reading in case.readings]
    chances = reader.read([(reading.premise, case.statement) for case, reading in wanted])
    for (case, reading), row in zip(wanted, chances.tolist(), strict=True):
        settle(case, reading, row)
    for case in cases:
        supersede(case)
        case.models.append(reader.version)
    return {case: signals(case) for case in cases}
