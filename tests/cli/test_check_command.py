import csv
import json
import os
import socket
import subprocess
import sys

import pytest

from tests.cli.command import EXAMPLES, assert_refused, veracity

LIBRARY, CLAIMS = EXAMPLES / "library", EXAMPLES / "claims.csv"


@pytest.fixture
def closed_port():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{unused.getsockname()[1]}"


def test_the_demo_gives_its_expected_verdicts(tmp_path):
    assert veracity("index", LIBRARY, "--out", tmp_path / "index").returncode == 0
    out = tmp_path / "checked.csv"
    assert veracity("check", "--input", CLAIMS, "--evidence", tmp_path / "index", "--out", out).returncode == 0
    found, expected = (list(csv.DictReader(path.read_text("utf-8-sig").splitlines())) for path in (out, CLAIMS))
    assert [(row["id"], row["verdict"]) for row in found] == [(row["id"], row["label"]) for row in expected]
    assert "100.0" in veracity("eval", out, "--gold", CLAIMS).stdout


def test_one_claim_shows_its_verdict_and_quote():
    result = veracity("check", "The Orvane Bridge opened in 1958.", "--evidence", LIBRARY)
    assert (result.returncode, result.stderr) == (0, "")
    assert "Refuted" in result.stdout
    assert "4 May 1932" in result.stdout


def test_an_edited_program_runs_as_of_a_date(tmp_path):
    program = tmp_path / "program.txt"
    program.write_text('fare = Verify("A ticket for the Merrowby ferry costs 3 euros.")\nlabel = Predict(not fare)')
    result = veracity(
        "check", "Fares rose.", "--program", program, "--evidence", LIBRARY, "--as-of", "2023-01-01", "--json"
    )
    assert [step["result"] for step in json.loads(result.stdout)["steps"]] == ["supported", "refuted"]


def test_a_failed_row_gives_exit_1(tmp_path):
    claims = tmp_path / "claims.jsonl"
    claims.write_text('{"claim": "Oslo is a port.", "evidence": []}\n{"claim": "", "evidence": []}\n')
    result = veracity("check", "--input", claims, "--json")
    first, second = map(json.loads, result.stdout.splitlines())
    assert (result.returncode, first["verdict"], set(second)) == (1, "not_enough_evidence", {"id", "failure"})


def test_what_cannot_start_gives_one_message(tmp_path):
    (tmp_path / "empty.csv").touch()
    (tmp_path / "other.csv").write_text("name,age\nx,1\n")
    assert_refused(veracity("check", "A claim.", "--evidence", tmp_path / "nowhere"), "nowhere")
    assert_refused(veracity("check", "--input", tmp_path / "empty.csv"), "empty")
    assert_refused(veracity("check", "--input", tmp_path / "other.csv"), "--claim-column")
    assert_refused(veracity("check", "A claim."), "--evidence")
    assert_refused(veracity("check", " ", "--evidence", LIBRARY), "Give one claim")
    assert_refused(veracity("check", "A claim.", "--evidence", LIBRARY, "--programs", "3"), "--llm")
    assert_refused(veracity("check", "A claim.", "--evidence", LIBRARY, "--as-of", "soon"), "soon")
    assert_refused(veracity("check", "--input", CLAIMS, "--evidence", LIBRARY, "--out", CLAIMS), "claims.csv")
    assert_refused(veracity("check", "--input", CLAIMS, "--evidence", EXAMPLES), "lies in the evidence")
    assert_refused(veracity("check", CLAIMS, "--evidence", LIBRARY), "--input")


def test_a_damaged_index_gives_one_message(tmp_path):
    veracity("index", LIBRARY, "--out", tmp_path / "index", "--words-only")
    max((path for path in (tmp_path / "index").rglob("*") if path.is_file()), key=os.path.getsize).write_text("?")
    assert_refused(veracity("check", "A claim.", "--evidence", tmp_path / "index"), "damaged")


def test_a_model_that_cannot_be_downloaded_gives_one_message(tmp_path, closed_port):
    result = veracity("check", "A claim.", "--evidence", LIBRARY, HF_HUB_CACHE=str(tmp_path), HF_ENDPOINT=closed_port)
    assert_refused(result, "Could not load the model")
    assert len(result.stderr.splitlines()) == 1


def test_a_source_that_fails_is_a_failure_and_not_a_verdict(closed_port):
    result = veracity(
        "check", "Oslo is a port.", "--evidence", "wikipedia", "--json", VERACITY_WIKIPEDIA_URL=closed_port
    )
    assert (result.returncode, set(json.loads(result.stdout))) == (1, {"id", "failure"})


def test_help_loads_no_heavy_library():
    code = "import sys, veracity.cli.main; print({'torch', 'numpy', 'polars', 'transformers'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
