"""The numbers, measures and dates in a text, each with the values that it could stand for."""

import math
import re
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Literal

from veracity.judge import dates, numerals
from veracity.judge.dates import DATE, DAY_OF_YEAR, YEAR, Days
from veracity.judge.numerals import Numeral
from veracity.judge.phrases import LETTER, Following, Preceding, any_of, spellings
from veracity.judge.units import COUNT, MONEY, PERCENT, RANK, UNIT_AFTER, UNIT_BEFORE, Unit
from veracity.text.words import STOP_WORDS

SCORE = "score"


class Precision(StrEnum):
    EXACT = "exact"
    ROUNDED = "rounded"  # "67 million", "5,000"
    ABOUT = "about"
    RANGE = "range"
    ABOVE = "above"
    BELOW = "below"


@dataclass(frozen=True, slots=True)
class Quantity:
    """The characters `start` to `end`, which stand for anything from `low` to `high`.

    Values are in the base unit of the dimension (metres, kilograms, seconds, °C), and dates in days as
    `judge.dates` numbers them. A period such as "from 1990 to 1995" is two dates, told apart by `edge`.
    """

    text: str
    start: int
    end: int
    dimension: str  # "count", "rank", "score", "date", "day of year", "percent", "length", "money USD", ...
    value: float
    low: float
    high: float
    precision: Precision = Precision.EXACT
    factor: float = 1  # of the unit it was written in
    edge: Literal["start", "end"] | None = None

    @property
    def is_date(self) -> bool:
        return self.dimension in (DATE, DAY_OF_YEAR)


def find_quantities(text: str) -> list[Quantity]:
    """In order of appearance and without overlap. The digits of a name, such as COVID-19, are left out."""
    return _Reader(text).read()


_ABOUT = 0.1  # the share by which "about" may miss
_ABOUT_YEARS = 5
_SLIGHT = 0.05  # the most that trailing zeros may hide: "5,000" is not 5,400

_HEDGE_BEFORE = Preceding(
    spellings(
        {
            """about around approximately approx. approx roughly circa c. ca. ~ ≈ estimated close_to etwa rund ungefähr
            environ aproximadamente unos cerca_de alrededor_de около примерно 约 大约 約""": "about",
            "nearly almost just_under knapp près_de presque casi quase quasi почти 近 将近 接近": "nearly",
            """more_than over above greater_than higher_than larger_than longer_than in_excess_of exceeding exceeds
            exceeded upwards_of > mehr_als über plus_de más_de mais_de più_di oltre meer_dan более свыше 超过 超 逾
            多于""": "more",
            """at_least no_less_than no_fewer_than not_less_than a_minimum_of ≥ mindestens au_moins al_menos almeno
            pelo_menos не_менее 至少 不少于""": "least",
            """less_than fewer_than under below lower_than smaller_than shorter_than < weniger_als moins_de menos_de
            meno_di менее 不到 少于 不足 低于""": "less",
            """up_to at_most no_more_than not_more_than as_many_as as_much_as ≤ bis_zu höchstens jusqu'à hasta не_более
            最多 不超过""": "most",
        }
    )
)
_HEDGE_AFTER = Following(
    spellings(
        {"or_so 左右": "about", "+ plus or_more or_older and_over 以上 多 余": "least", "or_less or_fewer 以下": "most"}
    )
)
_DATE_HEDGE_BEFORE = Preceding(
    spellings(
        {
            "about around approximately circa c. ca. 约": "about",
            "before before_the prior_to prior_to_the earlier_than pre- vor avant antes_de": "less",
            "after after_the later_than post- nach après después_de": "more",
            "no_later_than not_later_than": "most",
            "no_earlier_than not_earlier_than": "least",
            "since since_the from seit depuis desde 自": "start",
            "until till until_the bis": "end",
        }
    )
)
_DATE_HEDGE_AFTER = Following(spellings({"以前 之前": "less", "以后 之后": "more", "以来": "start", "左右": "about"}))
_SHORT_SCALES = Following({"k": 1e3, "m": 1e6, "mm": 1e6, "b": 1e9, "t": 1e12})

