"""Corrects what the entailment model made of each reading, where it is known to be weak."""

from collections.abc import Sequence

from veracity.judge.case import Case, Reading
from veracity.judge.figures import Relation, compare_figures, other_period
from veracity.judge.quantities import find_quantities
from veracity.judge.scope import changeable, only_intended, other_subject
from veracity.judge.selection import vocabulary
from veracity.text.names import names
from veracity.text.words import terms

LEAST = 1e-4  # about the smallest probability that the models give
DECIDED = 0.5
_SURE, _SILENT = 0.998, 0.002
_OUTRIGHT = 0.9
_SAME_WORDS = 0.75
_UNRELATED = 0.4  # cosine


def settle(case: Case, reading: Reading, chances: Sequence[float]) -> None:
    """Set the reading's support, refutation and note from the model's probabilities."""
    support, refutation, note = float(chances[0]), float(chances[1]), None
    differing = _differing(case, reading)
    if reading.debunks:
        # That one claim is false says nothing of a different one.
        support, refutation = LEAST, LEAST if differing else support
        note = "reports the claim in order to debunk it" if refutation > DECIDED else None
    elif elsewhere := (differing or refutation > support) and _elsewhere(case, reading):
        note = elsewhere if refutation > DECIDED else None
        support = refutation = min(support, _SILENT)
    elif differing:
        if support + refutation > DECIDED or _same_words(case, reading):
            refutation, note = max(refutation, _SURE), differing
        support = LEAST
    elif case.english and support < _OUTRIGHT and only_intended(case.statement, reading.sentences[0].span.text):
        support = min(support, _SILENT)
    reading.support, reading.refutation, reading.note = support, refutation, note


def _differing(case: Case, reading: Reading) -> str | None:
    """A note on the first figure that the reading gives differently."""
    figures = compare_figures(case.statement, reading.premise)
    if not case.english and len(figures) == 1 and len(theirs := find_quantities(reading.premise)) == 1:
        # Across languages no words tie two figures together, but with one on each side none are needed.
        figures = compare_figures(figures[0].claimed.text, theirs[0].text)
    differing = (each for each in figures if each.relation is Relation.DIFFERS)
    return next((f"gives {each.found.text}, not {each.claimed.text}" for each in differing if each.found), None)


def _elsewhere(case: Case, reading: Reading) -> str | None:
    if other_subject(case.statement, reading.premise, case.context(reading), case.english):
        return "about another subject"
    if only_namesake(case, reading):
        return "about another matter"
    return "about another time" if other_period(case.statement, reading.premise) else None


def only_namesake(case: Case, reading: Reading) -> bool:
    """Whether a name is all that they share, in words and in meaning. The models take that for a contradiction."""
    named = set().union(*names(case.statement))
    said = set(terms(case.statement)) - named
    if not (case.english and named and said) or said & vocabulary(reading.sentences):
        return False
    return case.selector.closest(reading.sentences) < _UNRELATED


def _same_words(case: Case, reading: Reading) -> bool:
    """Whether, figures apart, the reading says the same thing as the statement."""
    figures = " ".join(quantity.text for quantity in find_quantities(case.statement))
    words = set(terms(case.statement)) - set(terms(figures))
    return len(words & vocabulary(reading.sentences)) >= _SAME_WORDS * len(words)


def supersede(case: Case) -> None:
    """A correction sets aside its own document. On how things stand now, the newest source sets aside older ones."""
    for reading in case.alone:
        reading.superseded_by = None
    decided = [reading for reading in case.alone if max(reading.support, reading.refutation) > DECIDED]
    for correction in (reading for reading in decided if reading.corrects):
        for reading in decided:
            same_document = reading.sentences[0].document == correction.sentences[0].document
            if same_document and not reading.corrects and (reading.support > DECIDED) != (correction.support > DECIDED):
                reading.superseded_by = "a correction"
    dated = {reading: reading.date for reading in decided if reading.date and not reading.superseded_by}
    newest = [reading for reading, date in dated.items() if date == max(dated.values())]
    if newest and changeable(case.statement, newest[0].premise):
        sides = {reading.support > DECIDED for reading in newest}
        for reading in dated:
            if (reading.support > DECIDED) not in sides:
                reading.superseded_by = f"a source of {newest[0].date}"
