"""The few numbers from which a verdict's probabilities are computed. None counts the passages."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from veracity.judge.case import Case, Reading
from veracity.judge.figures import Relation, compare_figures
from veracity.judge.scope import unmentioned
from veracity.judge.selection import Sentence, vocabulary
from veracity.judge.stances import DECIDED, LEAST
from veracity.text.names import names
from veracity.text.words import terms

_COMPARED = 60  # sentences, the most relevant, in which the statement's figures and phrases are looked for


@dataclass(frozen=True, slots=True)
class Signals:
    # What the entailment model found, in log-odds:
    support: float  # of the strongest reading
    refutation: float
    main_support: float  # of all the best sentences together
    main_refutation: float
    lean: float  # support less refutation, averaged over voices
    best_lean: float
    several: bool  # whether there is more than one reading, so that a disagreement is possible
    assent: float  # the strongest support among passages read alone
    dissent: float
    clash: float  # how firmly two passages that both address the whole statement take opposite sides
    # How closely the evidence matches the statement, from 0 to 1 except where said:
    similarity: float  # in meaning
    phrases: float  # the share of the statement's pairs of neighbouring words that it has
    one_source: float  # the share of the match that a single document gives
    missing_names: int  # words of the statement's names that it lacks, up to 2
    missing_figure: bool
    # What kind of statement it is, from 0 to 1:
    specific: float  # how much it rests on names
    brief: float  # entailment models are most reliable on a few words


def in_force(case: Case) -> list[Reading]:
    """The readings that count, the main one first.

    The reading of all together is not one of them if it holds a superseded source, or lacks a debunk that applies.
    """
    current = [reading for reading in case.alone if not reading.superseded_by]
    debunked = any(reading.debunks and reading.refutation > DECIDED for reading in current)
    if len(current) == len(case.alone) and not debunked:
        return case.readings
    return sorted(current, key=lambda reading: -max(reading.support, reading.refutation))


def signals(case: Case) -> Signals:
    selector, readings = case.selector, in_force(case)
    alone = [reading for reading in readings if reading is not case.together] or readings
    supporter, refuter = max(alone, key=lambda each: each.support), max(alone, key=lambda each: each.refutation)
    leans: dict[int | None, list[float]] = {}
    for reading in alone:
        leans.setdefault(reading.voice, []).append(log_odds(reading.support) - log_odds(reading.refutation))

    claimed = terms(case.statement)
    text = selector.premise(sorted(case.consulted, key=selector.relevance, reverse=True)[:_COMPARED])
    # Words can be matched only within one language, and capitals mark names only in some.
    named = names(case.statement) if case.english else []
    known, pairs = vocabulary(case.consulted), set(pairwise(claimed))
    brief = _clip((9 - len(set(claimed))) / 5)
    square = _clip((min(selector.coverage(each.sentences) for each in (supporter, refuter)) - 0.4) / 0.3)
    return Signals(
        support=log_odds(max(reading.support for reading in readings)),
        refutation=log_odds(max(reading.refutation for reading in readings)),
        main_support=log_odds(readings[0].support),
        main_refutation=log_odds(readings[0].refutation),
        lean=fmean(map(fmean, leans.values())),
        best_lean=max(map(max, leans.values())),
        several=len(readings) > 1,
        assent=log_odds(supporter.support),
        dissent=log_odds(refuter.refutation),
        clash=max(brief, square) * max(0, log_odds(min(supporter.support, refuter.refutation))),
        similarity=selector.closest(sentence for reading in readings for sentence in reading.sentences),
        phrases=len(pairs.intersection(pairwise(terms(text)))) / max(len(pairs), 1),
        one_source=max(map(selector.coverage, _by_document(case.consulted))) / (selector.coverage(case.consulted) or 1),
        missing_names=min(2, len({term for name in named for term in unmentioned(name, known)})),
        missing_figure=any(figure.relation is Relation.ABSENT for figure in compare_figures(case.statement, text)),
        specific=_clip(len(named) / 3),
        brief=brief,
    )


def _by_document(sentences: list[Sentence]) -> Iterable[list[Sentence]]:
    documents: dict[object, list[Sentence]] = {}
    for sentence in sentences:
        documents.setdefault(sentence.document, []).append(sentence)
    return documents.values()


def log_odds(probability: float) -> float:
    probability = min(max(probability, LEAST), 1 - LEAST)
    return math.log(probability / (1 - probability))


def _clip(share: float) -> float:
    return min(1, max(0, share))
