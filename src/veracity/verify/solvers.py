"""What carries out the Question and Verify steps of a program."""

import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

from veracity.judge.case import Case, Reading, open_cases
from veracity.judge.figures import Relation, compare_figures
from veracity.judge.judge import Judge, Judgement, Task
from veracity.judge.quantities import find_quantities
from veracity.judge.scope import changeable, unmentioned
from veracity.judge.selection import Sentence, vocabulary
from veracity.models.reader import Span, reader
from veracity.records.claims import Quote, Stance, Verdict
from veracity.records.passages import Passage
from veracity.text.names import names
from veracity.text.words import terms

_FOUND = 14.0  # the reader always points somewhere; below this strength it has found nothing
_PASSAGES, _BUDGET = 4, 130  # read for one question, and the tokens of each
_AS_GOOD = 3.0  # a gap in strength
_ASKS_FOR_SUBJECT = re.compile(
    r"who(?= (?!did |does |do )(?!(?:is|was) .* (?:by|to|with|for)\?))|what(?= (?:is|was) the capital)", re.I
)
_ASKS_FOR_FIGURE = re.compile(r"when\b|(?:in )?wh\w+ year\b|how (?:many|much|old|tall|high|long|deep)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Answer:
    text: str | None
    confidence: float | None = None
    quotes: tuple[Quote, ...] = ()
    note: str | None = None
    models: tuple[str, ...] = ()
    disputed: bool = False  # there is no text because sources disagree


@dataclass(frozen=True, slots=True)
class _Candidate:
    text: str
    span: Span
    sentence: Sentence


NO_ANSWER = Answer(None, note="The evidence does not answer this.")


class Solver(Protocol):
    def verify(self, tasks: Sequence[Task]) -> list[Judgement]: ...

    def answer(self, tasks: Sequence[Task]) -> list[Answer]: ...


class DefaultSolver:
    """The judge, and a reader that answers with the evidence's own words."""

    def __init__(self, as_of: datetime.date) -> None:
        self._as_of = as_of
        self.verify = Judge(as_of).judge

    def answer(self, tasks: Sequence[Task]) -> list[Answer]:
        cases = open_cases(tasks, self._as_of)
        wanted = [(case, reading) for case in cases if case.english for reading in answering(case)]
        spans = reader().answer([(reading.premise, case.statement) for case, reading in wanted]) if wanted else []
        found: dict[Case, list[_Candidate]] = {case: [] for case in cases}
        for (case, reading), span in zip(wanted, spans, strict=True):
            text = reading.premise[span.start : span.end]
            candidate = _Candidate(text, span, holding(text, reading))
            if span.strength >= _FOUND and _fits(case.statement, candidate):
                found[case].append(candidate)
        return self._vetted(tasks, [_best(case, found[case]) for case in cases])

    def _vetted(self, tasks: Sequence[Task], answers: list[Answer]) -> list[Answer]:
        """The reader takes a translator for the author, so the judge checks each answer that makes a statement."""
        statements = {
            at: (answer.text + question[asks.end() :].rstrip("? ") + ".", passages)
            for at, ((question, passages), answer) in enumerate(zip(tasks, answers, strict=True))
            if answer.text and (asks := _ASKS_FOR_SUBJECT.match(question))
        }
        for at, judgement in zip(statements, self.verify(list(statements.values())), strict=True):
            if judgement.verdict is Verdict.CONFLICTING:
                answers[at] = Answer(None, quotes=judgement.quotes, note="Sources disagree.", disputed=True)
            elif judgement.verdict is not Verdict.SUPPORTED:
                answers[at] = NO_ANSWER
        return answers


def answering(case: Case) -> list[Reading]:
    """The best of each passage that mentions everyone whom a question names; failing that, of all together."""
    selector = case.selector
    if not case.together:
        return []
    by_passage: dict[Passage, list[Sentence]] = {}
    for sentence in sorted(selector.similarity, key=selector.relevance, reverse=True):
        if not sentence.report:
            by_passage.setdefault(sentence.passage, []).append(sentence)
    fitting = islice((own for own in by_passage.values() if _mentions_all(case.statement, vocabulary(own))), _PASSAGES)
    alone = [Reading(chosen, selector.premise(chosen)) for chosen in (selector.choose(own, _BUDGET) for own in fitting)]
    together = Reading(case.together.sentences, selector.premise(case.together.sentences))
    return alone or [together] * _mentions_all(case.statement, case.context(together))


def holding(answer: str, reading: Reading) -> Sentence:
    """The sentence of a reading that holds most of an answer."""
    wanted = set(terms(answer))
    return max(reading.sentences, key=lambda each: len(wanted & (each.terms | each.title)))


def _mentions_all(question: str, known: frozenset[str]) -> bool:
    return all(2 * len(unmentioned(name, known)) < len(name) for name in names(question))


def _fits(question: str, candidate: _Candidate) -> bool:
    if _ASKS_FOR_FIGURE.match(question):
        sentence = candidate.sentence
        subject = [sentence, sentence.previous] if sentence.leans_back and sentence.previous else [sentence]
        return bool(find_quantities(candidate.text)) and _mentions_all(question, vocabulary(subject))
    return not set(terms(candidate.text)) <= set(terms(question))


def _best(case: Case, found: list[_Candidate]) -> Answer:
    if not case.english:
        return Answer(None, note="The built-in reader answers questions in English only.")
    if not found:
        return NO_ANSWER
    newest_first = changeable(case.statement)

    def recency(candidate: _Candidate) -> datetime.date:
        return (newest_first and candidate.sentence.span.date) or datetime.date.min

    best = max(found, key=lambda each: (recency(each), each.span.strength))
    quotes, models = (Quote.of(best.sentence.span, Stance.SUPPORTS),), (reader().version,)
    for rival in found:
        as_good = recency(rival) == recency(best) and rival.span.strength >= best.span.strength - _AS_GOOD
        if as_good and any(each.relation is Relation.DIFFERS for each in compare_figures(best.text, rival.text)):
            both = (*quotes, Quote.of(rival.sentence.span, Stance.REFUTES))
            return Answer(None, None, both, f"Sources disagree: {best.text} or {rival.text}.", models, disputed=True)
    return Answer(best.text, best.span.probability, quotes, models=models)
