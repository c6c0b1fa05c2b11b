"""Dates in lower-case text, each as the stretch of days that its precision covers."""

import re
from typing import NamedTuple

from veracity.judge.numerals import CHINESE_NUMERAL, whole_number
from veracity.judge.phrases import LETTER, any_of, spellings

# Days are numbered as if every month had 31, which keeps their order and needs no calendar before year 1.
MONTH = 31
YEAR = 12 * MONTH

DATE = "date"
DAY_OF_YEAR = "day of year"  # "23 May", with no year


class Days(NamedTuple):
    first: int
    last: int
    end: int  # in the text
    dimension: str = DATE


_MONTH_NAMES = (
    "january jan januar janvier enero janeiro gennaio januari января январе",
    "february feb februar février febrero fevereiro febbraio februari февраля феврале",
    "march mar märz mars marzo março maart марта марте",
    "april apr avril abril aprile апреля апреле",
    "may mai mayo maio maggio mei мая мае",
    "june jun juni juin junio junho giugno июня июне",
    "july jul juli juillet julio julho luglio июля июле",
    "august aug août agosto augustus августа августе",
    "september sep sept septembre septiembre setembro settembre сентября сентябре",
    "october oct oktober octobre octubre outubro ottobre октября октябре",
    "november nov novembre noviembre novembro ноября ноябре",
    "december dec dezember décembre diciembre dezembro dicembre декабря декабре",
)
MONTHS = spellings({names: number for number, names in enumerate(_MONTH_NAMES, 1)})
_ENGLISH_MONTHS = frozenset(names.split()[0] for names in _MONTH_NAMES)

_WHOLE = r"(?!\d|[.,]\d)"
_MONTH = rf"(?P<month>{any_of(MONTHS)})"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th|er|º)?(?![\d%]|[.,]\d{1,3}(?!\d))"
_TO_DAY = r"(?: ?(?:-|to|and) ?(?P<last_day>[0-3]?\d)(?:st|nd|rd|th)?(?!\d))?"
_BC = r"bce?\b|b\.c\.(?:e\.)?|v\. ?chr\.|av\. j\.-c\.|a\. ?c\."
_ERA = rf"(?: ?(?:(?P<bc>{_BC})|(?P<ad>ad\b|ce\b|a\.d\.)))"
# In "on 5 May 300 people came", the number is not a year.
_YEAR_NUMBER = rf"[12]\d{{3}}|\d{{3}}(?! [a-z])|\d{{1,4}}(?= ?(?:{_BC}|ad\b|ce\b|a\.d\.))"
_YEAR = rf"(?:\.? ?,? ?(?:of |de |del |in )?(?P<year>{_YEAR_NUMBER}){_WHOLE}{_ERA}?)"
_ORDINAL_WORD = r"(?:twenty[ -]|thirty[ -])?[a-z]{3,9}(?:st|nd|rd|th)"
_HAN = rf"(?:\d{{1,4}}|{CHINESE_NUMERAL}{{1,4}})"
_CALENDAR_DATE = [
    re.compile(pattern)
    for pattern in (
        rf"{_DAY}{_TO_DAY}[.,]?[ -]?(?:of |de )?{_MONTH}(?:-?{_YEAR})?",
        rf"(?P<day>{_ORDINAL_WORD}) of {_MONTH}{_YEAR}?",
        rf"{_MONTH}(?:[.,]? ?(?:the )?{_DAY}{_TO_DAY}(?! {any_of(MONTHS)}))?{_YEAR}?",
        r"(?P<year>[12]\d{3})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)(?!\d)",
        rf"(?:(?P<year>{_HAN}) ?[年년] ?)?(?P<month>{_HAN}) ?[月월](?: ?(?P<day>{_HAN}) ?[日号일])?",
    )
]
_ALL_DIGITS = re.compile(r"(\d\d?)([-/.])(\d\d?)\2([12]\d{3})(?!\d)")
_DECADE = re.compile(rf"(?P<year>[12]\d\d0)(?:['’]?s\b|er\b| ?年代){_ERA}?|(?P<short>[2-9]0)(?:['’]?s\b|年代)")
_CENTURY = re.compile(
    rf"(?P<number>\d\d?|{_ORDINAL_WORD}|{CHINESE_NUMERAL}{{1,3}})(?:st|nd|rd|th|e|\.)?"
    rf"(?:(?<![\d])[ -](?:century|jahrhundert|siècle)|世[纪紀](?:(?P<decade>\d0|[二三四五六七八九]十)年代)?){_ERA}?"
)
_ERA_YEAR = re.compile(rf"(?P<year>\d{{1,5}}|\d\d?,\d{{3}})(?: ?- ?\d{{1,5}})?{_ERA}")
_HAN_YEAR = re.compile(r"(?:[12]\d{3}|[一二][〇零一二三四五六七八九]{3})(?= ?[年년](?!历史|前))")
_SEASON = re.compile(rf"([12]\d{{3}})[-/](\d\d|[12]\d{{3}}){_WHOLE}")
_ERA_BEFORE = re.compile(r"(?:(?<=公元前)(?P<bc>)|(?<=公元)|(?<=\bad ))(\d{1,4})(?!\d)年?")
_MONTH_ALONE_AFTER = re.compile(r"(?<![a-z])(?:in|of|since|until|from|to|by|early|late|last|mid)[ -]$")
_MAY_AS_VERB = re.compile(rf" (?:be|have|not|also|well)(?![{LETTER}])")