_PLAIN = dict(zip("–—‑‐−～％٪٫٬．\u00a0\u202f\u2009\tİ", "-----~%%.,.    i", strict=True))
_UNUSUAL = re.compile(f"[{''.join(_PLAIN)}]")
_WRAP = re.compile(r"\n(?:(?=[a-z])|(?<=[a-z]\n))")  # a line break inside a sentence, not between rows of figures
_START = re.compile(
    rf"{numerals.FIRST_CHARACTER}|(?<![{LETTER}])(?:{any_of([*numerals.FIRST_WORDS, *dates.MONTHS])}|\.(?<![^ (]\.)\d)"
)
_CODE = re.compile(rf"[{LETTER}\d]*+(?:[-.:/_][{LETTER}]*+\d[{LETTER}\d]*+)*+")
_CODE_BEFORE = re.compile(rf"(?<=[{LETTER}_/@])|(?<=[{LETTER}]-)(?<!mid-)(?<!pre-)(?<!post-)(?<!late-)(?<!early-)")
_CODE_AFTER = re.compile(rf"[{LETTER}_]|[:/]\d|-\d+-\d")
_FOOTNOTE = re.compile(r"(?<=\[)\d{1,3}\]")
_WORD_BEFORE = re.compile(r"(?<![\w'’])(\w+) $")
_NEXT_WORD = re.compile(rf"[ -]([{LETTER}]+)")
_LINK = re.compile(r" ?[-~至到] ?| (?:to|and|or|until|till|through|bis|und|à|et|a|y) ")
_BETWEEN = Preceding(spellings({"between between_the zwischen entre": True}))
_CHANGE = re.compile(r"\b(?:rose|ris|fell|fall|gr[eo]w|increas|decreas|drop|declin|reduc|rais|cut|went|jump|climb)")
_SCORE = re.compile(r"(\d{1,3})-(\d{1,3})(?:-(\d\d?))?(?![\d-]|[.,]\d)")
_SCORE_WORD = re.compile(r"\b(?:record|score|w[io]n|los[st]|beat|defeat|victory|dr[ae]w|vote|lead|finish|tie)")
_ARTICLE = Preceding({"a": True})
_HALF_MORE = " and a half"
_ONE_AND_A_HALF = re.compile(rf"\b(an?)( [a-z]+){_HALF_MORE}\b")
_NEEDS_ARTICLE = re.compile("hundred|thousand|million|billion|trillion|dozen|quarter|half")
_IDIOM = re.compile(
    r"(?<=\bat )(?:first|one (?:point|time))\b|(?<=\bper )second|first(?:,| [a-z]+ed\b)|one (?:day|another)\b(?=,|$)"
    r"|(?<=first )half|(?<=second )half|half(?:-| time)|quarter(?! of)"
)
_IN_EVERY = re.compile(r" (?:in|out of) (?:every )?")
_INCHES = re.compile(r",? (\d\d?(?:\.\d)?) ?in(?:ch|ches)?\b")
_SIGN = Preceding({"minus": True, "negative": True, "零下": True})
_DASH_AS_SIGN = re.compile(r"(?:(?<=[ (:=]-)|(?<=^-))(?<!\d -)")
_YEAR_AFTER = Preceding(
    spellings({"in the since until till by from of a an its his her their before after during year im en seit": True})
)
_COUNT_AFTER = Preceding(
    spellings({"population_of population_was population_is total_of capacity_of number_of crowd_of than least": True})
)
_CONTINENTAL = re.compile(
    r"\b(?:der|das|und|ist|hat|von|les|est|une|dans|los|las|tiene|una|que|het|een|della|sono|uma|tem|einwohner\w*"
    r"|habit\w+[^a]nt(?:es|i)|millionen|milliarden|millones)\b|[а-я]{4}"
)
_ENGLISH = re.compile(r"\b(?:the|of|and|is|was|has|are|to)\b")
_AMBIGUOUS_MARK = re.compile(r"\d{1,3}[.,]\d{3}(?![\d.,]?\d)")
_CHINESE_COUNTER = re.compile("[个個人名位次家座所条项例件辆只种场届倍多余]")
_PEOPLE = frozenset(
    "people men women children dead injured staff personnel police inhabitants residents einwohner".split()
)
_NOT_NAMES = STOP_WORDS | frozenset(
    """only just some exactly last next population total spring summer autumn fall winter early late born died top
    yesterday today monday tuesday wednesday thursday friday saturday sunday however now kills""".split()
)


