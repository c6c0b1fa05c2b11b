import json

import typer
from typer.testing import CliRunner

from veracity.cli.index import index


def run(*arguments):
    app = typer.Typer()
    app.command()(index)
    return CliRunner().invoke(app, [*map(str, arguments), "--words-only"])


def test_it_summarises_and_takes_column_names(tmp_path):
    (tmp_path / "table.csv").write_text("ref,remark\n1,Otters swim.\n2,Eels migrate.\n")
    arguments = tmp_path / "table.csv", "--out", tmp_path / "index", "--text-column", "remark"
    result = run(*arguments)
    assert result.exit_code == 0
    assert "2 added" in result.stdout
    assert json.loads(run(*arguments, "--json").stdout)["unchanged"] == 2


def test_a_failed_file_is_named_and_gives_exit_1(tmp_path):
    (tmp_path / "good.txt").write_text("Otters swim.")
    (tmp_path / "bad\x1b[2J.pdf").write_text("not a PDF")
    result = run(tmp_path, "--out", tmp_path / "index")
    assert result.exit_code == 1
    assert "bad\ufffd[2J.pdf" in result.stderr
    assert "1 added" in result.stdout
