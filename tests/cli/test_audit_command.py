import csv
import json

import pytest
from typer.testing import CliRunner

from veracity.cli.main import app
from veracity.records.errors import InputError

POST = "[/red]\u202e The bridge will close"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [f"a{number},{'xy'[number % 2]},note {number},{['fake', 'real'][number % 2]}" for number in range(60)]
    (tmp_path / "train.csv").write_text("\n".join(["id,desk,text,label", *rows, f"b1,x,{POST},fake"]))
    (tmp_path / "test.csv").write_text(f"id,desk,text,label\nc1,y,{POST},real\nc2,x,Another post,fake\n")

    def run(*arguments):
        result = CliRunner().invoke(app, ["audit", "leaks", *arguments], catch_exceptions=False)
        assert result.exit_code == 0
        return result.stdout

    return run


def test_the_terminal_view_gives_each_finding_with_text_as_text(run):
    shown = " ".join(run("train.csv", "test.csv").split())
    assert "The column 'desk' gives the label away: going by its value" in shown
    assert "1 of 2 in test.csv" in shown
    assert "[/red]\ufffd" in shown
    assert "No leaks found." in run("test.csv")


def test_json_and_the_list_of_rows_agree(run, tmp_path):
    report = json.loads(run("train.csv", "test.csv", "--json", "--out", "rows.csv"))
    assert report["splits"] == {"train.csv": 61, "test.csv": 2}
    rows = list(csv.DictReader((tmp_path / "rows.csv").read_text("utf-8-sig").splitlines()))
    assert {row["kind"] for row in rows} == {leak["kind"] for leak in report["leaks"]}
    crossing = [(row["id"], row["file"]) for row in rows if row["kind"] == "repeats_across_splits"]
    assert crossing == [("b1", "train.csv"), ("c1", "test.csv")]


def test_an_input_is_never_overwritten(run):
    with pytest.raises(InputError, match="it is an input"):
        run("train.csv", "--out", "train.csv")
