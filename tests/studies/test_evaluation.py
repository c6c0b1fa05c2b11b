import json

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from veracity.records.errors import InputError
from veracity.records.rows import Failure
from veracity.studies.evaluation import NO_PREDICTION, evaluate


def rows(labels, column="label", **columns):
    return [
        {"id": f"r{at}", column: label} | {name: values[at] for name, values in columns.items()}
        for at, label in enumerate(labels)
    ]


def test_rows_are_joined_by_id_and_failed_or_missing_ones_are_wrong():
    gold = rows(["a", "a", "b", "b", "b", "b", None])
    predicted = [*rows(["a", "b", "b", "c"])[::-1], Failure("r4", "too long"), {"id": "stray", "label": "a"}]
    report = evaluate(predicted, gold)
    assert (report.rows, report.failed, report.missing) == (6, ("r4",), ("r5",))
    assert report.accuracy.value == pytest.approx(2 / 6)
    expected = metrics.f1_score(list("aabbbb"), list("abbc--"), labels=["a", "b"], average="macro")
    assert report.macro_f1.value == pytest.approx(expected)
    assert report.confusion["b"] == {"a": 0, "b": 1, "c": 1, NO_PREDICTION: 2}
    assert (report.classes["a"].precision, report.classes["a"].recall, report.classes["b"].rows) == (1, 0.5, 4)
    assert report.calibration_error is None
    assert all(word in " ".join(report.notes) for word in ["'r4'", "'r5'", "'r6'", "'stray'", "outside the gold's"])


def test_a_run_in_which_every_row_failed_scores_nothing():
    report = evaluate([Failure("r0", "no"), Failure("r1", "no")], rows(["supported", "not_supported"]))
    assert (report.accuracy.value, len(report.failed)) == (0, 2)


def test_a_spreadsheet_without_ids_is_matched_by_row_number(tmp_path):
    gold, predicted = tmp_path / "gold.csv", tmp_path / "out.jsonl"
    gold.write_text("Our claims\nClaim;Label\nA;SUPPORTS\n\nB; Refutes\nC;NEI\nD;Not Enough Info\nE;DISPUTED\n")
    verdicts = ["supported", "refuted", "not_enough_evidence", "not_enough_evidence", "conflicting"]
    predicted.write_text("\n".join(json.dumps({"id": str(n), "verdict": v}) for n, v in enumerate(verdicts, 1)))
    report = evaluate(str(predicted), gold)
    assert (report.rows, report.accuracy.value) == (5, 1)


def test_two_way_gold_has_two_calibration_errors():
    predicted = rows(
        ["supported", "refuted", "not_enough_evidence"],
        "verdict",
        confidence=[0.75, "45%", "0,55"],
        probabilities=[{"supported": 0.75}, {"supported": 0.15}, '{"supported": 0.05}'],
    )
    report = evaluate(
        [*predicted, Failure("r3", "no")], rows(["supported", "Not Supported", "supported", "not-supported"])
    )
    assert report.accuracy.value == 0.5
    assert report.calibration_error.value == pytest.approx((0.25 + 0.55 + 0.55) / 3)
    assert report.two_way_calibration_error.value == pytest.approx((0.25 + 0.15 + 0.95) / 3)
    assert "counts as not_supported" in report.notes[0]


def test_other_columns_and_labels_can_be_named():
    predicted = rows(["x", "x"], error=["none", "fabrication"], probabilities=[{"x": 0.9}] * 2)
    gold = [{"key": "r0", "kind": False, "label": "x"}, {"key": "r1", "kind": True, "label": "x"}]
    assert evaluate(predicted, gold, id_column="key").calibration_error.value == pytest.approx(0.1)
    aliases = {"FALSE": "none", "true": "fabrication"}
    report = evaluate(predicted, gold, id_column="key", column="error", gold_column="kind", aliases=aliases)
    assert (report.accuracy.value, report.calibration_error) == (1, None)


