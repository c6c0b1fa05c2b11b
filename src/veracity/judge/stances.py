"""Corrects what the entailment model made of each reading, where it is known to be weak."""

from collections.abc import Sequence

from veracity.judge.case import Case, Reading
from veracity.judge.figures import Relation, compare_figures, other_period
from veracity.judge.scope import changeable, other_subject
from veracity.judge.selection import vocabulary
from veracity.text.words import terms

LEAST = 1e-4  # about the smallest probability that the models give
DECIDED = 0.5
_SURE, _SILENT = 0.998, 0.002
_SAME_WORDS = 0.75


def settle(case: Case, reading: Reading, chances: Sequence[float]) -> None:
    """Set the reading's support, refutation and note from the model's probabilities."""
    support, refutation, note = float(chances[0]), float(chances[1]), None
    statement, premise = case.statement, reading.premise
    differing = [each for each in compare_figures(statement, premise) if each.relation is Relation.DIFFERS]
    if reading.debunks:
        # That one claim is false says nothing of a different one.
        support, refutation = LEAST, LEAST if differing else support
        note = "reports the claim in order to debunk it" if refutation > DECIDED else None
    elif elsewhere := (differing or refutation > support) and _elsewhere(case, reading):
        note = elsewhere if refutation > DECIDED else None
        support = refutation = min(support, _SILENT)
    elif differing and (found := differing[0].found) and _speaks_to_it(case, reading, support + refutation):
        support, refutation, note = (
            LEAST,
            max(refutation, _SURE),
            f"gives {found.text}, not {differing[0].claimed.text}",
        )
    reading.support, reading.refutation, reading.note = support, refutation, note


def _elsewhere(case: Case, reading: Reading) -> str | None:
    if case.english and other_subject(case.statement, reading.premise, case.context(reading)):
        return "about another subject"
    return "about another time" if other_period(case.statement, reading.premise) else None


def _speaks_to_it(case: Case, reading: Reading, decided: float) -> bool:
    """Whether a differing figure stands in a sentence that otherwise says the same thing."""
    words = {term for term in terms(case.statement) if not term.isdecimal()}
    return decided > DECIDED or len(words & vocabulary(reading.sentences)) >= _SAME_WORDS * len(words)


def supersede(case: Case) -> None:
    """On how things stand now, the newest source that takes a side sets aside older ones that take the other."""
    for reading in case.alone:
        reading.superseded_on = None
    dated = [(each.date, each) for each in case.alone if each.date and max(each.support, each.refutation) > DECIDED]
    if not dated or not changeable(case.statement):
        return
    latest = max(date for date, _ in dated)
    sides = {each.support > DECIDED for date, each in dated if date == latest}
    for _, reading in dated:
        if (reading.support > DECIDED) not in sides:
            reading.superseded_on = latest
