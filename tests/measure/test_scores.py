import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from veracity.measure import scores


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 3), st.integers(1, 3)), min_size=1, max_size=30))
def test_scores_agree_with_scikit_learn(rows):
    gold, predicted, weights = np.array(rows).T
    [matrix] = scores.confusion(gold, predicted, 4, weights[None].astype(float))
    same = {"y_true": gold, "y_pred": predicted, "sample_weight": weights}
    assert (matrix == metrics.confusion_matrix(**same, labels=range(4))).all()
    assert scores.accuracy(matrix) == pytest.approx(metrics.accuracy_score(**same))
    assert scores.balanced_accuracy(matrix) == pytest.approx(metrics.balanced_accuracy_score(**same))
    assert scores.macro_f1(matrix) == pytest.approx(metrics.f1_score(**same, labels=np.unique(gold), average="macro"))
    assert scores.weighted_f1(matrix) == pytest.approx(metrics.f1_score(**same, average="weighted"))
    expected = metrics.precision_recall_fscore_support(**same, labels=range(4), zero_division=0)
    assert np.allclose([scores.precision(matrix), scores.recall(matrix), scores.f1(matrix)], expected[:3])


def test_calibration_error_by_hand():
    confidence = np.array([1.0, 0.95, 0.9, 1 - 0.7, 0.25, 0.0, np.nan])
    correct = np.array([True, False, True, True, False, False, False])
    by_bin = abs(1 - 1.95) + abs(1 - 0.9) + abs(1 - 0.55)
    assert scores.calibration_error(confidence, correct, np.ones((1, 7))) == pytest.approx([by_bin / 6])
