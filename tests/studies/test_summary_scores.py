import json

import pytest

from veracity.cli.eval_view import show_report
from veracity.formats.output import write_rows
from veracity.records.errors import InputError
from veracity.studies.evaluation import evaluate
from veracity.studies.reports import save_report


def compared(name, error, *spans, summary="A summary."):
    return {
        "id": name,
        "label": "faithful" if error == "none" else "unfaithful",
        "confidence": 0.8,
        "error": error,
        "probabilities": {"none": 0.2} | {error: 0.8},
        "findings": [{"start": start, "end": end} for start, end in spans],
        "summary": summary,
    }


RUN = [
    compared("a", "none"),
    compared("b", "fabrication", (0, 10), (5, 20)),
    compared("c", "fabrication", (0, 5)),
    {"id": "d", "failure": "The source is empty."},
]
GOLD = [
    {"id": "a", "source": "One.", "error": "Correct", "spans": ""},
    {"id": "b", "source": "One.", "error": "fabrication", "spans": json.dumps([{"start": 10, "end": 30}])},
    {"id": "c", "source": "Two.", "error": "False Attribution", "spans": "[[0, 5]]"},
    {"id": "d", "source": "Two.", "error": "fabrication", "spans": [[0, 5]]},
]


@pytest.mark.parametrize("ending", ["jsonl", "csv", "xlsx", "parquet"])
def test_labels_kinds_and_spans(tmp_path, ending, capsys):
    write_rows(path := tmp_path / f"run.{ending}", RUN)
    report = evaluate(path, GOLD)
    assert report.balanced_accuracy.value == pytest.approx((1 + 2 / 3) / 2)
    assert report.classes["faithful"].average_precision == 1
    assert report.errors.macro_f1.value == pytest.approx((1 + 0.5 + 0) / 3)
    assert (report.spans.precision.value, report.spans.recall.value) == pytest.approx((15 / 25, 15 / 30))
    assert report.failed == ("d",)
    show_report(report)
    assert {"Kind of error. Rows: 4.", "Spans, by characters. Rows: 4."} <= set(capsys.readouterr().out.splitlines())


def test_the_page_has_kinds_and_spans(tmp_path):
    save_report(evaluate(RUN, GOLD), tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(part in page for part in ["Kind of error. Rows: 4.", "false_attribution", "Spans, by char", "60.0 ["])


def test_the_summaries_of_a_source_are_resampled_together():
    gold = [row | {"source": "The same."} for row in GOLD]
    report = evaluate(RUN, gold)
    assert report.accuracy.low is report.errors.accuracy.low is report.spans.f1.low is None
    assert evaluate(RUN, gold, group="id").spans.f1.low is not None


def test_gold_with_labels_alone_and_a_teams_own():
    gold = [{"id": name, "label": label} for name, label in zip("abc", ["good", "bad", "good"], strict=True)]
    with pytest.raises(InputError, match="--alias LABEL=faithful"):
        evaluate(RUN, gold)
    report = evaluate(RUN, gold, aliases={"good": "faithful"})
    assert (report.accuracy.value, report.errors, report.spans) == (pytest.approx(2 / 3), None, None)


def test_two_runs_are_compared_by_kind_too():
    other = [compared(name, "none") for name in "abcd"]
    assert evaluate(RUN, GOLD, against=other).errors.comparison["accuracy"].difference.value == 0.25


def test_promid_gold_follows_the_summary_that_was_compared():
    row = {"Correct_Summary": "Right.", "Incorrect_Summary": "Wrong.", "Incorrectness_Type": "fabrication"}
    run = [compared("1", "none", summary="Right."), compared("2", "fabrication", summary="Wrong.")]
    assert evaluate(run, [row, row]).errors.accuracy.value == 1


def test_a_bad_span_names_its_row():
    with pytest.raises(InputError, match=r"row 1: A span must be"):
        evaluate(RUN, [GOLD[1] | {"spans": "nine floors"}])
