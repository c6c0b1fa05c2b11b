"""One verdict from fact-checks and the rest of the evidence."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import replace

from veracity.judge.case import published
from veracity.judge.reviews import Bearing
from veracity.judge.scope import changeable
from veracity.records.claims import Quote, Stance, Verdict
from veracity.records.passages import Passage

_TRUST = 0.95  # in a rating of the very same claim. It is a convention, and was not fitted to data
_RELATED_SHOWN = 2
_VERDICTS = {Stance.SUPPORTS: Verdict.SUPPORTED, Stance.REFUTES: Verdict.REFUTED}
_SIDES = {verdict: {side} for side, verdict in _VERDICTS.items()} | {Verdict.CONFLICTING: set(_VERDICTS)}


def other_evidence(passages: Sequence[Passage], found: Sequence[Bearing], as_of: datetime.date) -> list[Passage]:
    """All but the fact-checks. Where one rates this very claim, its article, which retells the claim, goes too."""
    rating = [each.passage for each in found if each.stance is not Stance.NEUTRAL or "superseded" in (each.note or "")]
    links = {each.url for each in rating if each.url}
    articles = {
        name
        for each in rating
        if each.document
        for name in (f"{each.document}#article", each.document.partition("#review-")[0])
    }
    return [
        each
        for each in passages
        # One that is too new stays, for the result to say that it was left out.
        if not each.known_on(as_of) or not (each.review or each.url in links or each.document in articles)
    ]


def with_reviews(
    statement: str, verdict: Verdict, chances: Mapping[Verdict, float], quotes: Sequence[Quote], found: list[Bearing]
) -> tuple[Verdict, dict[Verdict, float], tuple[Quote, ...]]:
    """The verdict, probabilities and quotes of the other evidence, once the fact-checks are taken in."""
    others = _SIDES.get(verdict, set())
    rated = [each for each in found if each.stance is not Stance.NEUTRAL]
    dates = [each.date for each in quotes if each.stance in others]
    if rated and len(others) == 1 and changeable(statement) and all(dates) and all(e.passage.date for e in rated):
        # On how things stand now, the newest source counts, whether or not it is a fact-check.
        newest, last_rated = max(filter(None, dates)), max(published(each.passage) for each in rated)
        dissenting = [each for each in rated if each.stance not in others]
        for each in dissenting if newest > last_rated else ():
            each.set_aside(f"a source of {newest}")
        if newest < last_rated and dissenting == rated:
            note = f"superseded by a source of {last_rated}"
            quotes, others = [replace(each, note=note) if each.stance in others else each for each in quotes], set()
        rated = [each for each in rated if each.stance is not Stance.NEUTRAL]

    bearing = [each.quote for each in found if each.chance]
    if not rated:
        related = [] if others or bearing else [each.quote for each in found[:_RELATED_SHOWN]]
        return verdict, dict(chances), (*quotes, *bearing, *related)
    sides = others | {each.stance for each in rated}
    decided = Verdict.CONFLICTING if len(sides) > 1 else _VERDICTS[rated[0].stance]
    by_side = (
        max([_TRUST * each.chance for each in rated if each.stance is side] + [chances[verdict]] * (side in others))
        for side in sides
    )
    sure = min(by_side)
    probabilities = {each: sure if each is decided else (1 - sure) / (len(Verdict) - 1) for each in Verdict}
    # What only leans one way, or touches on the statement, adds nothing to a rating.
    return decided, probabilities, (*bearing, *(quotes if verdict in _SIDES else ()))
