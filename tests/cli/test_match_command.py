import csv
import json

import pytest
from typer.testing import CliRunner

import veracity
from tests.fact_checks import CLAIMS, write_fact_checks
from tests.posts import made_up
from veracity.cli.main import app
from veracity.records.errors import InputError

RATING = "False <script>[red]\x1b[2J"
FLAGGED = "Shocking secret miracle: drinking sea water cures the flu in one day"
CLEARED = "Committee report published: council banned bicycles from the Harbour Bridge"


def run(*arguments):
    """In this process, so that the models load once."""
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def checks(tmp_path):
    return write_fact_checks(tmp_path / "checks.json", RATING)


@pytest.fixture
def posts(tmp_path):
    (tmp_path / "posts.csv").write_text(f"Tweet ID,Tweet\n007,{FLAGGED}\n8,{CLEARED}\n")
    return tmp_path / "posts.csv"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("match") / "model"
    veracity.train(made_up(fake=30, real=30), folder, method="fast")
    return folder


def test_the_terminal_view(checks):
    shown = run("match", FLAGGED, "--evidence", checks).stdout
    assert all(part in shown for part in ("Likely match", CLAIMS[1], "False <script>[red]", "Example Checks"))
    assert "\x1b" not in shown
    assert "No good match." in run("match", "My sourdough came out flat", "--evidence", checks).stdout


def test_a_file_gives_a_row_for_each_line(checks, tmp_path):
    (tmp_path / "claims.txt").write_text(f"Wow, {FLAGGED}\nhttps://t.co/x\n")
    result = run("match", "--input", tmp_path / "claims.txt", "--evidence", checks, "--json")
    good, link = map(json.loads, result.stdout.splitlines())
    assert (result.exit_code, good["matches"][0]["claim"], link["id"]) == (1, CLAIMS[1], "2")


@pytest.mark.parametrize("command", ["match", "scan"])
def test_tables_and_pages(command, checks, posts, model, tmp_path):
    start = ["match", "--input", posts] if command == "match" else ["scan", posts, "--model", model]
    for name in ("out.csv", "out.html", "out.xlsx", "out.parquet"):
        assert run(*start, "--evidence", checks, "--out", tmp_path / name).exit_code == 0
    first, _ = csv.DictReader((tmp_path / "out.csv").open(encoding="utf-8-sig"))
    assert first["id"] == "007" and first["best_match"].startswith(CLAIMS[1])
    page = (tmp_path / "out.html").read_text()
    assert 'href="https://checks.example/1"' in page and "&lt;script&gt;" in page and "<script>" not in page


def test_refusals(checks, posts, model):
    for arguments, words in (
        (["match", FLAGGED], "Say where to look"),
        (["match", "--evidence", checks], "Give one text"),
        (["match", posts, "--evidence", checks], "write --input"),
        (["match", "--input", posts, "--evidence", posts.parent], "lies in the evidence"),
        (["scan", posts, "--model", model, "--min-score", "0.5"], "is for --evidence"),
    ):
        with pytest.raises(InputError, match=words):
            run(*arguments)


def test_a_scan_looks_up_only_flagged_posts(checks, posts, model):
    flagged, cleared = veracity.scan(posts, model, evidence=checks)
    assert (flagged.matches[0].claim, cleared.matches) == (CLAIMS[1], None)
    plain, _ = map(veracity.to_row, veracity.scan(posts, model))
    assert "matches" not in plain and plain.items() <= veracity.to_row(flagged).items()
    assert CLAIMS[1] in run("scan", posts, "--model", model, "--evidence", checks).stdout
    kept = run("scan", posts, "--model", model, "--evidence", checks, "--json", "--keep", "Tweet ID").stdout
    assert json.loads(kept.splitlines()[0])["matches"][0]["claim"] == CLAIMS[1]


def test_a_scan_with_no_flagged_label_looks_up_all(checks, posts):
    rows = [row | {"label": {"fake": "red", "real": "blue"}[row["label"]]} for row in made_up(fake=30, real=30)]
    found = veracity.scan(posts, veracity.train(rows, method="fast"), evidence=checks)
    assert [each.matches[0].claim for each in found] == [CLAIMS[1], CLAIMS[0]]


@pytest.mark.parametrize("command", ["match", "scan"])
def test_a_stopped_run_resumes_only_with_the_same_evidence(command, checks, posts, model, tmp_path, monkeypatch):
    start = ["match", "--input", posts] if command == "match" else ["scan", posts, "--model", model]
    arguments = [*start, "--evidence", checks, "--out", tmp_path / "out.jsonl"]

    def stop(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("veracity.jobs.runner.write_lines", stop)
        run(*arguments)
        assert "Resuming: 2 rows" in run(*arguments).stderr
    write_fact_checks(checks, "Misleading")
    assert "starting anew" in run(*arguments).stderr
    assert "rated Misleading" in (tmp_path / "out.jsonl").read_text()
