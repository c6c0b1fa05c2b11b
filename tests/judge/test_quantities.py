import itertools
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from veracity.judge.dates import MONTH, YEAR
from veracity.judge.quantities import find_quantities

seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)


def only(text):
    (quantity,) = find_quantities(text)
    return quantity


def day(number):
    return int(number // YEAR), int(number % YEAR // MONTH + 1), int(number % MONTH + 1)


@pytest.mark.parametrize(
    ("written", "dimension", "value"),
    [
        ("1,234,567.5", "count", 1234567.5),
        ("1.234.567,5", "count", 1234567.5),
        ("1 234 567", "count", 1234567),
        ("1'234", "count", 1234),
        ("12,34,567", "count", 1234567),
        ("3,5", "count", 3.5),
        ("0.125", "count", 0.125),
        (".5", "count", 0.5),
        ("−4", "count", -4),
        ("٣٤٥", "count", 345),
        ("४२", "count", 42),
        ("１２０", "count", 120),
        ("twenty-one", "count", 21),
        ("two hundred and five thousand", "count", 205000),
        ("a dozen", "count", 12),
        ("half a million", "count", 5e5),
        ("two and a half million", "count", 2.5e6),
        ("3½", "count", 3.5),
        ("67\nmillion", "count", 67e6),
        ("1.2bn", "count", 1.2e9),
        ("40k", "count", 4e4),
        ("5 lakh", "count", 5e5),
        ("2 crore", "count", 2e7),
        ("3,5 Milliarden", "count", 3.5e9),
        ("2 mil millones", "count", 2e9),
        ("7 млн", "count", 7e6),
        ("3.5万", "count", 35000),
        ("1亿2000万", "count", 1.2e8),
        ("一千二百零五", "count", 1205),
        ("3 × 10^8", "count", 3e8),
        ("21st", "rank", 21),
        ("twenty-third", "rank", 23),
        ("第三", "rank", 3),
        ("12.5%", "percent", 12.5),
        ("百分之三十", "percent", 30),
        ("three quarters", "percent", 75),
        ("1/4", "percent", 25),
        ("one in five", "percent", 20),
        ("2 percentage points", "percentage points", 2),
        ("$5m", "money USD", 5e6),
        ("5 million dollars", "money USD", 5e6),
        ("3,50 €", "money EUR", 3.5),
        ("Rs 2 crore", "money INR", 2e7),
        ("5m", "length", 5),
        ("2000 km", "length", 2e6),
        ("6 ft 2 in", "length", 1.8796),
        ("5公里", "length", 5000),
        ("2 km²", "area", 2e6),
        ("10 square-foot", "area", 0.929),
        ("2 lb", "mass", 0.9072),
        ("2 litres", "volume", 0.002),
        ("half an hour", "time", 1800),
        ("an hour and a half", "time", 5400),
        ("two hours and a half", "time", 9000),
        ("-40 °F", "temperature", -40),
        ("36 km/h", "speed", 10),
    ],
)
def test_reads(written, dimension, value):
    quantity = only(f"It came to {written} overall.")
    assert (quantity.text, quantity.dimension) == (written, dimension)
    assert quantity.value == pytest.approx(value, rel=1e-4)


def test_the_language_settles_an_ambiguous_separator():
    assert only("The lake is 1.250 km wide.").value == 1250
    assert only("Der Ort hat 1.250 Einwohner.").value == 1250
    assert only("Berlin hat 3 Flughäfen.").value == 3


@pytest.mark.parametrize(
    ("written", "low", "high"),
    [
        ("67 million", 66.5e6, 67.5e6),
        ("5,000", 4750, 5250),
        ("about 200", 180, 220),
        ("more than 100", 100, math.inf),
        ("no more than 100", -math.inf, 100),
        ("100 or more", 100, math.inf),
        ("500多万", 5e6, math.inf),
        ("between 80 and 90", 80, 90),
        ("5 to 10 million", 5e6, 1e7),
        ("$5–10 million", 5e6, 1e7),
        ("10–20%", 10, 20),
        ("12.5-15 mm", 0.0125, 0.015),
    ],
)
def test_covers(written, low, high):
    quantity = only(written)
    assert (quantity.text, quantity.low, quantity.high) == (written, pytest.approx(low), pytest.approx(high))


@pytest.mark.parametrize(
    "written",
    [
        "23 May 2017",
        "May 23rd, 2017",
        "23rd of May 2017",
        "twenty-third of May 2017",
        "23-MAY-2017",
        "2017-05-23",
        "23.05.2017",
        "5/23/2017",
        "23. Mai 2017",
        "23 de mayo de 2017",
        "23 мая 2017",
        "2017年5月23日",
        "二〇一七年五月二十三日",
    ],
)
def test_spellings_of_a_day(written):
    quantity = only(written)
    assert (quantity.text, day(quantity.low), day(quantity.high)) == (written, (2017, 5, 23), (2017, 5, 23))


@pytest.mark.parametrize(
    ("written", "first", "last"),
    [
        ("Sept. 1990", (1990, 9, 1), (1990, 9, 31)),
        ("1990", (1990, 1, 1), (1990, 12, 31)),
        ("03/04/1990", (1990, 1, 1), (1990, 12, 31)),
        ("1990s", (1990, 1, 1), (1999, 12, 31)),
        ("20世纪90年代", (1990, 1, 1), (1999, 12, 31)),
        ("nineteenth century", (1800, 1, 1), (1900, 12, 31)),
        ("44 BC", (-44, 1, 1), (-44, 12, 31)),
        ("2009–10", (2009, 1, 1), (2010, 12, 31)),
        ("between 1990 and 1995", (1990, 1, 1), (1995, 12, 31)),
    ],
)
def test_dates_keep_their_precision(written, first, last):
    quantity = only(written)
    assert (quantity.dimension, day(quantity.low), day(quantity.high)) == ("date", first, last)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("In 1990 it had 1500 employees.", [("1990", "date"), ("1500", "count")]),
        ("The 2010 elections", [("2010", "date")]),
        ("She served 1886–95.", [("1886", "date"), ("95", "date")]),
        ("It rose from 5% to 7%.", [("5%", "percent"), ("7%", "percent")]),
        ("They won 3–1 on 4 June.", [("3–1", "score"), ("4 June", "day of year")]),
        ("On 5 May 300 people came.", [("5 May", "day of year"), ("300", "count")]),
        ("It fell on May 5, 300 people say.", [("May 5", "day of year"), ("300", "count")]),
    ],
)
def test_tells_kinds_apart(text, expected):
    assert [(each.text, each.dimension) for each in find_quantities(text)] == expected


