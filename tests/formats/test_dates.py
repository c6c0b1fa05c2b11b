import datetime

import pytest

from veracity.formats.dates import read_date
from veracity.records.errors import InputError


@pytest.mark.parametrize(
    "value",
    [
        *("2024-03-25", "2024/3/25", "2024-03-25T23:30:00-05:00", "25/03/2024", "3/25/24 10:00", "25.3.2024"),
        *("25 March 2024", "Mar 25th, 2024", "Mon, 25 Mar 2024 10:00:00 EST", "2024年3月25日", "20240325"),
        *(45376, 1711360800, 1711360800000, datetime.datetime(2024, 3, 25, 10)),
    ],
)
def test_spellings(value):
    assert read_date(value) == datetime.date(2024, 3, 25)


@pytest.mark.parametrize("value", ["2024", 2024.0, "2024-01", "January 2024"])
def test_a_year_or_month_is_its_first_day(value):
    assert read_date(value) == datetime.date(2024, 1, 1)


@pytest.mark.parametrize("value", ["01/02/2024", "01 02 2024", "25 March", "Monday", "2024-02-30", "soon", 12])
def test_nothing_is_guessed(value):
    with pytest.raises(InputError, match="2024-12-31"):
        read_date(value)
