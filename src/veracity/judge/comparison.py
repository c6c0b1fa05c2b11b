"""Statements that only compare two values, and so need no evidence."""

import math
import operator
import re
from collections.abc import Callable

from veracity.judge.dates import DATE, YEAR
from veracity.judge.phrases import any_of, spellings
from veracity.judge.quantities import SCORE, Precision, Quantity, find_quantities
from veracity.text.words import STOP_WORDS

_Test = Callable[[float, float], bool]
_PLAIN = {Precision.EXACT, Precision.ROUNDED}
_LONGEST = 400  # characters
_CONVERSION = 0.01  # the share by which one measure, written in two units, may differ

# Each phrase's test for amounts and its test for dates; None where it says nothing of them.
_RELATIONS: dict[str, tuple[_Test | None, _Test | None]] = spellings(
    {
        "before prior_to earlier_than sooner_than precedes preceded precede predates predate": (None, operator.lt),
        "after later_than more_recent_than more_recently_than newer_than postdates": (None, operator.gt),
        "older_than": (operator.gt, operator.lt),
        "younger_than": (operator.lt, operator.gt),
        "more_than greater_than larger_than bigger_than higher_than above over exceeds exceed >": (operator.gt,) * 2,
        "less_than fewer_than smaller_than lower_than below under <": (operator.lt,) * 2,
        """longer_than taller_than heavier_than wider_than deeper_than farther_than further_than hotter_than warmer_than
        faster_than more_expensive_than more_populous_than""": (operator.gt, None),
        """shorter_than lighter_than narrower_than shallower_than colder_than cooler_than slower_than
        cheaper_than""": (operator.lt, None),
        "at_least greater_than_or_equal_to more_than_or_equal_to >= ≥": (operator.ge,) * 2,
        "at_most less_than_or_equal_to <= ≤": (operator.le,) * 2,
        "the_same_as same_as equal_to equals equal identical_to as_many_as as_much_as = ==": (operator.eq,) * 2,
        "different_from different_to different_than differs_from differ_from unequal_to != ≠": (operator.ne,) * 2,
    }
)
_VERB = r"(?:is|are|was|were|does|do|did|comes?|came)"
_NOT = r"(?P<not>n['’]t| not| no)?"
_BETWEEN = re.compile(
    rf"(?P<left>.+?)(?: {_VERB})?{_NOT}(?: come| much| far)? "
    rf"(?:(?P<relation>{any_of(_RELATIONS)})|(?:in )?the same (?P<noun>\w+) as) (?P<right>.+)",
    re.IGNORECASE,
)
_AFTER_BOTH = re.compile(
    rf"(?P<left>.+?) and (?P<right>.+) (?:are|were){_NOT} "
    r"(?:(?:in )?the same(?: (?P<noun>\w+))?|equal|identical|(?P<relation>different))",
    re.IGNORECASE,
)
_SAME_OF = frozenset(
    """year date day number amount size length height age name person country city town state place nationality
    language genre profession""".split()
)


def settle_comparison(statement: str) -> bool | None:
    """Whether "12 May 1875 is before 1901" holds. None for any other statement, or if the values leave it open."""
    statement = " ".join(statement.split()).rstrip(".")
    if len(statement) > _LONGEST or not (found := _BETWEEN.fullmatch(statement) or _AFTER_BOTH.fullmatch(statement)):
        return None
    noun, relation = (found["noun"] or "").lower(), (found["relation"] or "equals").lower()
    if noun and noun not in _SAME_OF:
        return None
    tests = _RELATIONS["differs from" if relation == "different" else relation]
    holds = _holds(found["left"], found["right"], *tests, by_year=noun == "year")
    return None if holds is None else holds != bool(found["not"])


def _holds(left: str, right: str, of_amounts: _Test | None, of_dates: _Test | None, by_year: bool) -> bool | None:
    of_identity = of_amounts in (operator.eq, operator.ne)
    if of_amounts and of_identity and _name(left) == _name(right):
        return of_amounts(0, 0)
    one, other = _value(left, as_year=of_amounts is None), _value(right, as_year=of_amounts is None)
    if one and other and (one[0].is_date != other[0].is_date):  # 1950 beside 684,360 is a number
        one, other = _value(left, as_count=True), _value(right, as_count=True)
    if not one or not other or one[0].dimension != other[0].dimension or one[0].dimension in (SCORE, "rank"):
        return None
    test = of_dates if one[0].is_date else of_amounts
    if test is None or (one[1] and other[1] and one[1] != other[1]):
        return None
    first, second = one[0], other[0]
    (low, high), (other_low, other_high) = _extent(first, second, by_year), _extent(second, first, by_year)
    alike = (low, high) == (other_low, other_high) and first.precision in _PLAIN
    equal = not first.is_date and first.value == second.value and {first.precision, second.precision} <= _PLAIN
    if equal or (alike and of_identity):
        return test(0, 0)
    possible = [-1] * (low < other_high) + [1] * (high > other_low) + [0] * (low <= other_high and other_low <= high)
    outcomes = {test(order, 0) for order in possible}
    return outcomes.pop() if len(outcomes) == 1 else None


def _name(text: str) -> str:
    return text.casefold().strip("\"'“”‘’. ").removeprefix("the ")


def _value(text: str, as_year: bool = False, as_count: bool = False) -> tuple[Quantity, str] | None:
    """The quantity that is the whole of the text, and the noun that it counts."""
    text = re.sub(r"^(?:the year|the|in|on) ", "", text.strip("\"'“”‘’ "), flags=re.IGNORECASE)
    if text.isdecimal() and len(text) <= 4:
        text += " AD" if as_year else ".0" if as_count else ""
    found = find_quantities(text)
    if not found or found[0].start > 0:
        return None
    quantity, rest = found[0], text[found[-1].end :].split()
    if len(found) == 2 and found[1].edge == "end":
        period = (quantity.value, quantity.low, found[1].high)
        quantity = Quantity(text, 0, found[1].end, quantity.dimension, *period, Precision.RANGE)
    elif len(found) > 1:
        return None
    if rest and (quantity.is_date or len(rest) > 1 or rest[0] in STOP_WORDS or not rest[0].islower()):
        return None
    return quantity, "".join(rest).removesuffix("s")


def _extent(quantity: Quantity, beside: Quantity, by_year: bool) -> tuple[float, float]:
    if quantity.dimension == DATE and by_year:
        return quantity.low - quantity.low % YEAR, quantity.high - quantity.high % YEAR
    if quantity.is_date or quantity.precision is not Precision.EXACT:
        return quantity.low, quantity.high
    converted = quantity.factor != beside.factor and not math.isclose(quantity.value, beside.value)
    slack = abs(quantity.value) * _CONVERSION / 2 if converted else 0
    return round(quantity.value - slack, 9), round(quantity.value + slack, 9)
