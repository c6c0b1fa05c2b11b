import pytest

from veracity.models.alignment import aligner


def test_coverage_has_a_direction_and_takes_any_text():
    short, long = "The bridge is closed.", "The bridge is closed, and a shark swims in the flooded railway station."
    pairs = [(short, short), (short, long), (long, short), ("\u200b", short), (short, ""), ("word " * 900, short)]
    same, within, beyond, *empty, _ = aligner("intfloat/e5-small-v2", "query: ").coverage(pairs)
    assert same == pytest.approx(1, abs=1e-4)
    assert same > within > beyond
    assert empty == [0, 0]
