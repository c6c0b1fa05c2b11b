"""Figures and dates that the source lacks, gives differently, or gives for something else."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from operator import itemgetter
from typing import NamedTuple

from veracity.judge.dates import DATE, DAY_OF_YEAR, MONTH, MONTHS, YEAR
from veracity.judge.numerals import read_numeral
from veracity.judge.quantities import Precision, Quantity, find_quantities
from veracity.verify.summaries.details.lexicon import ALIASES, NUMBER_WORDS, WEEKDAYS
from veracity.verify.summaries.details.mismatch import Mismatch, replacement
from veracity.verify.summaries.details.prose import Prose
from veracity.verify.summaries.details.swaps import Slot, swaps

_WEEKDAY = "weekday"
_LABEL = "label"
_UNITLESS = ("count", "rank", _LABEL)
_NEAREST = 6  # sentences searched for the figure's place
_BOUND = 0.25  # "over 80" may stand for this share more
_ROUNDING = 0.03
_SMALL = 12  # up to here a count may come from counting, and matches another by chance
_OCCURRENCES = 50  # of one value, that are looked at
_DIGITS = re.compile(r"\d+")


class Figure(NamedTuple):
    quantity: Quantity
    place: range
    numbers: frozenset[float]  # as they are written, without scale or unit


class Figures:
    def __init__(self, source: Prose) -> None:
        self._source = source
        self._by_sentence: dict[int, list[Figure]] = defaultdict(list)
        self._by_number: dict[float, list[Figure]] = defaultdict(list)
        self._sorted = sorted(_figures(source), key=lambda figure: _size(figure.quantity))
        self._sizes = [_size(figure.quantity) for figure in self._sorted]
        for figure in self._sorted:
            self._by_sentence[source.sentence_of(figure.place)].append(figure)
            for number in figure.numbers:
                self._by_number[number].append(figure)
        self._implied = {number for word, number in NUMBER_WORDS.items() if word in source.vocabulary}

    def mismatches(self, summary: Prose, *, same_language: bool) -> Iterator[Mismatch]:
        figures = [
            figure
            for figure in _figures(summary)
            if figure.quantity.dimension != _LABEL
            or summary.plain_at(figure.place.start - 1) not in ALIASES  # COVID-19
        ]
        if same_language:
            yield from self._in_place(summary, figures)
            return
        for figure in figures:
            if _DIGITS.search(figure.quantity.text) and not (self._agreeing(figure) or self._in_parts(figure)):
                yield self._new(figure, summary, 0.8 * self._telling(figure))

    def _in_place(self, summary: Prose, figures: list[Figure]) -> Iterator[Mismatch]:
        source = self._source
        by_sentence = defaultdict(list)
        for figure in figures:
            by_sentence[summary.sentence_of(figure.place)].append(figure)
        slots = []
        for figure in figures:
            around, beside = summary.around(figure.place), by_sentence[summary.sentence_of(figure.place)]
            near = [each for at, _ in source.nearest(set(around), _NEAREST) for each in self._by_sentence[at]]
            rivals = [
                (_fit(summary, figure, source, each), each)
                for each in near
                if _same_kind(figure.quantity, each.quantity) and not _agrees(figure, each)
            ]
            if agreeing := [each for each in near if _agrees(figure, each)] + self._agreeing(figure):
                own = max(_fit(summary, figure, source, each) for each in agreeing)
                slots.append(Slot(figure, figure.place, own, rivals))
                if all(len(source.around(each.place)) > 1 for each in agreeing):  # "He was 59." fits anywhere
                    yield from self._misplaced(summary, slots[-1], beside)
            elif not self._in_parts(figure):
                strength = self._telling(figure) * (0.3 if self._is_derived(figure, near) else 1)
                free = [pair for pair in rivals if not any(_agrees(other, pair[1]) for other in beside)]
                fit, rival = max(free, key=itemgetter(0), default=(0, None))
                if rival and fit >= 0.8:
                    yield self._other(figure, summary, rival, min(1, strength * (0.7 + fit / 4)))
                else:
                    yield self._new(figure, summary, strength)
        for figure, rival, strength in swaps(summary, slots, _agrees):
            yield self._other(figure, summary, rival, strength)

    def _misplaced(self, summary: Prose, slot: Slot[Figure], beside: list[Figure]) -> Iterator[Mismatch]:
        """The source has the figure, but its words give this place to another."""
        source, figure = self._source, slot.item
        free = [
            (fit - 1.5 * slot.fit, rival)
            for fit, rival in slot.rivals
            if fit - 1.5 * slot.fit >= 0.7
            and all(_fit(summary, other, source, rival) < fit - 0.5 for other in beside if _agrees(other, rival))
            and (figure.quantity.dimension not in _UNITLESS or _noun(summary, figure) == _noun(source, rival))
        ]
        if free:
            lead, rival = max(free, key=itemgetter(0))
            yield self._other(figure, summary, rival, min(0.7, lead / 3.5))

    def _agreeing(self, figure: Figure) -> list[Figure]:
        size = _size(figure.quantity)
        reach = YEAR * 10 if figure.quantity.dimension == DATE else size * _BOUND
        middle = bisect_left(self._sizes, size)
        first = max(bisect_left(self._sizes, size - reach), middle - _OCCURRENCES)
        last = min(bisect_right(self._sizes, size + reach), middle + _OCCURRENCES)
        written_alike = [each for number in figure.numbers for each in self._by_number[number][:_OCCURRENCES]]
        return [each for each in (*self._sorted[first:last], *written_alike) if _agrees(figure, each)]

    def _in_parts(self, figure: Figure) -> bool:
        """Whether the source has it in pieces: a range's two ends, a day here and its year there, or "twice" for 2."""
        quantity = figure.quantity
        if quantity.is_date:
            months = [word for word in quantity.text.lower().split() if word in MONTHS]
            if not all(month in self._source.vocabulary or month[:3] in self._source.vocabulary for month in months):
                return False
            return all(self._by_number[number] or self._is_short_year(number) for number in figure.numbers)
        if len(figure.numbers) > 1:
            return all(self._by_number[number] for number in figure.numbers)
        return bool(figure.numbers & self._implied)

    def _is_short_year(self, number: float) -> bool:
        return 1900 < number < 2100 and any(
            self._source.text.endswith(("-", "–", "/", "FY", "'", "’"), 0, self._source.words[at].start)
            for each in self._by_number[number % 100][:_OCCURRENCES]
            for at in each.place
            if self._source.words[at].plain == f"{number % 100:02.0f}"
        )

    def _is_derived(self, figure: Figure, near: list[Figure]) -> bool:
        """Whether it is the sum or difference of figures that stand together."""
        claimed = figure.quantity
        if claimed.is_date or claimed.dimension == _WEEKDAY:
            return False
        for sentence in {self._source.sentence_of(each.place) for each in near}:
            values = [
                each.quantity.value
                for each in self._by_sentence[sentence][:_SMALL]
                if each.quantity.dimension == claimed.dimension
            ]
            results = [sum(values)]
            results += [result for one, other in combinations(values, 2) for result in (one + other, abs(one - other))]
            if any(_covers(claimed, result) for result in results):
                return True
        return False

    def _telling(self, figure: Figure) -> float:
        """How much it says that the source lacks this figure."""
        quantity = figure.quantity
        spelt = not _DIGITS.search(quantity.text)
        if quantity.dimension in (_WEEKDAY, _LABEL):
            return 0.7
        if quantity.dimension == DATE and quantity.high - quantity.low >= YEAR - 1:
            return 0.6  # a writer often knows which year "this year" is
        if quantity.dimension in _UNITLESS and quantity.value <= _SMALL:
            return 0.1 if quantity.value == 1 else 0.3 if spelt or not self._source.english else 0.6
        return 0.6 if spelt or quantity.precision in (Precision.ABOVE, Precision.BELOW, Precision.ABOUT) else 1

    def _new(self, figure: Figure, summary: Prose, strength: float) -> Mismatch:
        span = figure.quantity.start, figure.quantity.end
        return Mismatch(*span, "new_figure", strength, None, None, f"The source does not give {summary.quoted(span)}.")

    def _other(self, figure: Figure, summary: Prose, rival: Figure, strength: float) -> Mismatch:
        span, instead = ((each.quantity.start, each.quantity.end) for each in (figure, rival))
        return replacement("other_figure", strength, summary, span, self._source, instead)


