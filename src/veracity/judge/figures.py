"""Whether the evidence gives the same figures as a statement. Entailment models are weak at this."""

import re
from dataclasses import dataclass, replace
from enum import StrEnum

from veracity.judge.dates import DATE, DAY_OF_YEAR, MONTH, YEAR
from veracity.judge.mentions import Mention, Mentions, mentions
from veracity.judge.quantities import Precision, Quantity

_CONVERSION = 0.02  # the share that rounding may add when a measure is given in another unit
_PREPOSITION = re.compile(r"\b(?:in|on|during)(?: the)? $", re.IGNORECASE)
_UNITLESS = ("count", "rank")
_POINTS = (Precision.EXACT, Precision.ROUNDED, Precision.ABOUT)


class Relation(StrEnum):
    AGREES = "agrees"  # the evidence's figure for the same thing entails the claimed one
    DIFFERS = "differs"  # both cannot be true
    ABSENT = "absent"  # the evidence has no figure for it, or one too vague to tell


@dataclass(frozen=True, slots=True)
class Figure:
    claimed: Quantity
    found: Quantity | None  # None when absent
    relation: Relation


def compare_figures(statement: str, evidence: str) -> list[Figure]:
    """One figure for each quantity of the statement, in order."""
    claims = mentions(statement)
    return [_figure(claimed, claims, mentions(evidence)) for claimed in claims.all]


def other_period(statement: str, evidence: str) -> bool:
    """Whether the statement is tied to a time and the evidence speaks only of others, so that it cannot refute it.

    False for a one-time event, such as a birth, where another date is a contradiction.
    """
    claimed = [each for each in mentions(statement).all if each.quantity.dimension == DATE]
    if not claimed or any(each.event for each in claimed):
        return False
    found = [each for each in mentions(evidence).all if each.quantity.dimension == DATE]
    if all(each.event for each in found):
        return False
    # The same words under another date, with nothing in them that recurs, are taken for a one-time event.
    if any(not one.recurs and _share(one.clause, other.topic) >= 0.7 for one in claimed for other in found):
        return False
    return all(_other_time(one, other) for one in claimed for other in found)


def harmonise(statement: str, evidence: str) -> str:
    """The evidence with each agreeing figure in the statement's words, which leaves a model only the rest to judge."""
    agreeing: dict[Quantity, list[Quantity]] = {}
    for figure in compare_figures(statement, evidence):
        if figure.found and figure.relation is Relation.AGREES:
            agreeing.setdefault(figure.found, []).append(figure.claimed)
    pieces, position = [], 0
    for found in sorted(agreeing, key=lambda quantity: quantity.start):
        claimed = agreeing[found][0]
        # A figure that serves two claimed ones cannot take the words of either.
        if claimed.text.lower() == found.text.lower() or len({each.text for each in agreeing[found]}) > 1:
            continue
        start, wording = found.start, claimed.text
        if claimed.is_date and (preposition := _PREPOSITION.search(evidence, max(position, start - 8), start)):
            own = _PREPOSITION.search(statement, max(0, claimed.start - 8), claimed.start)
            if own or claimed.precision is not Precision.EXACT:  # "on 3 May 1950" becomes "in 1950"
                start, wording = preposition.start(), (own[0] if own else "") + wording
        if statement.startswith(wording) and start > 0 and not (claimed.is_date and wording == claimed.text):
            wording = wording[0].lower() + wording[1:] if wording[1:2].islower() else wording
        pieces += [evidence[position:start], wording]
        position = found.end
    return "".join([*pieces, evidence[position:]])


def _figure(claimed: Mention, statement: Mentions, evidence: Mentions) -> Figure:
    by_relation: dict[Relation, list[Mention]] = {relation: [] for relation in Relation}
    for found in evidence.all:
        relation = _relation(claimed.quantity, found.quantity)
        if relation and (claimed.quantity.is_date or not (_other_time(claimed, found) or _crosswise(claimed, found))):
            by_relation[relation].append(found)

    def closeness(found: Mention) -> float:
        return _closeness(claimed, found)

    agreeing = max(by_relation[Relation.AGREES], key=closeness, default=None)
    compatible = by_relation[Relation.AGREES] + by_relation[Relation.ABSENT]
    rivals = [
        found
        for found in by_relation[Relation.DIFFERS]
        if all(_outranks(found, other, claimed) for other in compatible)
        and _same_thing(claimed, found)
        and not _spoken_for(found, claimed, statement)
    ]
    if rivals:
        return Figure(claimed.quantity, max(rivals, key=closeness).quantity, Relation.DIFFERS)
    if agreeing and _related(claimed, agreeing):
        return Figure(claimed.quantity, agreeing.quantity, Relation.AGREES)
    return Figure(claimed.quantity, None, Relation.ABSENT)