class _Reader:
    def __init__(self, original: str) -> None:
        self.original = original
        # Of the same length, so that offsets hold for both.
        self.text = _WRAP.sub(" ", _UNUSUAL.sub(lambda found: _PLAIN[found[0]], original)).lower()

    def read(self) -> list[Quantity]:
        found: list[Quantity] = []
        position = 0
        while start := _START.search(self.text, position):
            at = start.start()
            read = self._dates(at) or self._number(at)
            if read and not (found and read[0].start < found[-1].end):
                found += read
                position = read[-1].end
            else:
                code = _CODE.match(self.text, at)
                position = max(start.end(), code.end() if code else 0)
        return found

    @cached_property
    def _decimal_comma(self) -> bool:
        return len(_CONTINENTAL.findall(self.text)) > len(_ENGLISH.findall(self.text))

    def _numeral(self, at: int) -> Numeral | None:
        found = _AMBIGUOUS_MARK.match(self.text, at)
        # Nobody counts "6.000 men" to three decimals.
        grouped = found and (self._decimal_comma or (found[0][-4] == "." and self._counts_at(found.end())))
        return numerals.read_numeral(self.text, at, bool(grouped))

    def _dates(self, at: int) -> list[Quantity]:
        text = self.text
        if _CODE_BEFORE.match(text, at) or not (days := dates.read_date(text, at) or self._bare_year(at)):
            return []
        if (link := _LINK.match(text, days.end)) and (last := self._last_date(days, link)):
            if days.dimension == DAY_OF_YEAR and last.dimension == DATE:  # "from May to July 1990"
                shift = (last.last - days.first) // YEAR * YEAR
                days = Days(days.first + shift, days.last + shift, days.end)
            between = _BETWEEN.at(text, at)
            if days.dimension == last.dimension and days.first <= last.first:
                if between:
                    return [self._date(between[1], last._replace(first=days.first), Precision.RANGE)]
                if link[0] not in (" and ", " or ", " und ", " et ", " y "):
                    ends = self._hedged_date(at, days), self._date(link.end(), last)
                    return [replace(ends[0], edge="start"), replace(ends[1], edge="end")]
        return [self._hedged_date(at, days)]

    def _last_date(self, first: Days, link: re.Match[str]) -> Days | None:
        at = link.end()
        if at == len(self.text):
            return None
        if days := dates.read_date(self.text, at):
            return days
        numeral = self._numeral(at)
        if numeral is None or not self.text[at : numeral.end].isdecimal():
            return None
        if numeral.end - at == 2 and link[0] == "-":  # "1886-95"
            return dates.years(first.first // YEAR // 100 * 100 + int(numeral.value), numeral.end)
        return dates.years(int(numeral.value), numeral.end) if 100 <= numeral.value <= 2200 else None

    def _bare_year(self, at: int) -> Days | None:
        text = self.text
        if not text[at : at + 3].isdecimal() or not (numeral := self._numeral(at)):
            return None
        end = numeral.end
        if not text[at:end].isdecimal() or numeral.value > 2200 or _CODE_AFTER.match(text, end):
            return None
        if UNIT_BEFORE.at(text, at) or _COUNT_AFTER.at(text, at) or _CHINESE_COUNTER.match(text, end):
            return None
        link = _LINK.match(text, end)
        last = self._numeral(link.end()) if link else None
        # "1500 to 2000 euros" is a range, but "in 2021 and 95 million euros" is not.
        if UNIT_AFTER.at(text, end) or (last and 1000 <= last.value < 100_000 and UNIT_AFTER.at(text, last.end)):
            return None
        if numeral.value < 1000:
            is_year = text.endswith((" in ", "year "), 0, at) and not _NEXT_WORD.match(text, end)
        else:
            is_year = bool(_YEAR_AFTER.at(text, at)) or not self._plural_at(end)
        return dates.years(int(numeral.value), end) if is_year else None

    def _date(self, start: int, days: Days, precision: Precision = Precision.EXACT) -> Quantity:
        written = self.original[start : days.end]
        return Quantity(written, start, days.end, days.dimension, days.first, days.first, days.last, precision)

    def _hedged_date(self, at: int, days: Days) -> Quantity:
        before, after = _DATE_HEDGE_BEFORE.at(self.text, at), _DATE_HEDGE_AFTER.at(self.text, days.end)
        hedge = before or after
        if hedge is None:
            return self._date(at, days)
        if hedge[0] in ("start", "end"):
            return replace(self._date(at, days), edge="start" if hedge[0] == "start" else "end")
        date = self._date(before[1], days) if before else self._date(at, days._replace(end=hedge[1]))
        slack = min(_ABOUT_YEARS * YEAR, _ABOUT_YEARS * (days.last - days.first + 1))
        low, high, precision = {
            "about": (days.first - slack, days.last + slack, Precision.ABOUT),
            "less": (-math.inf, days.first - 1, Precision.BELOW),
            "most": (-math.inf, days.last, Precision.BELOW),
            "more": (days.last + 1, math.inf, Precision.ABOVE),
            "least": (days.first, math.inf, Precision.ABOVE),
        }[hedge[0]]
        return replace(date, low=low, high=high, precision=precision)

    def _number(self, at: int) -> list[Quantity]:
        text = self.text
        if _IDIOM.match(text, at):
            return []
        if score := self._score(at):
            return [score]
        if not (measure := self._measure(at)):
            return []
        start, numeral, unit = measure
        if span := self._range(start, numeral, unit):
            return [span]
        if unit is COUNT and not self._stands_alone(at, numeral):
            return []
        return [self._hedged(start, numeral, unit)]

    def _measure(self, at: int) -> tuple[int, Numeral, Unit] | None:
        """A number with its sign and unit: where it starts, its value and end, and the unit."""
        text, start = self.text, at
        one = _ONE_AND_A_HALF.search(text, max(0, at - 24), at + len("a half"))
        if one and at < one.end() and (counted := UNIT_AFTER.at(text, one.end(1))) and counted[1] == one.end(2):
            return one.start(), Numeral(1.5, one.end(), 0.1), counted[0]
        if not (numeral := self._numeral(at)):
            return None
        unit = COUNT
        if before := UNIT_BEFORE.at(text, at):
            unit, start = before
            if not unit.dimension.startswith(MONEY) and text[start].isascii():
                start = at  # "aged" and "number" say what the figure is without being part of it
        elif _CODE_BEFORE.match(text, at):
            return None
        if numeral.ordinal:
            return self._ordinal(at, numeral)
        if short := _SHORT_SCALES.at(text, numeral.end):
            attached = short[1] == numeral.end + 1
            if unit.dimension.startswith(MONEY) or (
                attached and (self.original[numeral.end] == "k" or (short[0] == 1e6 and self._plural_at(short[1])))
            ):
                numeral = numerals.scaled(numeral, *short)
        more = text[numeral.end : numeral.end + 1] in ("多", "余")  # stands between the number and its unit
        if (after := UNIT_AFTER.at(text, numeral.end + more)) and self.original[numeral.end : after[1]] != "G":
            unit, numeral = unit if before else after[0], numeral._replace(end=after[1])
            if unit.factor == 0.3048 and (inches := _INCHES.match(text, numeral.end)):
                numeral = Numeral(numeral.value + float(inches[1]) / 12, inches.end(), 1 / 12)
            elif text.startswith(_HALF_MORE, numeral.end):
                numeral = Numeral(numeral.value + 0.5, numeral.end + len(_HALF_MORE), 0.1)
        elif unit is COUNT and (share := self._share(numeral)):
            unit, numeral = PERCENT, share
        if _CODE_AFTER.match(text, numeral.end) and unit is COUNT:
            return None
        sign = _SIGN.at(text, start)
        if sign or (_DASH_AS_SIGN.match(text, start) and self.original[start - 1] != "—"):
            start, numeral = sign[1] if sign else start - 1, numeral._replace(value=-numeral.value)
        return start, numeral, unit

    def _ordinal(self, at: int, numeral: Numeral) -> tuple[int, Numeral, Unit] | None:
        article = _ARTICLE.at(self.text, at)
        if article and numeral.value > 2 and self.text.startswith(" of ", numeral.end):  # "a third of"
            return article[1], Numeral(100 / numeral.value, numeral.end, 5), PERCENT
        return at, numeral, RANK

    def _share(self, numeral: Numeral) -> Numeral | None:
        """A fraction, or "one in five", as a percentage."""
        if numeral.fraction:
            return Numeral(100 * numeral.value, numeral.end, 100 * numeral.step)
        link = _IN_EVERY.match(self.text, numeral.end)
        whole = self._numeral(link.end()) if link else None
        if whole and not whole.ordinal and numeral.value < whole.value <= 10:
            share = 100 * numeral.value / whole.value
            return Numeral(share, whole.end, min(5, share / 5))
        return None

    def _score(self, at: int) -> Quantity | None:
        found = _SCORE.match(self.text, at)
        if not found or _CODE_BEFORE.match(self.text, at) or UNIT_AFTER.at(self.text, found.end()):
            return None
        one, other, end = int(found[1]), int(found[2]), found.end()
        second = self._numeral(found.start(2))
        if self._plural_at(end) or UNIT_BEFORE.at(self.text, at) or (second and second.end > end):
            return None
        if one < other and not found[3] and not _SCORE_WORD.search(self.text, max(0, at - 40), end + 20):
            return None
        # Winning 3-1 is the other side's losing 1-3, so the order is not compared.
        value = (max(one, other) * 1000 + min(one, other)) * 100 + int(found[3] or 0)
        return Quantity(self.original[at:end], at, end, SCORE, value, value, value)

    def _range(self, start: int, first: Numeral, first_unit: Unit) -> Quantity | None:
        text = self.text
        if first.ordinal or not (link := _LINK.match(text, first.end)):
            return None
        between = _BETWEEN.at(text, start)
        if link[0] in (" and ", " und ", " et ", " y ", " a ") and not between:
            return None
        at = link.end() + (text[link.end() : link.end() + 1] in ("$", "€", "£"))
        if link[0] == "-" and at == link.end() and first_unit is not COUNT and text[first.end - 1].isalpha():
            return None
        if not (measure := self._measure(at)) or dates.read_date(text, at):
            return None
        _, last, last_unit = measure
        if COUNT not in (first_unit, last_unit) and first_unit != last_unit:
            return None
        if first.scale == 1 and first.value * last.scale < last.value:  # "5 to 10 million"
            first = numerals.scaled(first, last.scale, first.end)
        # "Rose from 5% to 7%" gives two figures, not a range.
        if first.value >= last.value or (
            text.endswith("from ", 0, start) and _CHANGE.search(text, max(0, start - 40), start)
        ):
            return None
        unit = first_unit if last_unit is COUNT else last_unit
        start = between[1] if between else start
        low, high = (value * unit.factor + unit.offset for value in (first.value, last.value))
        written = self.original[start : last.end]
        return Quantity(written, start, last.end, unit.dimension, low, low, high, Precision.RANGE, unit.factor)

    def _stands_alone(self, at: int, numeral: Numeral) -> bool:
        """Whether a number with no unit counts something, rather than being part of a name or an idiom."""
        text, end = self.text, numeral.end
        written = text[at:end]
        if written.isalpha() and self.original[at].isupper() and numeral.value < 100:  # "Formula One"
            return not _WORD_BEFORE.search(text, max(0, at - 30), at) and not text.startswith("one of", at)
        if written == "one":
            word = _NEXT_WORD.match(text, end)
            if word is None:
                return at == 0 or text.endswith(("is ", "was ", "than "), 0, at)
            return word[1] not in STOP_WORDS and not text.endswith(("no ", "the ", "this ", "that "), 0, at)
        if re.match(numerals.CHINESE_NUMERAL, written):
            return numeral.value > 10 or (numeral.value > 1 and bool(_CHINESE_COUNTER.match(text, end)))
        if not written.isdecimal():
            return True
        if _FOOTNOTE.match(text, at) or (written[0] == "0" and len(written) > 1):
            return False
        word = _WORD_BEFORE.search(self.original, max(0, at - 30), at)
        if word is None or word[1].islower() or not any(map(str.isupper, word[1])) or word[1].lower() in _NOT_NAMES:
            return True
        return self._counts_at(end) or bool(_HEDGE_BEFORE.at(text, at))

    def _counts_at(self, position: int) -> bool:
        word = _NEXT_WORD.match(self.text, position)
        return word is not None and word[1] in _PEOPLE

    def _plural_at(self, position: int) -> bool:
        word = _NEXT_WORD.match(self.original, position)
        if word is None or word[1] in STOP_WORDS:
            return False
        return word[1] in _PEOPLE or (word[1].endswith("s") and not word[1].endswith(("ss", "us", "is", "series")))

    def _hedged(self, start: int, numeral: Numeral, unit: Unit) -> Quantity:
        text, value, end = self.text, numeral.value, numeral.end
        if _NEEDS_ARTICLE.match(text, start) and (article := _ARTICLE.at(text, start)):
            start = article[1]
        hedge = "least" if "多" in text[start:end] or "余" in text[start:end] else None
        if unit is not RANK:
            if before := _HEDGE_BEFORE.at(text, start):
                hedge, start = before
            elif after := _HEDGE_AFTER.at(text, end):
                hedge, end = after
        slack, precision = numeral.step / 2, Precision.ROUNDED if numeral.step > 1 else Precision.EXACT
        if abs(value) >= 1000 and value % 100 == 0:
            digits = str(int(value))
            zeros = 10 ** (len(digits) - len(digits.rstrip("0")))
            if numeral.step == 1:
                slack = max(slack, min(zeros / 2, abs(value) * _SLIGHT))
            precision = Precision.ROUNDED
        loose = max(slack, abs(value) * _ABOUT)
        tiny = numeral.step * 1e-6  # leaves a bound itself out
        low, high, precision = {
            None: (value - slack + tiny, value + slack - tiny, precision),
            "about": (value - loose, value + loose, Precision.ABOUT),
            "nearly": (value - 1.5 * loose, value + min(slack, loose / 5), Precision.ABOUT),
            "more": (value + tiny, math.inf, Precision.ABOVE),
            "least": (value, math.inf, Precision.ABOVE),
            "less": (-math.inf, value - tiny, Precision.BELOW),
            "most": (-math.inf, value, Precision.BELOW),
        }[hedge]
        value, low, high = (each * unit.factor + unit.offset for each in (value, low, high))
        return Quantity(self.original[start:end], start, end, unit.dimension, value, low, high, precision, unit.factor)
