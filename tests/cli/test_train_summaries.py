import csv
import json

import pytest
from typer.testing import CliRunner

from tests.llm_server import llm_server  # noqa: F401
from veracity.cli.main import app
from veracity.verify.summaries import advice


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)))
    return " ".join(result.output.split()) if result.exit_code == 0 else str(result.exception)


def table(path, *labels):
    rows = [
        [f"The mill has {count} floors.", f"It has {count + 20 * at} floors.", label]
        for count in range(2, 8)
        for at, label in enumerate(labels)
    ]
    with path.open("w", newline="") as stream:
        csv.writer(stream).writerows([["source", "summary", "label"], *rows])
    return path


def test_the_card_speaks_of_summaries_and_names_every_file(tmp_path):
    files = [table(tmp_path / name, "faithful", "unfaithful") for name in ("posts.csv", "more.csv")]
    card = run("train", *files, "--out", tmp_path / "model", "--method", "fast").partition("Data")[2]
    assert "24 summaries from posts.csv, more.csv: 12 none, 12 unfaithful." in card
    assert not any(word in card for word in (" post ", " post:", " posts ", "of no use", "No label means"))
    found = run("compare", "The mill has 3 floors.", "It has 90 floors.", "--model", tmp_path / "model", "--json")
    assert '"error":"incorrect_quantities"' in found


def test_labels_of_which_none_means_faithful_are_pointed_out(tmp_path):
    card = run("train", table(tmp_path / "a.csv", "good", "bad"), "--out", tmp_path / "model", "--method", "majority")
    assert "rename it to none" in card


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--method", "prompt"), "--method prompt is for posts"),
        (("--method", "prompt", "--llm", "m", "--dry-run"), "--method prompt is for posts"),
        ((), "Every summary is labelled 'none'"),
    ],
)
def test_refusals_are_about_summaries(tmp_path, options, message):
    assert message in run("train", table(tmp_path / "a.csv", "none"), "--out", tmp_path / "model", *options)


def test_compare_passes_on_its_language_model(llm_server, monkeypatch, tmp_path):  # noqa: F811
    monkeypatch.setattr(advice, "DOUBTFUL", (0, 1))
    llm_server.script = ["no"]
    out = tmp_path / "out.jsonl"
    run(
        "compare", "The mill has 3 floors.", "It has 9 floors.", "--llm", "m", "--llm-url", llm_server.url, "--out", out
    )
    assert "language model agrees" in json.loads(out.read_text())["explanation"]
