import csv
import zipfile

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from veracity.formats.cells import cell_value
from veracity.formats.output import SHEET_ROWS, check_output, write_rows
from veracity.formats.tables import read_rows
from veracity.records.errors import InputError

ENDINGS = [".jsonl", ".csv", ".xlsx", ".parquet"]
FULL = {"id": "1234567890123456789", "claim": "桥 é", "confidence": 0.25, "evidence": [{"quote": 'a "b"\nc'}]}


@pytest.mark.parametrize("ending", ENDINGS)
def test_failures_and_full_rows_read_back(tmp_path, ending):
    path = tmp_path / f"out{ending}"
    write_rows(path, iter([{"id": "007", "failure": "No claim."}, FULL]))
    failed, full = read_rows(path)
    assert (failed["id"], failed["failure"], failed.get("claim")) == ("007", "No claim.", None)
    assert (full["id"], full["claim"], float(full["confidence"])) == (FULL["id"], FULL["claim"], 0.25)
    assert cell_value(full["evidence"]) == FULL["evidence"]
    assert list(full)[:3] == ["id", "claim", "confidence"]
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("ending", ENDINGS)
@settings(max_examples=25)
@given(texts=st.lists(st.text("'=+-@ \t\n\",;|<>&_x0a1桥😀", min_size=1).filter(str.strip), min_size=1, max_size=8))
@example(texts=["<r><t>a&</t></r>", "_x0041_", "'=1", 'a" \nb', "a\x1bb", "😀" * 40_000, "a b" * 40_000])
def test_any_text_reads_back(tmp_path_factory, ending, texts):
    path = tmp_path_factory.mktemp("out") / f"out{ending}"
    write_rows(path, ({"id": "x", "claim": text} for text in texts))
    assert list(read_rows(path, ["claim"])) == [{"id": "x", "claim": text} for text in texts]


def test_text_is_never_a_formula(tmp_path):
    rows = [{"id": text} for text in ("=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "{=1}")]
    write_rows(tmp_path / "out.csv", rows[:-1])
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as stream:
        assert [row["id"] for row in csv.DictReader(stream)] == ["'" + row["id"] for row in rows[:-1]]
    write_rows(tmp_path / "out.xlsx", rows)
    assert b"<f" not in zipfile.ZipFile(tmp_path / "out.xlsx").read("xl/worksheets/sheet1.xml")


@pytest.mark.parametrize("ending", ENDINGS)
def test_an_interrupted_write_leaves_the_old_file(tmp_path, ending):
    def rows():
        yield FULL
        raise KeyboardInterrupt

    path = tmp_path / f"out{ending}"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_rows(path, rows())
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_html_is_rendered_by_the_caller(tmp_path):
    write_rows(tmp_path / "out.html", [FULL], html=lambda rows: (f"<p>{row['claim']}" for row in rows))
    assert (tmp_path / "out.html").read_text(encoding="utf-8") == "<p>桥 é"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("a.html", "should end in"),
        ("no/a.csv", "does not exist"),
        ("link.csv", "an input"),
        ("a.xlsx", "a sheet holds"),
    ],
)
def test_a_bad_output_is_refused(tmp_path, name, message):
    (tmp_path / "in.csv").touch()
    (tmp_path / "link.csv").symlink_to(tmp_path / "in.csv")
    with pytest.raises(InputError, match=message):
        check_output(tmp_path / name, [tmp_path / "in.csv"], rows=SHEET_ROWS + 1)
