import datetime
import json
from types import SimpleNamespace

import huggingface_hub.constants
import pytest
import typer

from veracity.cli.check import check
from veracity.models.entailment import CAREFUL, QUICK
from veracity.verify import checker


@pytest.fixture
def today(monkeypatch):
    def set_day(day):
        date = SimpleNamespace(today=lambda: datetime.date(2024, 5, day))
        monkeypatch.setattr(checker, "datetime", SimpleNamespace(date=date))

    set_day(1)
    return set_day


@pytest.fixture
def download(tmp_path, monkeypatch):
    """Puts a commit of a model in a cache that starts empty."""
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)

    def put(name, commit):
        folder = tmp_path / "hub" / f"models--{name.replace('/', '--')}"
        for path, text in ((folder / "refs/main", commit), (folder / "snapshots" / commit / "config.json", "{}")):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)

    return put


@pytest.fixture
def run(tmp_path, capsys, today, download):
    """Checks claims that need no model. The last one fails, so that the others are kept for a later run."""
    claims, out = tmp_path / "claims.jsonl", tmp_path / "out.jsonl"
    claims.write_text('{"claim": "Oslo is a port.", "evidence": []}\n{"claim": "?", "evidence": []}\n')

    def once(**options):
        with pytest.raises(typer.Exit):
            check(input_file=claims, out=out, **options)
        return capsys.readouterr().err, json.loads(out.read_text().splitlines()[0])["versions"]["as_of"]

    return once


def test_a_later_day_starts_anew_and_names_the_way_back(run, today):
    run()
    assert "Resuming" in run()[0]
    today(2)
    said, as_of = run()
    assert ("--as-of 2024-05-01" in said, as_of) == (True, "2024-05-02")
    said, as_of = run(as_of="2024-05-01")
    assert ("Resuming" in said, as_of) == (True, "2024-05-01")


def test_an_updated_model_starts_anew_and_a_newly_downloaded_one_does_not(run, download):
    download(QUICK, "aaa")
    run()
    download(CAREFUL, "bbb")
    assert "Resuming" in run()[0]
    download(QUICK, "ccc")
    said, _ = run()
    assert f"{QUICK}@aaa" in said
    assert "Resuming" not in said