@pytest.mark.parametrize(
    "text",
    [
        "COVID-19, the M-553, p53, CO2, H5N1, 5G and 3D",
        "A Boeing 747 flew Apollo 11 home.",
        "Boeing 747",
        "It is one of the Formula One teams, and no one may march.",
        "Version 1.2.3 came at 10:30.[4]",
        "It was first released at one point.",
        "我们一起十分高兴，千万不要。",
    ],
)
def test_names_and_idioms_are_not_quantities(text):
    assert find_quantities(text) == []


@pytest.mark.parametrize(
    "piece", ["1", "1,", "1.", "1-", "1 ", "one ", "hundred ", "万", "九", "may ", "$", "a1-", "1/"]
)
def test_long_runs_are_read(piece):
    assert all(len(each.text) < 300 for each in find_quantities(piece * 3000))


@seeded
@given(st.integers(0, 10**14), st.sampled_from([",", " ", "\u202f", "'"]))
def test_grouped_digits(number, separator):
    quantity = only(f"{number:,} kg".replace(",", separator))
    assert quantity.low <= quantity.value == number <= quantity.high


@seeded
@given(st.lists(st.sampled_from([*"0123456789 ,.-/%$½万年月İ²", "May ", " to ", "half", " a ", "km", " BC", "about "])))
def test_any_text_gives_ordered_verbatim_spans(pieces):
    text = "".join(pieces)
    found = find_quantities(text)
    assert all(text[each.start : each.end] == each.text != "" and each.low <= each.high for each in found)
    assert all(one.end <= other.start for one, other in itertools.pairwise(found))
