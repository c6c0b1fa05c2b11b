import gzip
import json

import polars
import pytest
import xlsxwriter

from veracity.formats.tables import read_roles, read_rows
from veracity.records.errors import InputError
from veracity.records.rows import Failure

ROLES = {"claim": ["claim", "text"], "id": ["id", "claim id"]}
ROWS = [{"id": "007", "claim": "The café opened, at last."}, {"id": "1234567890123456789", "claim": "It is; or not."}]
BODY = '007,"The café opened, at last."\n1234567890123456789,"It is; or not."\n'
CLEAN = "id,claim\n" + BODY
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)


@pytest.fixture
def read(tmp_path):
    def read(name, content, **chosen):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_roles(path, ROLES, chosen, ["claim"]))

    return read


def save_workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)


SAME_TABLE = {
    "clean.csv": CLEAN,
    "bom.CSV": CLEAN.encode("utf-8-sig"),
    "windows.csv": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "unicode.csv": CLEAN.encode("utf-16"),
    "mac.csv": CLEAN.replace("\n", "\r"),
    "zipped.csv.gz": gzip.compress(CLEAN.encode()),
    "semicolons.csv": 'sep=;\nid;claim\n007;The café opened, at last.\n1234567890123456789;"It is; or not."\n',
    "tabs.tsv": "id\tclaim\n007\tThe café opened, at last.\n1234567890123456789\tIt is; or not.\n",
    "title.csv": "Claim\nExported by,the desk\n\n Claim ID , TEXT \n" + BODY,
    "gaps.csv": CLEAN.replace("\n", "\n,\n  \n"),
    "spaces.csv": CLEAN.replace(',"', ', "').replace("\n", " \n"),
    "lines.jsonl": LINES.replace("\n", "\n\n"),
    "lines.json": LINES.encode("utf-16"),
    "array.json": json.dumps(ROWS, indent=2),
    "array.jsonl.gz": gzip.compress(json.dumps(ROWS).encode()),
    "indented.jsonl": "\n".join(json.dumps(row, indent=2) for row in ROWS),
}


@pytest.mark.parametrize("name", SAME_TABLE)
def test_a_table_reads_the_same_however_it_was_saved(read, name):
    assert read(name, SAME_TABLE[name]) == ROWS


def test_parquet(read, tmp_path):
    polars.DataFrame(ROWS).write_parquet(tmp_path / "a.parquet")
    assert read("b[1].parquet", (tmp_path / "a.parquet").read_bytes()) == ROWS


def test_the_table_is_found_below_a_title_on_a_later_sheet(read, tmp_path):
    table = [["Checks"], [], ["", "ID", "Claim"], *(["", *row.values()] for row in ROWS)]
    save_workbook(tmp_path / "a.xlsx", Notes=[["a", "b", "c"]] * 9, Data=table)
    assert read("a.xlsx", None) == ROWS


def test_two_fitting_sheets_are_not_chosen_between(read, tmp_path):
    save_workbook(tmp_path / "a.xlsx", May=[["claim"], ["a"]], June=[["claim"], ["b"]])
    with pytest.raises(InputError, match="'May', 'June'"):
        read("a.xlsx", None)


@pytest.mark.parametrize(
    ("content", "claims"),
    [
        ('claim\nYes, it is.\n"No" is no, too.\n"A, b"\n', ["Yes, it is.", '"No" is no, too.', "A, b"]),
        ("claim,\nOne,\nTwo,\n", ["One", "Two"]),
        ('claim\n"One\n\nand two"\n', ["One\n\nand two"]),
    ],
)
def test_a_single_column(read, content, claims):
    assert [row["claim"] for row in read("a.csv", content)] == claims


def test_a_header_with_an_unnamed_index_is_found_with_no_hint(tmp_path):
    (tmp_path / "a.csv").write_text(",a,b\n0,x,y\n1,z,w\n")
    assert [row["a"] for row in read_rows(tmp_path / "a.csv")] == ["x", "z"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", 'id,claim\n1,a\n2,"open\n3,c\n4,"d"\n', "Line 3"),
        ("a.csv", 'id,claim\n1,a\n2,"open\n3,c\n4,d\n', "Line 3"),
        ("a.csv", "id,claim\n1,a\n2,b, and more\n3,c\n4,d\n", "3 cells"),
        ("a.jsonl", '{"claim":"a"}\n{"claim":\n{"claim":"c"}\n{"claim":"d"}', "Line 2"),
        ("a.json", '[{"claim":"a"}, 5, {"claim":"c"}, {"claim":"d"}]', "found 5"),
    ],
)
def test_a_malformed_row_fails_alone(read, name, content, cause):
    first, bad, *rest = read(name, content)
    assert [row["claim"] for row in (first, *rest)] == ["a", "c", "d"]
    assert isinstance(bad, Failure)
    assert bad.id == "2"
    assert cause in bad.failure


def test_values_longer_than_the_read_buffer(read):
    rows = [{"claim": str(number) * 150_000} for number in range(4)]
    assert read("a.json", json.dumps(rows)) == rows
    assert read("a.csv", "claim\n" + "\n".join(row["claim"] for row in rows)) == rows


def test_a_field_that_first_appears_late_is_read(read):
    assert read("a.jsonl", '{"claim":"a"}\n' * 1500 + '{"claim":"b","ID":"x"}')[-1] == {"claim": "b", "id": "x"}


def test_a_chosen_column_beats_a_usual_name(read):
    assert read("a.csv", "claim,My Words\na,b\n", claim="my_words") == [{"claim": "b"}]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", None, "does not exist"),
        ("a.csv", "", "no rows"),
        ("a.csv", "id,claim\n", "no rows"),
        ("a.csv", "id,words,kind\n1,a,text\n2,b,photo\n", r"'id', 'words', 'kind'\. Name one with --claim-column"),
        ("a.csv", "claim,claim\na,b\n", "two columns"),
        ("a.csv.gz", "id,claim", "cannot be read"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:-9], "cannot be read"),
        ("a.json", '[{"claim": "a"},\n{"claim": "b"}', "not valid JSON at line 2"),
        ("a.jsonl", "words", "no row that can be read"),
        ("a.xlsx", "words", "workbook"),
        ("a.parquet", "words", "Parquet"),
        ("a.doc", "words", "should end in"),
    ],
)
def test_an_unusable_file_gives_one_message(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)


@pytest.mark.parametrize("length", [5, 70_000])
def test_spread_json_may_have_a_key_beside_its_first_brace(read, length):
    claim = "a" * length
    assert read("a.json", f'{{"id": "1",\n "claim": "{claim}"}}\n') == [{"id": "1", "claim": claim}]


def test_a_first_line_that_was_cut_off_fails_alone(read):
    assert read("a.jsonl", '{"id": "1",\n' + LINES)[1:] == ROWS