def _relation(claimed: Quantity, found: Quantity) -> Relation | None:
    """What the values alone say; None when they are of different kinds."""
    if claimed.dimension != found.dimension:
        if {claimed.dimension, found.dimension} != {DATE, DAY_OF_YEAR}:
            return None
        dated = claimed if claimed.dimension == DATE else found
        if not dated.high - dated.low < YEAR - 1:
            return None
        in_year = replace(dated, dimension=DAY_OF_YEAR, low=dated.low % YEAR, high=dated.high % YEAR)
        relation = _relation(in_year, found) if dated is claimed else _relation(claimed, in_year)
        return Relation.ABSENT if dated is claimed and relation is Relation.AGREES else relation
    if claimed.low > found.high or found.low > claimed.high:
        return Relation.DIFFERS
    if claimed.edge and found.precision is Precision.RANGE:  # "from 1954 to 1955" and "between 1954 and 1955"
        entailed = claimed.low <= (found.low if claimed.edge == "start" else found.high) <= claimed.high
    elif claimed.is_date or found.precision not in _POINTS:
        entailed = claimed.low <= found.low and found.high <= claimed.high
    else:
        entailed = claimed.low <= found.value <= claimed.high
        if claimed.factor != found.factor and claimed.precision in _POINTS:
            entailed |= abs(claimed.value - found.value) <= _CONVERSION * abs(found.value)
    return Relation.AGREES if entailed else Relation.ABSENT


def _other_time(claimed: Mention, found: Mention) -> bool:
    if not claimed.period or not found.period:
        return False
    return claimed.period[0] > found.period[1] or found.period[0] > claimed.period[1]


def _crosswise(claimed: Mention, found: Mention) -> bool:
    return claimed.quantity.dimension == "length" and len({claimed.aspect, found.aspect} - {None}) == 2


def _share(part: frozenset[str], whole: frozenset[str]) -> float:
    return len(part & whole) / len(part) if part else 0


def _closeness(claimed: Mention, found: Mention) -> float:
    return (
        2 * _same_label(claimed, found)
        + _share(claimed.clause, found.clause)
        + _share(claimed.context, found.context)
        + (claimed.before[:1] == found.before[:1]) / 2
    )


def _same_label(claimed: Mention, found: Mention) -> bool:
    """Whether they date the same kind of event or count the same noun."""
    if claimed.quantity.is_date:
        return claimed.event is not None and claimed.event == found.event
    if claimed.noun and found.noun:
        shorter = min(len(claimed.noun), len(found.noun))
        return claimed.noun[:shorter] == found.noun[:shorter]
    # "5,000 people" and "a population of 5,000"
    return any(one.noun[:1] == tuple(other.before[:1]) != () for one, other in ((claimed, found), (found, claimed)))


def _outranks(rival: Mention, fitting: Mention, claimed: Mention) -> bool:
    """Whether the words plainly give the claimed place to the rival, and the figure that fits to something else."""
    if claimed.quantity.is_date:
        return claimed.event is not None and claimed.event == rival.event and fitting.event not in (None, rival.event)
    if fitting.is_whole and not claimed.is_whole:
        return rival.shares_sentence(fitting)
    if claimed.noun and fitting.noun and not _same_label(claimed, fitting):
        return _same_label(claimed, rival)
    if not rival.shares_sentence(fitting):
        return False
    # "Labour won 30 seats and the Greens won 12"
    own = claimed.lead
    return (
        bool((own & rival.lead) - fitting.lead) and not (own & fitting.lead) - rival.lead and bool(fitting.lead - own)
    )