def _fit(summary: Prose, figure: Figure, source: Prose, other: Figure) -> float:
    same_lead = (
        summary.plain_at(figure.place.start - 1) == source.plain_at(other.place.start - 1) in ("from", "to", "by")
    )
    return source.fit(summary.around(figure.place), other.place, crossed=0.7) + 0.3 * same_lead


def _noun(prose: Prose, figure: Figure) -> str:
    return "".join(word.term for word in prose.words[figure.place.stop : figure.place.stop + 1])


def _first(figure: Figure) -> int:
    return figure.place.start


def _figures(prose: Prose) -> list[Figure]:
    """In order. Beside the quantities, these are the weekdays and the digits of labels such as "Article 370"."""
    found = [
        Figure(quantity, place, _numbers(quantity, prose, place))
        for quantity in find_quantities(prose.text)
        if (place := prose.place(quantity.start, quantity.end))
    ]
    taken = {at for figure in found for at in figure.place}
    for at, word in enumerate(prose.words):
        if at in taken:
            continue
        if (day := WEEKDAYS.get(word.plain.removesuffix("s"))) is not None:
            dimension, value = _WEEKDAY, float(day)
        elif word.plain.isdecimal() and (numeral := read_numeral(word.written, 0, False)):
            dimension, value = _LABEL, numeral.value
        else:
            continue
        quantity = Quantity(word.written, word.start, word.end, dimension, value, value, value)
        place = range(at, at + 1)
        found.append(
            Figure(quantity, place, frozenset() if dimension == _WEEKDAY else _numbers(quantity, prose, place))
        )
    return sorted(found, key=_first)


