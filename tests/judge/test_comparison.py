import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from veracity.judge.comparison import settle_comparison


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("12 May 1875 is before 1901.", True),
        ("12 May 1875 is not before 1901.", False),
        ("May 12, 1875 isn't later than 13 May 1875", True),
        ("384–322 BC is earlier than 1981", True),
        ("384 BC came after 322 BC", False),
        ("950 is before 1066", True),
        ("1950 is older than 1960", True),
        ("50 years is older than 60 years", False),
        ("The 1920s is before 1931", True),
        ("433,000 is more than 684,360", False),
        ("1950 is less than 684,360", True),
        ("12 members is more than four members", True),
        ("5 km is longer than 2 miles", True),
        ("5 km is longer than 3 miles", True),
        ("1.2 billion is no less than 900 million", True),
        ("5 is more than 5", False),
        ("5 is at least 5", True),
        ("1950 is the same as 1950", True),
        ("1950 is the same as 1951", False),
        ("1 km is equal to 1,000 m", True),
        ("3 May 1950 is the same year as June 1950", True),
        ("Canada is the same as Canada", True),
        ("Canada is not the same as canada.", False),
        ("Canada is different from Canada", False),
        ("Canada and Canada are the same country.", True),
        ("Canada is the same as France", None),
        ("12 May 1950 is before 1950", None),
        ("1950 is before 1950", None),
        ("12 May 1950 is the same as 1950", None),
        ("2 million is more than 2,043,000", None),
        ("5 km is longer than 3.1 miles", None),
        ("more than 100 is more than 200", None),
        ("5 km is more than 2 kg", None),
        ("$5 is more than €4", None),
        ("The war of 1812 is before 1901", None),
        ("12 died before 1901", None),
        ("300 died before 1901", None),
        ("Apollo 13 is after Apollo 11", None),
        ("1875 is before 1901 and 1950 is before 1900", None),
        ("", None),
    ],
)
def test_settles(statement, expected):
    assert settle_comparison(statement) is expected


@settings(derandomize=True, deadline=None, database=None)
@given(st.dates(), st.dates())
def test_days_keep_their_order(one, other):
    written = [f"{day.day} {day:%B} {day.year} AD" for day in (one, other)]
    assert settle_comparison(" is before ".join(written)) is (one < other)
