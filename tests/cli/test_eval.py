import json

import pytest
import typer
from typer.testing import CliRunner

from veracity.cli.eval import evaluate
from veracity.records.errors import InputError


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    labels = [("true", "[/red]\x1b[2J"), ("false", "b"), ("true", "b"), ("false", "b")]
    gold = [{"id": number, "label": label, "topic": topic} for number, (label, topic) in enumerate(labels, 1)]
    (tmp_path / "gold.json").write_text(json.dumps(gold))
    (tmp_path / "new.csv").write_text("id,verdict,failure\n1,supported,\n2,refuted,\n3,supported,\n4,,too long\n")
    (tmp_path / "old.csv").write_text("id,verdict\n1,refuted\n2,refuted\n3,refuted\n4,refuted\n")
    app = typer.Typer()
    app.command()(evaluate)
    command = "new.csv --gold gold.json --by topic --against old.csv --alias true=supported --alias false=refuted"
    return lambda *more: CliRunner().invoke(app, [*command.split(), *more], catch_exceptions=False).stdout


def test_json_holds_the_whole_report(run):
    report = json.loads(run("--json"))
    assert (report["accuracy"]["value"], report["failed"]) == (0.75, ["4"])
    assert report["comparison"]["accuracy"]["difference"]["value"] == 0.25
    assert report["breakdown"]["b"]["rows"] == 3


def test_the_terminal_view_shows_figures_failures_and_text_as_text(run):
    shown = run()
    assert all(part in shown for part in ["75.0 [", "+25.0 [", "Failed rows, counted as wrong: 1", "[/red]\ufffd[2J"])
    assert "\x1b[2J" not in shown


def test_a_page_is_saved_beside_the_printed_report(run, tmp_path):
    assert "Weighted F1" in run("--out", "report.html")
    assert "+25.0 [" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("--sizes 10", "--sizes has no meaning without"),
        ("--learning-curve", "--by has no meaning with "),
        ("--labels old.csv", "--gold old.csv, with no --labels"),
        ("old.csv", "one file of predictions"),
        ("--out new.csv", "should end in"),
    ],
)
def test_options_that_cannot_apply_are_refused(run, more, message):
    with pytest.raises(InputError, match=message):
        run(*more.split())
