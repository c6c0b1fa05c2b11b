import pytest

from veracity.cli.eval_view import show_report
from veracity.formats.output import write_rows
from veracity.records.errors import InputError
from veracity.studies.evaluation import evaluate
from veracity.studies.reports import save_report


def matched(name, *ids):
    return {"id": name, "text": "A post.", "matches": [{"id": each, "score": 0.5} for each in ids]}


RUN = [
    matched("a", "1", "2"),
    matched("b", "9", "3"),
    matched("c", "5", "6", "7", "8", "9", "4"),
    matched("d"),
    {"id": "e", "failure": "No words."},
    matched("g", "1"),
]
RELEVANT = {"a": ["1"], "b": ["3", "4"], "c": ["4"], "d": ["1"], "e": ["1"], "f": ["1"], "g": []}
GOLD = [{"id": name, "relevant": ids, "topic": "x" if name in "ab" else "y"} for name, ids in RELEVANT.items()]


@pytest.mark.parametrize("ending", ["jsonl", "csv", "xlsx", "parquet"])
def test_figures_and_rows_that_found_nothing(tmp_path, ending):
    write_rows(run := tmp_path / f"run.{ending}", RUN)
    write_rows(gold := tmp_path / f"gold.{ending}", GOLD)
    report = evaluate(run, gold)
    found = report.mrr_at_5, report.precision_at_1, report.recall_at_5
    assert [each.value for each in found] == pytest.approx([1.5 / 6, 1 / 6, 1.5 / 6])
    assert all(each.low < each.value < each.high for each in found)
    assert (report.rows, report.failed, report.missing) == (6, ("e",), ("f",))
    assert any("no relevant id, left out: 1" in note for note in report.notes)


@pytest.mark.parametrize(
    ("cell", "recall"),
    [(3, 1), (3.0, 1), ("3, 4", 0.5), ("3 4", 0.5), ("[3,4]", 0.5), ("['3', '4']", 0.5), ("a b;3", 1), ("c,d", 1)],
)
def test_ids_as_people_type_them(cell, recall):
    report = evaluate([matched("a", "3", "a b", "c,d")], [{"Tweet ID": "a", "Relevant": cell}])
    assert report.recall_at_5.value == recall


def test_breakdown_comparison_and_groups(tmp_path, capsys):
    perfect = [matched(name, *ids) for name, ids in RELEVANT.items()]
    report = evaluate(RUN, GOLD, by="topic", against=perfect)
    assert (report.breakdown["x"].mrr_at_5.value, report.breakdown["y"].mrr_at_5.value) == (0.75, 0)
    compared = report.comparison["mrr_at_5"]
    assert (compared.other, compared.difference.value) == (1, -0.75)
    assert compared.p == pytest.approx(2 / 2**5, abs=0.03)
    assert evaluate(RUN, GOLD[:2], group="topic").mrr_at_5.low is None
    show_report(report)
    save_report(report, tmp_path / "report.html")
    for shown in capsys.readouterr().out, (tmp_path / "report.html").read_text(encoding="utf-8"):
        assert all(part in shown for part in ["Recall at 5", "MRR@5, topic x", "-75.0 ["])
    with pytest.raises(InputError, match="no plots"):
        save_report(report, tmp_path / "report.png")


def test_a_scan_is_scored_by_its_labels_unless_matches_are_named():
    scan, gold = [matched("a", "1") | {"label": "fake"}], [{"id": "a", "label": "fake", "relevant": "2"}]
    assert evaluate(scan, gold).accuracy.value == 1
    report = evaluate(scan, gold, column="matches")
    assert report.mrr_at_5.value == 0
    assert any("No match has a relevant id" in note for note in report.notes)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"id": "a", "label": "fake"}, "--gold-column"),
        ({"id": "a", "relevant": ""}, "no row with a relevant id"),
        ({"id": "z", "relevant": "1"}, "no id in common"),
    ],
)
def test_gold_that_cannot_serve(row, message):
    with pytest.raises(InputError, match=message):
        evaluate(RUN, [row])
