import csv
import zipfile

import polars
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from veracity.formats import output
from veracity.formats.cells import cell_value
from veracity.formats.output import check_output, write_rows
from veracity.formats.table_writers import SHEET_ROWS
from veracity.formats.tables import read_rows
from veracity.records.errors import InputError
from veracity.records.posts import Finding, Reason
from veracity.records.rows import Failure

ENDINGS = [".jsonl", ".csv", ".xlsx", ".parquet"]
FULL = {"id": "1234567890123456789", "claim": "桥 é", "confidence": 0.25, "evidence": [{"quote": 'a "b"\nc'}]}
FINDING = Finding(
    "1", "a", "fake", 0.75, 0.75, True, False, "b", "c", {"fake": 0.75}, [Reason("word", "a", "fake", 1)], "m"
)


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


@pytest.mark.parametrize("ending", ENDINGS)
def test_columns_and_types_may_change_far_into_the_rows(tmp_path, monkeypatch, ending):
    monkeypatch.setattr(output, "_CHUNK", 1)
    path = tmp_path / f"out{ending}"
    write_rows(path, [{"id": "a", "n": 1, "x": 5}, {"id": "b", "n": 0.5, "x": [1]}, {"id": "c", "late": "z"}])
    first, second, third = read_rows(path)
    assert (float(first["n"]), float(second["n"]), int(first["x"])) == (1, 0.5, 5)
    assert second["x"] in ([1], "[1]")
    assert (first.get("late"), third["late"], third.get("n")) == (None, "z", None)


@pytest.mark.parametrize("ending", ENDINGS[1:])
def test_a_broken_character_is_spelt_out(tmp_path, ending):
    path = tmp_path / f"out{ending}"
    write_rows(path, [{"id": 7, "claim": "é\udcff", "evidence": ["é\udcff"]}, {"id": "8", "claim": "[b]"}])
    broken, whole = read_rows(path)
    assert (broken["id"], broken["claim"], cell_value(broken["evidence"])) == ("7", "é\\udcff", ["é\udcff"])
    assert whole["claim"] == "[b]"


@pytest.mark.parametrize("ending", ENDINGS)
def test_no_rows_give_a_file(tmp_path, ending):
    write_rows(tmp_path / f"out{ending}", [])
    assert (tmp_path / f"out{ending}").is_file()


def test_a_sheet_can_be_sorted_and_has_no_empty_column(tmp_path):
    write_rows(tmp_path / "out.xlsx", [Failure("0", "No text."), FINDING])
    header, _, cells = (
        CalamineWorkbook.from_path(tmp_path / "out.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()
    )
    assert (
        header
        == "id text label confidence risk flagged unsure explanation nearest_example model failure probabilities "
        "reasons".split()
    )
    assert [type(cell) for cell in cells[:7]] == [str, str, str, float, float, bool, bool]
    sheet = zipfile.ZipFile(tmp_path / "out.xlsx").read("xl/worksheets/sheet1.xml")
    assert b'state="frozen"' in sheet
    assert b'<autoFilter ref="A1:M3"' in sheet


def test_csv_quotes_text_and_not_numbers(tmp_path):
    write_rows(tmp_path / "out.csv", [{"id": "1", "text": "a;=1", "risk": -0.5, "campaign": None}])
    assert (tmp_path / "out.csv").read_bytes() == b'\xef\xbb\xbf"id","text","risk"\r\n"1","a;=1",-0.5\r\n'


def test_parquet_keeps_types_and_every_column(tmp_path):
    write_rows(tmp_path / "out.parquet", [FINDING])
    row = polars.read_parquet(tmp_path / "out.parquet").row(0, named=True)
    assert (row["id"], row["risk"], row["flagged"], row["campaign"]) == ("1", 0.75, True, None)