def _related(claimed: Mention, found: Mention) -> bool:
    """Whether an agreeing value is more than chance. A small count needs more words in common than a date does."""
    quantity = claimed.quantity
    if not claimed.context or not found.context or _same_label(claimed, found):
        return True
    if quantity.is_date and {claimed.event, found.event} == {"birth", "death"}:
        return False
    other_noun = found.context.isdisjoint(claimed.noun) and claimed.context.isdisjoint(found.noun)
    if quantity.dimension in _UNITLESS and claimed.noun and found.noun and other_noun:
        return quantity.value > 20 and quantity.precision in _POINTS and bool(claimed.context & found.context)
    if quantity.precision in _POINTS:
        return quantity.value == found.quantity.value or bool(claimed.context & found.context)
    # Almost any figure is "more than 100" or "before 1990".
    return _same_thing(claimed, found) or _share(claimed.clause, found.context) >= 0.5


def _same_thing(claimed: Mention, found: Mention) -> bool:
    """Whether two figures are so surely for one thing that they must not differ."""
    if not claimed.context or not found.context:
        return not claimed.quantity.is_date or claimed.context == found.context
    if claimed.quantity.is_date:
        alike = _same_label(claimed, found) or _same_occasion(claimed, found) or _same_stretch(claimed, found)
    elif claimed.is_whole != found.is_whole:
        alike = False
    elif _same_label(claimed, found):
        alike = _share(claimed.clause, found.topic) >= 0.5
    elif claimed.quantity.dimension in _UNITLESS and claimed.noun:
        alike = not found.noun and claimed.noun[0] in found.context and _share(claimed.clause, found.topic) >= 0.6
    else:
        alike = _share(claimed.clause, found.topic) >= 0.6 and not _contrasted(claimed, found)
    return alike and not _other_subject(claimed, found)


def _contrasted(claimed: Mention, found: Mention) -> bool:
    """Whether each follows a word that the other lacks: "cut deaths by" and "cut costs by"."""
    pairs = (claimed, found), (found, claimed)
    return all(one.before and one.before[0] in one.lead - other.topic for one, other in pairs)


def _same_stretch(claimed: Mention, found: Mention) -> bool:
    """Whether both dates are the same end of one period."""
    edge = claimed.quantity.edge or {"beginning": "start", "ending": "end"}.get(claimed.event or "")
    if not found.partner or edge != found.quantity.edge:
        return False
    if claimed.partner:
        return _relation(claimed.partner, found.partner) is Relation.AGREES and _share(claimed.lead, found.topic) >= 0.6
    return claimed.event is not None and len(claimed.clause - found.topic) <= 1 < len(claimed.clause)


def _same_occasion(claimed: Mention, found: Mention) -> bool:
    """Whether two dates with no known event between them follow the same words, and are too specific to recur."""
    if claimed.event != found.event or claimed.quantity.edge != found.quantity.edge:
        return False
    if claimed.recurs or found.recurs or len(claimed.lead) < 2 or claimed.before[:2] != found.before[:2]:
        return False
    by_day = all(each.quantity.high - each.quantity.low < MONTH for each in (claimed, found))
    return by_day or claimed.names_occasion


def _other_subject(claimed: Mention, found: Mention) -> bool:
    """Whether the evidence gives the figure to a name of its own, and lacks the statement's."""
    if not claimed.names or not found.names - claimed.context:
        return False
    if found.subject and found.subject <= claimed.subject:  # "Quill" for "Ada Quill"
        return False
    return not claimed.names & found.context or _share(claimed.names, found.surroundings) < 0.7


def _spoken_for(found: Mention, claimed: Mention, statement: Mentions) -> bool:
    """Whether the figure is the evidence for another quantity of the statement."""
    return any(
        _relation(other.quantity, found.quantity) in (Relation.AGREES, Relation.ABSENT)
        and not _swapped(other, found, claimed)
        for other in statement.all
        if other is not claimed
    )


def _swapped(other: Mention, found: Mention, claimed: Mention) -> bool:
    if _same_label(claimed, found) != _same_label(other, found):
        return _same_label(claimed, found) and bool(other.noun or other.event)
    return _share(claimed.lead, found.lead) > _share(other.lead, found.lead) and claimed.shares_sentence(other)