def _numbers(quantity: Quantity, prose: Prose, place: range) -> frozenset[float]:
    found = set()
    in_digits = [prose.words[at].written for at in place if prose.words[at].plain.isdecimal()]
    for written in in_digits:
        numeral = read_numeral(written, 0, False)
        found |= {numeral.value} if numeral else {float(part[:18]) for part in _DIGITS.findall(written)}
    if not in_digits and not quantity.is_date:
        found.add(round(quantity.value / quantity.factor, 6))
        if quantity.precision is Precision.RANGE:
            found.add(round(quantity.high / quantity.factor, 6))
    return frozenset(found)


def _size(quantity: Quantity) -> float:
    return abs(quantity.value)


def _same_kind(one: Quantity, other: Quantity) -> bool:
    if one.is_date and other.is_date:
        return (one.high - one.low < MONTH) == (other.high - other.low < MONTH)
    return one.dimension == other.dimension


def _covers(claimed: Quantity, value: float) -> bool:
    """Whether a writer could fairly have put the claimed figure for this value. A fall of 3% is also -3%."""
    size, value = _size(claimed), abs(value)
    if claimed.precision is Precision.RANGE:
        return False
    if claimed.value < 0:
        value = -value
    if claimed.low <= value <= claimed.high and abs(abs(value) - size) <= _BOUND * size:
        return True
    return abs(abs(value) - size) <= size * (_ROUNDING if claimed.precision is Precision.ROUNDED else 1e-9)


def _agrees(figure: Figure, other: Figure) -> bool:
    claimed, found = figure.quantity, other.quantity
    if _WEEKDAY in (claimed.dimension, found.dimension):
        return claimed.dimension == found.dimension and claimed.value == found.value
    if claimed.is_date and found.is_date:
        if claimed.dimension == found.dimension:
            return claimed.value == found.value or (claimed.low <= found.value and found.high <= claimed.high)
        in_year = claimed if claimed.dimension == DAY_OF_YEAR else found
        dated = found if in_year is claimed else claimed
        return (
            dated.high - dated.low < MONTH and in_year.low <= dated.value % YEAR <= in_year.high and in_year is claimed
        )
    if claimed.is_date or found.is_date:
        return len(figure.numbers) == 1 and figure.numbers <= other.numbers and max(figure.numbers) > MONTH
    same_kind = claimed.dimension == found.dimension
    if figure.numbers and figure.numbers <= other.numbers:
        # "5 million" is not "5 billion", nor "5 days" "5 weeks".
        if (
            not same_kind
            and {claimed.dimension, found.dimension}.isdisjoint(_UNITLESS)
            and "percent" in (claimed.dimension, found.dimension)
            and "percentage points" not in (claimed.dimension, found.dimension)
        ):
            return False
        rescaled = not 0.5 < _size(claimed) / (_size(found) or 1) < 2 and claimed.value != 0
        return not (same_kind and rescaled and len(other.numbers) == 1)
    if same_kind and claimed.factor != found.factor and abs(claimed.value - found.value) <= _ROUNDING * _size(found):
        return True
    if same_kind or ("count" in (claimed.dimension, found.dimension) and claimed.value > 100):
        return _covers(claimed, found.value) and (
            claimed.precision is not Precision.RANGE or claimed.high == found.high
        )
    return False