def test_intervals_are_seeded_binomial_and_wider_for_groups():
    gold = rows(["a"] * 400, source=[at // 40 for at in range(400)])
    predicted = rows(["a"] * 280 + ["b"] * 120)
    plain = evaluate(predicted, gold).accuracy
    assert [plain.low, plain.high] == pytest.approx(stats.binom.ppf([0.025, 0.975], 400, 0.7) / 400, abs=0.008)
    assert plain == evaluate(predicted, gold).accuracy != evaluate(predicted, gold, seed=1, resamples=100).accuracy
    grouped = evaluate(predicted, gold, group="source").accuracy
    assert [grouped.low, grouped.high] == pytest.approx(stats.binom.ppf([0.025, 0.975], 10, 0.7) / 10, abs=0.11)
    assert evaluate(predicted, gold, group="label").accuracy.low is None


def test_a_breakdown_scores_each_part_as_if_alone():
    gold, predicted = np.random.default_rng(0).choice(["a", "b", "c"], (2, 60)).tolist()
    report = evaluate(rows(predicted), rows(gold, Hops=[10, 2] * 30), by="hops")
    assert list(report.breakdown) == ["2", "10"]
    assert report.breakdown["2"].macro_f1 == evaluate(rows(predicted[1::2]), rows(gold[1::2])).macro_f1


def test_a_paired_comparison_agrees_with_the_exact_sign_test():
    gold = rows(["a"] * 100)
    ours, theirs = rows(["a"] * 95 + ["b"] * 5), rows(["b"] * 14 + ["a"] * 86)
    found = evaluate(ours, gold, against=theirs, resamples=5000).comparison["accuracy"]
    assert (found.other, found.difference.value) == pytest.approx((0.86, 0.09))
    assert -0.01 <= found.difference.low < 0.09 < found.difference.high < 0.2
    assert found.p == pytest.approx(stats.binomtest(14, 19).pvalue, abs=0.015)
    same = evaluate(ours, gold, against=ours).comparison["macro_f1"]
    assert (same.difference.low, same.difference.high, same.p) == (0, 0, 1)


@pytest.mark.parametrize(
    ("predicted", "gold", "options", "message"),
    [
        (rows("a") * 2, rows("a"), {}, "predictions, row 2: The id 'r0' appears twice"),
        (rows("a"), rows("a") * 2, {}, "gold data, row 2: The id 'r0' appears twice"),
        (rows("a"), rows("a", text="t") * 2, {}, "gold data: The id 'r0' appears twice"),
        ([{"id": "x", "label": "a"}], rows("a"), {}, "no id in common"),
        ([{"label": "a"}], [{"id": 1, "label": "a"}], {}, "has no ids"),
        ([{"label": "a"}], [{"label": "a"}] * 2, {}, "has no ids"),
        ([], rows("a"), {}, "no rows"),
        (["a"], rows("a"), {}, "named fields"),
        (rows("a", "guess"), rows("a"), {}, "'guess'. Name one with --column"),
        (rows("a"), rows("a", "rating"), {}, "--gold-column"),
        (rows("a"), rows([""]), {}, "no row with a label"),
        (rows("a"), rows("a"), {"by": "hops"}, "no column named 'hops'"),
        (rows("a"), rows("a" * 201), {"by": "id"}, "201 different values"),
        (rows("a", confidence=[85]), rows("a"), {}, "between 0 and 1"),
        (rows(["supported", "refuted"]), rows(["true", "false"]), {}, "--alias"),
        (rows("a"), rows("a"), {"resamples": 0}, "resamples"),
    ],
)
def test_unusable_input_is_named(predicted, gold, options, message):
    with pytest.raises(InputError, match=message):
        evaluate(predicted, gold, **options)


def test_weighted_f1_and_average_precision_agree_with_scikit_learn():
    generator = np.random.default_rng(0)
    gold = generator.choice(3, 600, p=[0.7, 0.2, 0.1])
    chances = generator.dirichlet([1, 1, 1], 600) * 0.7 + 0.3 * np.eye(3)[gold]
    predicted = rows(chances.argmax(1).tolist(), probabilities=[dict(enumerate(row)) for row in chances.tolist()])
    report = evaluate(predicted, rows(gold.tolist()), against=rows([0] * 600))
    assert report.weighted_f1.value == pytest.approx(metrics.f1_score(gold, chances.argmax(1), average="weighted"))
    assert report.comparison["weighted_f1"].other == pytest.approx(
        metrics.f1_score(gold, [0] * 600, average="weighted")
    )
    for code in range(3):
        expected = metrics.average_precision_score(gold == code, chances[:, code])
        assert report.classes[str(code)].average_precision == pytest.approx(expected)
        assert len(report.curves[str(code)].recall) <= 200
    gaps = sum(part.rows * abs(part.accuracy - part.confidence) for part in report.reliability)
    assert gaps / 600 == pytest.approx(report.calibration_error.value)


def test_a_failed_row_is_missed_at_every_threshold_and_two_way_gold_is_ranked_both_ways():
    predicted = rows(["supported", "refuted"], "verdict", probabilities=[{"supported": 0.8}, {"supported": 0.1}])
    report = evaluate([*predicted, Failure("r2", "no")], rows(["supported", "not_supported", "supported"]))
    assert {name: of.average_precision for name, of in report.classes.items()} == {"supported": 0.5, "not_supported": 1}
    assert evaluate(rows("ab"), rows("ab")).classes["a"].average_precision is None


def test_many_rows_are_resampled_in_blocks_with_the_same_intervals():
    gold = rows(["a"] * 12_000, source=[at // 4 for at in range(12_000)])
    predicted = rows(["a"] * 8400 + ["b"] * 3600)
    for options, draws in ({}, 12_000), ({"group": "source"}, 3000):
        found = evaluate(predicted, gold, **options).accuracy
        assert found.value == pytest.approx(0.7)
        assert found.high - found.low == pytest.approx(2 * 1.96 * (0.7 * 0.3 / draws) ** 0.5, rel=0.1)
