"""All that is seen of a summary beside its source, before any of it is weighed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from veracity.judge.long_source import Grounds, LongSource
from veracity.judge.signals import log_odds
from veracity.models.entailment import entailment
from veracity.records.errors import InputError
from veracity.records.summaries import Pair
from veracity.text.language import is_english
from veracity.text.words import terms, words
from veracity.verify.summaries.details import Details, Mismatch
from veracity.verify.summaries.statements import Statement, statements

LONGEST_SOURCE, LONGEST_SUMMARY = 5_000_000, 200_000  # characters
_BRIEF, _WIDE = 2, 450  # statements, and tokens of their premises


@dataclass(frozen=True, slots=True)
class Opinion:
    """An entailment model's, in log-odds."""

    doubt: float  # against the statement following from the source
    contradiction: float
    model: str


@dataclass(slots=True, eq=False)
class Reading:
    statement: Statement
    grounds: Grounds
    mismatches: list[Mismatch]
    novelty: float  # the share of its words that the source lacks; 0 outside English
    wide_premise: str | None = None  # in a brief summary, where one sentence draws on much of the source
    first: Opinion | None = None
    second: Opinion | None = None
    wide: Opinion | None = None
    advice: float = 0  # a language model's, in log-odds of a flaw
    note: str = ""

    def strength(self, rule: str) -> float:
        return max((each.strength for each in self.mismatches if each.rule == rule), default=0)


def open_pair(pair: Pair) -> list[Reading]:
    """A reading for each statement of the summary. Raises InputError for a pair that cannot be compared."""
    for name, text, limit in (("source", pair.source, LONGEST_SOURCE), ("summary", pair.summary, LONGEST_SUMMARY)):
        if len(text) > limit:
            raise InputError(f"The {name} has {len(text):,} characters, and the limit is {limit:,}.")
    if not (said := statements(pair.summary)):
        raise InputError("The summary has no statement in it.")
    source, details = _opened(pair.source)
    mismatches = details.mismatches(pair.summary)
    readings = []
    for each, grounds in zip(said, source.grounds([each.text for each in said], is_english(pair.summary)), strict=True):
        own = terms(each.text) if grounds.english else []
        inside = [one for one in mismatches if each.start <= one.start < each.end]
        readings.append(Reading(each, grounds, inside, sum(map(source.lacks, own)) / max(len(own), 1)))
    if len(said) <= _BRIEF and (english := [each for each in readings if each.grounds.english]):
        wider = source.grounds([each.statement.text for each in english], True, _WIDE)
        for reading, grounds in zip(english, wider, strict=True):
            reading.wide_premise = grounds.premise
    return readings


def opinions(model: str, readings: Sequence[Reading], wide: bool = False) -> list[Opinion]:
    if not readings:
        return []
    reader = entailment(model)
    pairs = [((wide and each.wide_premise) or each.grounds.premise, each.statement.text) for each in readings]
    chances = reader.read(pairs).tolist()
    return [Opinion(-log_odds(yes), log_odds(no), reader.version) for yes, no, _ in chances]


@lru_cache(maxsize=4)  # a source often has several summaries in a row
def _opened(source: str) -> tuple[LongSource, Details]:
    if not words(source):
        raise InputError("The source has no text.")
    return LongSource(source), Details(source)
