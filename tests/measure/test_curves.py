import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import calibration, metrics

from veracity.measure import scores
from veracity.measure.curves import precision_recall, reliability

ROWS = st.lists(st.tuples(st.integers(0, 20).map(lambda step: step / 20), st.booleans()), min_size=1, max_size=40)


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(ROWS)
def test_precision_and_recall_agree_with_scikit_learn(rows):
    score, positive = map(np.array, zip(*rows, strict=True))
    curve = precision_recall(score, positive)
    precision, recall, thresholds = metrics.precision_recall_curve(positive, score)
    assert curve.thresholds.tolist() == thresholds[::-1].tolist()
    assert curve.precision == pytest.approx(precision[-2::-1])
    assert curve.recall == pytest.approx(recall[-2::-1] * positive.any())
    assert curve.flagged.tolist() == [(score >= threshold).sum() for threshold in curve.thresholds]
    assert curve.average_precision == pytest.approx(metrics.average_precision_score(positive, score))


def test_a_row_without_a_score_is_never_flagged():
    curve = precision_recall(np.array([0.9, np.nan, 0.2]), np.array([True, True, False]))
    assert (curve.recall.tolist(), curve.flagged.tolist(), curve.average_precision) == ([0.5, 0.5], [1, 2], 0.5)
    assert precision_recall(np.array([np.nan]), np.array([True])).thinned(5).average_precision == 0


def test_thinning_keeps_the_ends_and_the_shape_for_a_rare_label():
    generator = np.random.default_rng(0)
    positive = generator.random(50_000) < 0.01
    curve = precision_recall(generator.normal(3.0 * positive), positive)
    thin = curve.thinned(200)
    assert len(thin.recall) <= 200
    assert thin.flagged[[0, -1]].tolist() == [1, 50_000]
    assert thin.average_precision == pytest.approx(curve.average_precision, abs=0.01)


@given(ROWS)
def test_reliability_bins_add_up_to_the_calibration_error(rows):
    confidence, correct = map(np.array, zip(*rows, (np.nan, True), strict=True))
    gaps = sum(part.rows * abs(part.accuracy - part.confidence) for part in reliability(confidence, correct))
    assert [gaps / len(rows)] == pytest.approx(
        scores.calibration_error(confidence, correct, np.ones((1, len(correct))))
    )


def test_reliability_agrees_with_scikit_learn():
    confidence, chance = np.random.default_rng(0).random((2, 500))
    found = [(part.accuracy, part.confidence) for part in reliability(confidence, chance < confidence)]
    assert np.allclose(np.transpose(found), calibration.calibration_curve(chance < confidence, confidence, n_bins=10))
