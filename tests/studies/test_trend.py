import pytest

from veracity.measure.resampling import Estimate
from veracity.studies.trend import Point, advice


@pytest.mark.parametrize(
    ("score", "gain", "said"),
    [
        (0.8, Estimate(0.05, 0.02, 0.08), "are likely to help: from 100 to 300 posts, macro-F1 changed by +5.0"),
        (0.8, Estimate(0.004, 0.001, 0.007), "unlikely"),
        (0.8, Estimate(0.02, -0.03, 0.07), "more test posts"),
        (0.8, None, "two sizes"),
        (0.4, Estimate(0, 0, 0), "no better than"),
        (0.995, Estimate(0.2, 0.1, 0.3), "almost no mistakes"),
    ],
)
def test_advice_follows_the_gain_and_its_interval(score, gain, said):
    found = Estimate(score, score - 0.005, score + 0.005)
    assert said in advice(Point(300, found, found, [score], 1), Estimate(0.4, 0.3, 0.5), 100, gain)
