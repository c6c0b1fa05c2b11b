"""Figures and dates that the source lacks, gives differently, or gives for something else."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from veracity.judge.dates import DATE, DAY_OF_YEAR, MONTH, MONTHS, YEAR
from veracity.judge.numerals import read_numeral
from veracity.judge.quantities import Precision, Quantity, find_quantities
from veracity.verify.summaries.details.lexicon import NUMBER_WORDS, WEEKDAYS
from veracity.verify.summaries.details.mismatch import Mismatch
from veracity.verify.summaries.details.prose import Prose

_WEEKDAY = "weekday"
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
        figures = _figures(summary)
        for figure in figures:
            if same_language:
                sentence = summary.sentences[summary.sentence_of(figure.place)]
                beside = figures[bisect_left(figures, sentence.start, key=_first) :][: len(sentence)]
                found = self._compare(figure, summary, [each for each in beside if each.place[0] in sentence])
            elif self._agreeing(figure) or self._in_parts(figure) or not _DIGITS.search(figure.quantity.text):
                found = None
            else:
                found = self._new(figure, summary, 0.8 * self._telling(figure))
            if found:
                yield found

    def _compare(self, figure: Figure, summary: Prose, beside: list[Figure]) -> Mismatch | None:
        source, claimed = self._source, figure.quantity
        around = summary.around(figure.place)
        near = [each for sentence, _ in source.nearest(set(around), _NEAREST) for each in self._by_sentence[sentence]]
        agreeing = [each for each in near if _agrees(figure, each)] + self._agreeing(figure)
        rivals = [
            (source.fit(around, each.place), each)
            for each in near
            if _same_kind(claimed, each.quantity) and not _agrees(figure, each)
        ]
        free = [pair for pair in rivals if not any(_agrees(other, pair[1]) for other in beside)]
        if agreeing or self._in_parts(figure):
            own = max((source.fit(around, each.place) for each in agreeing), default=None)
            # Two figures of one sentence may have changed places, so a rival that is spoken for counts if it fits best here.
            free += [
                (fit, rival)
                for fit, rival in rivals
                if all(
                    source.fit(summary.around(other.place), rival.place) < fit - 0.5
                    for other in beside
                    if _agrees(other, rival)
                )
            ]
            fit, rival = max(free, key=lambda pair: pair[0], default=(0, None))
            if own is None or rival is None or (lead := fit - 1.5 * own) < 0.8:
                return None
            return self._other(figure, summary, rival, min(0.7, lead / 4))
        strength = self._telling(figure) * (0.3 if self._is_derived(figure, near) else 1)
        fit, rival = max(free, key=lambda pair: pair[0], default=(0, None))
        if rival and fit >= 0.7:
            return self._other(figure, summary, rival, min(1, strength * (0.6 + fit / 4)))
        return self._new(figure, summary, strength)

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
        if quantity.dimension == _WEEKDAY:
            return 0.7
        if quantity.dimension == DATE and quantity.high - quantity.low >= YEAR - 1:
            return 0.6  # a writer often knows which year "this year" is
        if quantity.dimension in ("count", "rank") and quantity.value <= _SMALL:
            return 0.1 if quantity.value == 1 else 0.3 if spelt or not self._source.english else 0.6
        return 0.6 if spelt or quantity.precision in (Precision.ABOVE, Precision.BELOW, Precision.ABOUT) else 1

    def _new(self, figure: Figure, summary: Prose, strength: float) -> Mismatch:
        span = figure.quantity.start, figure.quantity.end
        return Mismatch(*span, "new_figure", strength, None, None, f"The source does not give {summary.quoted(span)}.")

    def _other(self, figure: Figure, summary: Prose, rival: Figure, strength: float) -> Mismatch:
        source = self._source
        span, instead = (figure.quantity.start, figure.quantity.end), (rival.quantity.start, rival.quantity.end)
        why = f"The source gives {source.quoted(instead)} here, not {summary.quoted(span)}."
        return Mismatch(*span, "other_figure", strength, source.spans[source.sentence_of(rival.place)], instead, why)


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
            dimension, value = "label", numeral.value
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
        rescaled = not 0.5 < _size(claimed) / (_size(found) or 1) < 2 and claimed.value != 0
        return not (same_kind and rescaled and len(other.numbers) == 1)
    if same_kind and claimed.factor != found.factor and abs(claimed.value - found.value) <= _ROUNDING * _size(found):
        return True
    if same_kind or ("count" in (claimed.dimension, found.dimension) and claimed.value > 100):
        return _covers(claimed, found.value) and (
            claimed.precision is not Precision.RANGE or claimed.high == found.high
        )
    return False
