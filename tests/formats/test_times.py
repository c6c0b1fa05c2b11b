from datetime import UTC, datetime

import pytest

from veracity.formats.times import read_times
from veracity.records.errors import InputError


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-03-25T18:00:00Z", "2024-03-25 20:00+02:00", "2024-03-25 18:00:00 UTC", "2024/3/25 18:00"),
        *("Mon Mar 25 18:00:00 +0000 2024", "Mon, 25 Mar 2024 13:00:00 -0500", "March 25, 2024 at 6:00 p.m."),
        *("3/25/24 6:00 PM", "25.03.2024, 18:00", "2024年3月25日 18:00", "6:00 PM · Mar 25, 2024"),
        *("1711389600", "1711389600.0", "1711389600000", "45376.75"),
    ],
)
def test_spellings(cell):
    assert read_times([cell, ""]) == [datetime(2024, 3, 25, 18, tzinfo=UTC), None]


def test_the_column_shows_the_order_of_day_and_month():
    assert read_times(["01/02/2024 09:00", "25/12/2024"])[0].month == 2
    assert read_times(["01/02/2024 09:00", "12/25/2024"])[0].month == 1


@pytest.mark.parametrize("cell", ["01/02/2024 09:00", "12:30", "soon", "17", "25/03/2024 31:00"])
def test_nothing_is_guessed(cell):
    with pytest.raises(InputError, match="Write it like"):
        read_times([cell])