def read_date(text: str, at: int) -> Days | None:
    """The date that starts at `at`. A bare number is not read here: only its surroundings make it a year."""
    for pattern in _CALENDAR_DATE:
        if (found := pattern.match(text, at)) and (days := _calendar_date(found)):
            return days
    if (found := _CENTURY.match(text, at)) and (century := whole_number(found["number"])):
        if found["decade"]:
            return years((century - 1) * 100 + whole_number(found["decade"]), found.end(), 10)
        # Both 1900 and 2000 are called twentieth century.
        return years(-100 * century if found["bc"] else 100 * (century - 1), found.end(), 101)
    if found := _HAN_YEAR.match(text, at):
        return years(whole_number(found[0]), found.end() + 1 + (text[found.end()] == " "))
    return _in_digits(text, at) if text[at].isdecimal() else None


def years(first: int, end: int, count: int = 1) -> Days:
    return Days(first * YEAR, (first + count) * YEAR - 1, end)


def _in_digits(text: str, at: int) -> Days | None:
    if found := _ALL_DIGITS.match(text, at):
        one, other, year = int(found[1]), int(found[3]), int(found[4])
        if found[2] == "." or one > 12 or one == other:
            return _days(year, other, one, one, found.end())
        # 03/04/2020 is in March or in April, so only its year is known.
        return _days(year, one, other, other, found.end()) if other > 12 else years(year, found.end())
    if found := _DECADE.match(text, at):
        if found["short"]:  # "in her 20s" is an age
            is_age = not text.endswith(("the ", "'", "’", "世纪"), 0, at)
            return None if is_age else years(1900 + int(found["short"]), found.end(), 10)
        year = int(found["year"])
        span = 100 if year % 100 == 0 and year < 2000 else 10
        return years(-year - span + 1 if found["bc"] else year, found.end(), span)
    if found := _ERA_BEFORE.match(text, at):
        return years(int(found[2]) * (1 if found["bc"] is None else -1), found.end())
    if found := _ERA_YEAR.match(text, at):
        # In "384-322 BC" the era holds for both years, and the second is read in its turn.
        end = found.end("year") if "-" in text[found.end("year") : found.end("year") + 2] else found.end()
        return years(int(found["year"].replace(",", "")) * (-1 if found["bc"] else 1), end)
    if (found := _SEASON.match(text, at)) and int(found[2]) in (int(found[1]) + 1, (int(found[1]) + 1) % 100):
        return years(int(found[1]), found.end(), 2)
    return None


def _calendar_date(found: re.Match[str]) -> Days | None:
    parts = found.groupdict()
    day = whole_number(parts["day"]) if parts["day"] else None
    year = whole_number(parts["year"]) * (-1 if parts.get("bc") else 1) if parts["year"] else None
    if year is None and parts["month"] in MONTHS:
        text, at = found.string, found.start()
        if parts["month"] == "may" and _MAY_AS_VERB.match(text, found.end()):
            return None
        if day is None and not (
            parts["month"] in _ENGLISH_MONTHS and _MONTH_ALONE_AFTER.search(text, max(0, at - 6), at)
        ):
            return None
    last_day = max(day or 0, int(parts.get("last_day") or 0))
    return _days(year, MONTHS.get(parts["month"]) or whole_number(parts["month"]), day, last_day, found.end())


def _days(year: int | None, month: int, day: int | None, last_day: int, end: int) -> Days | None:
    first, last = (1, MONTH) if day is None else (day, last_day)
    if not (1 <= month <= 12 and 1 <= first <= last <= MONTH):
        return None
    before = (year or 0) * YEAR + (month - 1) * MONTH - 1
    return Days(before + first, before + last, end, DAY_OF_YEAR if year is None else DATE)
