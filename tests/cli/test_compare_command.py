import csv
import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

import veracity
from veracity.cli.main import app
from veracity.formats import documents
from veracity.formats.pair_files import read_pair
from veracity.records.errors import InputError
from veracity.verify.summaries import comparer

EXAMPLES = Path(__file__).parents[2] / "examples"
SOURCE, WRONG = "Skarn Lighthouse is 41 metres tall.", "Skarn Lighthouse is 61 metres tall."


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_a_file_and_a_text_give_what_the_library_gives():
    source = EXAMPLES / "library/lighthouse.md"
    row = json.loads(run("compare", source, WRONG, "--json", "--recover-prompt").stdout)
    assert row == veracity.to_row(veracity.compare(source, WRONG, recover_prompt=True))
    assert row["label"] == "unfaithful"
    assert "41 metres" in row["findings"][0]["quote"] in source.read_text()
    assert "61" in row["prompts"][0]["instruction"]
    assert "✗ Unfaithful" in run("compare", source, WRONG).stdout


@pytest.mark.parametrize(
    "name", ["report.pdf", "notes/summary", "our long report on the bridge for 2024.PDF", "C:\\My Files\\a", "a b.doc"]
)
def test_a_missing_path_is_not_compared_as_text(name):
    with pytest.raises(InputError, match="does not exist"):
        run("compare", name, WRONG)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([SOURCE], "Give a source and a summary"),
        ([SOURCE, "--input", "a.csv"], "Give a source and a summary"),
        (["https://courier.example/a", WRONG], "is a link"),
        ([EXAMPLES, WRONG], "is a folder"),
        ([EXAMPLES / "library/news.csv", WRONG], "--input"),
        ([SOURCE, WRONG, "--id-column", "a"], "--input"),
        ([SOURCE, WRONG, "--llm-url", "a"], "--llm"),
        (["--input", EXAMPLES / "summaries.csv", "--out", EXAMPLES / "summaries.csv"], "is an input"),
    ],
)
def test_refusals(arguments, words):
    with pytest.raises(InputError, match=words):
        run("compare", *arguments)


def test_an_empty_source_is_never_faithful(tmp_path):
    (tmp_path / "a.txt").write_text("\n")
    for source in ("", tmp_path / "a.txt"):
        result = run("compare", source, WRONG, "--json")
        assert (result.exit_code, json.loads(result.stdout).keys()) == (1, {"id", "failure"})
        with pytest.raises(InputError):
            veracity.compare(source, WRONG)


def test_pages_that_are_pictures_are_reported(tmp_path, monkeypatch):
    (path := tmp_path / "a.pdf").touch()
    monkeypatch.setitem(documents._READERS, ".pdf", lambda path: {"text": f"\f{SOURCE}", "scanned": [1]})
    result = veracity.compare(path, WRONG)
    assert result.explanation.endswith("were not read: 1.")
    assert result.findings[0].page == 2
    assert "not read" in read_pair(SOURCE, path).pair.failure


def test_a_table_resumes_and_its_sheet_can_be_scored(tmp_path, monkeypatch):
    rows = [("a", SOURCE, WRONG, "incorrect quantity"), ("b", "", WRONG, ""), ("c", SOURCE, SOURCE, "none")]
    table, out = tmp_path / "pairs.csv", tmp_path / "out.csv"
    table.write_text("id,source,summary,error\n" + "\n".join(map(",".join, rows)))
    real, seen = comparer.Comparer.compare, []

    def stopped_once(self, pairs):
        seen.extend(pair.id for pair in pairs)
        if seen == ["a", "c"]:
            raise KeyboardInterrupt
        return real(self, pairs)

    monkeypatch.setattr("veracity.verify.summaries.api.BATCH", 1)
    monkeypatch.setattr(comparer.Comparer, "compare", stopped_once)
    run("compare", "--input", table, "--out", out)
    assert run("compare", "--input", table, "--out", out).exit_code == 1
    assert seen == ["a", "c", "c"]
    written = list(csv.DictReader(out.open(encoding="utf-8-sig")))
    assert [row["label"] for row in written] == ["unfaithful", "", "faithful"]
    assert SOURCE in written[0]["problems"]
    assert json.loads(run("eval", out, "--gold", table, "--json").stdout)["balanced_accuracy"]["value"] == 1
    assert [type(each) for each in veracity.compare_many(table)][:2] == [veracity.Comparison, veracity.Failure]
