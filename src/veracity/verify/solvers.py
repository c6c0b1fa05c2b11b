"""What carries out the Question and Verify steps of a program."""

import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

from veracity.judge.case import Case, Reading, open_cases
from veracity.judge.judge import Judge, Judgement, Task
from veracity.judge.quantities import find_quantities
from veracity.judge.scope import changeable, unmentioned
from veracity.judge.selection import Sentence, vocabulary
from veracity.models.reader import Span, reader
from veracity.records.claims import Quote, Stance
from veracity.records.passages import Passage
from veracity.text.names import names
from veracity.text.words import terms

_FOUND = 14.0  # the reader always points somewhere; below this strength it has found nothing
_PASSAGES, _BUDGET = 4, 130  # read for one question, and the tokens of each
_ASKS_FOR_FIGURE = re.compile(r"when\b|(?:in )?wh\w+ year\b|how (?:many|much|old|tall|high|long|deep)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Answer:
    text: str | None
    confidence: float | None = None
    quotes: tuple[Quote, ...] = ()
    note: str | None = None
    models: tuple[str, ...] = ()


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
        found: dict[Case, list[tuple[Reading, Span]]] = {case: [] for case in cases}
        for (case, reading), span in zip(wanted, spans, strict=True):
            if span.strength >= _FOUND and _fits(case.statement, reading.premise[span.start : span.end]):
                found[case].append((reading, span))
        return [_best(case, found[case]) for case in cases]


def answering(case: Case) -> list[Reading]:
    """The best of each passage that mentions everyone whom a question names; failing that, of all together."""
    selector = case.selector

    def mentions_all(known: frozenset[str]) -> bool:
        return all(2 * len(unmentioned(name, known)) < len(name) for name in names(case.statement))

    if not case.together:
        return []
    by_passage: dict[Passage, list[Sentence]] = {}
    for sentence in sorted(selector.similarity, key=selector.relevance, reverse=True):
        if not sentence.report:
            by_passage.setdefault(sentence.passage, []).append(sentence)
    fitting = islice((own for own in by_passage.values() if mentions_all(vocabulary(own))), _PASSAGES)
    alone = [Reading(chosen, selector.premise(chosen)) for chosen in (selector.choose(own, _BUDGET) for own in fitting)]
    together = Reading(case.together.sentences, selector.premise(case.together.sentences))
    return alone or [together] * mentions_all(case.context(together))


def showing(answer: str, reading: Reading) -> tuple[Quote, ...]:
    """The sentence of a reading that holds most of an answer."""
    wanted = set(terms(answer))
    sentence = max(reading.sentences, key=lambda each: len(wanted & (each.terms | each.title)))
    return (Quote.of(sentence.span, Stance.SUPPORTS),)


def _fits(question: str, answer: str) -> bool:
    if _ASKS_FOR_FIGURE.match(question):
        return bool(find_quantities(answer))
    return not set(terms(answer)) <= set(terms(question))


def _best(case: Case, found: list[tuple[Reading, Span]]) -> Answer:
    if not case.english:
        return Answer(None, note="The built-in reader answers questions in English only.")
    if not found:
        return NO_ANSWER
    newest_first = changeable(case.statement)
    reading, span = max(
        found, key=lambda each: (newest_first and (each[0].date or datetime.date.min), each[1].strength)
    )
    text = reading.premise[span.start : span.end]
    return Answer(text, span.probability, showing(text, reading), models=(reader().version,))
