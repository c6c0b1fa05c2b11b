"""What earlier fact-checks say of a statement. A rating counts, and the claim that was rated asserts nothing."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from veracity.formats.ratings import Truth, is_outright, read_rating
from veracity.judge.case import published
from veracity.judge.figures import Relation, compare_figures, harmonise, other_period
from veracity.judge.negation import denied
from veracity.judge.quantities import find_quantities
from veracity.judge.scope import unmentioned
from veracity.models.encoder import ENGLISH_ENCODER, MULTILINGUAL_ENCODER, encoder
from veracity.records.claims import Quote, Stance
from veracity.records.passages import Passage, Review
from veracity.text.language import is_english
from veracity.text.names import names
from veracity.text.words import terms, words

# For (premise, hypothesis) pairs, and whether they are English: each pair's chances, and the model's version.
Read = Callable[[Sequence[tuple[str, str]], bool], tuple[list[list[float]], str]]

_RELATED = 0.5  # a claim that is less similar than this is not read
_FOLLOWS = 0.8
_ENTAILS, _CONTRADICTS = range(2)
_CONJUNCTION = re.compile(r"\b(?:and|because)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class _Link:
    """A way in which a fact-check would bear on a statement, if the model finds that the two texts stand so."""

    premise: str
    hypothesis: str
    stance: Stance
    note: str | None
    needs: int = _ENTAILS


@dataclass(slots=True, eq=False)
class Bearing:
    """One fact-check, and what it means for a statement."""

    passage: Passage
    review: Review
    english: bool
    links: list[_Link] = field(default_factory=list)
    stance: Stance = Stance.NEUTRAL
    chance: float = 0  # that a link holds; 0 for a claim that is only related
    note: str | None = "rates a related claim, which does not settle this one"
    model: str | None = None  # that read it

    def set_aside(self, by: str) -> None:
        self.stance, self.note = Stance.NEUTRAL, f"superseded by {by}"

    @property
    def quote(self) -> Quote:
        return Quote.of(self.passage, self.stance, self.note)


def bearings(tasks: Sequence[tuple[str, Sequence[Passage]]], read: Read) -> list[list[Bearing]]:
    """For each statement, the fact-checks among its passages that are on its subject, those that bear most first."""
    found = [_related(statement, passages) for statement, passages in tasks]
    for english in (True, False):
        asked = [(each, link) for own in found for each in own if each.english is english for link in each.links]
        pairs = list(dict.fromkeys((link.premise, link.hypothesis) for _, link in asked))
        unread = [pair for pair in pairs if words(pair[0]) != words(pair[1])]
        rows, model = read(unread, english) if unread else ([], None)
        chances = dict(zip(unread, rows, strict=True))
        for bearing, link in asked:
            if (link.premise, link.hypothesis) in chances:
                bearing.model = model
            chance = chances.get((link.premise, link.hypothesis), (1, 0))[link.needs]
            if chance >= _FOLLOWS and chance > bearing.chance:
                bearing.stance, bearing.note, bearing.chance = link.stance, link.note, chance
    for own in found:
        _drop_revised(own)
        own.sort(key=lambda each: (each.stance is Stance.NEUTRAL, not each.chance))
    return found


def _related(statement: str, passages: Sequence[Passage]) -> list[Bearing]:
    distinct = {(each.review, each.url, each.date): each for each in reversed(passages)}
    found = [
        Bearing(each, each.review, is_english(statement) and is_english(each.review.claim))
        for each in reversed(distinct.values())
        if each.review
    ]
    if not found:
        return []
    name = ENGLISH_ENCODER if all(each.english for each in found) else MULTILINGUAL_ENCODER
    own, *others = encoder(name).encode([statement, *(each.review.claim for each in found)])
    similarity = {each: float(vector @ own) for each, vector in zip(found, others, strict=True)}
    related = sorted((each for each in found if similarity[each] >= _RELATED), key=lambda each: -similarity[each])
    for each in related:
        each.links = _links(statement, each)
    return related


def _links(statement: str, bearing: Bearing) -> list[_Link]:
    claim, truth, english = bearing.review.claim, read_rating(bearing.review.rating), bearing.english
    if english and _other_subject(statement, bearing):
        return []

    def follows(premise: str | None, hypothesis: str | None, stance: Stance, note: str | None = None) -> list[_Link]:
        if premise and hypothesis and _may_follow(premise, hypothesis, english):
            return [_Link(harmonise(hypothesis, premise), hypothesis, stance, note)]
        return []

    # Two negative statements are compared as they stand.
    ours, theirs = denied(statement), denied(claim)
    ours, theirs = (None, None) if ours and theirs else (ours, theirs)
    opposite = "rates the opposite claim"
    if truth is Truth.FALSE:
        if _dated(statement) and not _dated(claim):  # that it was false when rated says nothing of another time
            return []
        # Whatever implies a false claim is false. What the claim implies, or merely differs from, may be either.
        return [
            *follows(statement, claim, Stance.REFUTES),
            *follows(ours, claim, Stance.SUPPORTS, opposite),
            *follows(theirs, statement, Stance.SUPPORTS, opposite),
        ]
    if truth is Truth.TRUE:
        figures = [each for each in compare_figures(statement, claim) if each.relation is Relation.DIFFERS]
        rivals = figures if is_outright(bearing.review.rating) and not other_period(statement, claim) else []
        return [
            *follows(claim, statement, Stance.SUPPORTS),
            *follows(claim, ours, Stance.REFUTES, opposite),
            *follows(statement, theirs, Stance.REFUTES, opposite),
            *(
                _Link(
                    claim, statement, Stance.REFUTES, f"gives {each.found.text}, not {each.claimed.text}", _CONTRADICTS
                )
                for each in rivals[:1]
                if each.found and not ours and not theirs and _same_but_for_figures(statement, claim)
            ),
        ]
    return follows(ours or statement, theirs or claim, Stance.NEUTRAL, "the rating says neither true nor false")


def _other_subject(statement: str, bearing: Bearing) -> bool:
    """A fact-check of "the mayor" is not one of every mayor."""
    known = set(terms(f"{bearing.review.claim} {bearing.passage.title} {bearing.review.claimant or ''}"))
    return any(unmentioned(name, known) == name for name in names(statement)[:1])


def _may_follow(premise: str, hypothesis: str, english: bool) -> bool:
    """Entailment models overlook a figure, a name, or one half of a conjunction."""
    figures = compare_figures(hypothesis, premise)
    if not english:  # no words tie two figures together across languages
        return {each.claimed.value for each in figures} == {each.value for each in find_quantities(premise)}
    if any(each.relation is not Relation.AGREES for each in figures):
        return False
    known = set(terms(premise))
    parts = [set(terms(part)) for part in _CONJUNCTION.split(hypothesis)]
    lacks_part = len(parts) > 1 and any(part and unmentioned(part, known) == part for part in parts)
    return not lacks_part and all(unmentioned(name, known) != name for name in names(hypothesis))


def _dated(text: str) -> bool:
    return any(each.is_date for each in find_quantities(text))


def _same_but_for_figures(statement: str, claim: str) -> bool:
    figures = " ".join(each.text for each in find_quantities(statement))
    return not unmentioned(set(terms(statement)) - set(terms(figures)), set(terms(claim)))


def _drop_revised(found: list[Bearing]) -> None:
    """A publisher's later rating of the same claim takes the place of its earlier one."""
    rated: dict[tuple[str, ...], list[Bearing]] = {}
    for each in found:
        if each.review.publisher and each.passage.date:
            rated.setdefault((each.review.publisher, *words(each.review.claim)), []).append(each)
    for same in rated.values():
        last = max(same, key=lambda each: published(each.passage))
        for each in same:
            if each.stance not in (last.stance, Stance.NEUTRAL) and each.passage.date != last.passage.date:
                each.set_aside(f"the same publisher's rating of {last.passage.date}")
