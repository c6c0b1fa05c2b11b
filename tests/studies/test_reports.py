import re
from xml.etree import ElementTree

import pytest

from veracity.records.errors import InputError
from veracity.studies.evaluation import evaluate
from veracity.studies.reports import check_report_path, save_report

LABELS = ["$5$\\frac", "<script>&\x1b", "谣言", "_x", "e", "f", "g" * 300]


@pytest.fixture(scope="module")
def report():
    chances = [{other: 0.4 if other == label else 0.1 for other in LABELS} for label in LABELS]
    gold = [{"id": at, "label": label} for at, label in enumerate(LABELS)]
    return evaluate([row | {"probabilities": chances[row["id"]]} for row in gold], gold)


def test_every_label_is_plotted_as_text(report, tmp_path):
    save_report(report, tmp_path / "plots.svg")
    texts = [text.text for text in ElementTree.parse(tmp_path / "plots.svg").iterfind(".//{*}text")]
    named = {text.partition(":")[0] for text in texts if "average precision 100.0%" in text}
    assert len(named) == len(LABELS)
    assert named > {"$5$\\frac", "<script>&\ufffd", "谣言", "_x"}
    assert "accuracy: calibration error 0.600" in texts


def test_a_page_holds_tables_and_plots_and_loads_nothing(report, tmp_path):
    save_report(report, str(tmp_path / "report.HTML"))
    page = (tmp_path / "report.HTML").read_text(encoding="utf-8")
    assert (page.count("<svg"), page.count("<table")) == (3, 3)
    assert all(part in page for part in ["Weighted F1", "Average precision", "&lt;script&gt;", "g" * 300])
    assert not re.search(r'<script|\x1b|src=|href="[^#]|url\([^#]', page)


@pytest.mark.parametrize(("ending", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_images_are_written_and_a_character_with_no_font_is_named(tmp_path, caplog, ending, start):
    rows = [{"id": 1, "label": "$\\x$\U0010fffd", "probabilities": {"$\\x$\U0010fffd": 0.9}}]
    save_report(evaluate(rows, rows), tmp_path / f"plots.{ending}")
    assert (tmp_path / f"plots.{ending}").read_bytes().startswith(start)
    assert "No installed font has '\\U0010fffd'" in caplog.text


def test_bare_labels_give_a_page_but_no_image(tmp_path):
    rows = [{"id": 1, "label": "a"}]
    save_report(evaluate(rows, rows), tmp_path / "report.html")
    with pytest.raises(InputError, match="no probabilities or confidence"):
        save_report(evaluate(rows, rows), tmp_path / "plots.png")
    assert [path.name for path in tmp_path.iterdir()] == ["report.html"]


@pytest.mark.parametrize(
    ("name", "message"),
    [("gold.csv", "should end in"), ("link.html", "is an input"), ("no/a.png", "does not exist"), ("a.svg", "folder")],
)
def test_unusable_paths_are_refused(tmp_path, name, message):
    (tmp_path / "gold.csv").touch()
    (tmp_path / "link.html").symlink_to(tmp_path / "gold.csv")
    (tmp_path / "a.svg").mkdir()
    with pytest.raises(InputError, match=message):
        check_report_path(tmp_path / name, [tmp_path / "gold.csv"])
