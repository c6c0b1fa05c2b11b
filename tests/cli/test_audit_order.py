import json
import re

import pytest
from typer.testing import CliRunner

from veracity.cli.main import app
from veracity.records.errors import InputError

pytest_plugins = ["tests.llm_server"]

ODD = "[b]<i>$odd$"


@pytest.fixture
def run(tmp_path, monkeypatch, llm_server):
    monkeypatch.chdir(tmp_path)
    rows = [f"item{at} {at * 7919:x};{['Plain', ODD][at % 2]}" for at in range(10)]
    (tmp_path / "posts.csv").write_text("\n".join(["text;label", *rows]))
    llm_server.script = lambda request: re.search(f"plain|{re.escape(ODD)}", json.dumps(request["messages"]))[0]

    def run(*arguments):
        command = ["audit", "order", "posts.csv", "--llm", "scripted", "--llm-url", llm_server.url, *arguments]
        return CliRunner().invoke(app, command, catch_exceptions=False)

    return run


def test_the_conclusion_comes_first_and_the_heat_map_needs_no_colour(run, tmp_path):
    result = run("--out", "order.html")
    shown = " ".join(result.stdout.split())
    assert result.exit_code == 0
    assert shown.startswith("The model favours the first label")
    assert f"{ODD} ███ 100.0 ··· 0.0 5" in shown
    assert "Asking in order 2 of 2" in result.stderr
    assert "<i>" not in (tmp_path / "order.html").read_text()


def test_failed_replies_are_in_the_json_and_the_exit_code(run, llm_server):
    first = llm_server.script
    llm_server.script = lambda request: "No idea." if "item3" in json.dumps(request) else first(request)
    result = run("--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["raw"]["failed"], report["raw"]["flips_in_any"]["value"]) == (1, 2, 1)


def test_a_dry_run_sends_nothing_and_counts_the_calls_of_a_real_one(run, llm_server):
    shown = run("--dry-run", "--sample", "7").stdout
    assert "item" in shown
    assert not llm_server.requests
    run("--sample", "7")
    assert f"Posts: 7. Orders: 2. Calls: {len(llm_server.requests)}," in shown


def test_a_bad_output_path_is_refused_before_any_call(run, llm_server):
    with pytest.raises(InputError, match=r"\.html"):
        run("--out", "order.docx")
    assert not llm_server.requests
