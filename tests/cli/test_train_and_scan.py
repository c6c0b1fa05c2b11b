import csv
import json
import re

import pytest
from python_calamine import CalamineWorkbook

from tests.cli.command import EXAMPLES, assert_refused, veracity
from tests.posts import made_up

LABELLED, POSTS = EXAMPLES / "labelled.csv", EXAMPLES / "posts.csv"
HOSTILE = "=1+1 <script>alert(1)</script> [red]SHOCKING secret \x1b[2J they hide"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cli") / "model"
    result = veracity("train", LABELLED, "--out", folder, "--method", "fast")
    assert result.returncode == 0
    assert re.search(r"posts +\d\d\.\d \(\d+–\d+\) +50\.0", result.stdout)
    assert "only `check` looks at evidence" in " ".join(result.stdout.split())
    return folder


@pytest.fixture
def hostile(tmp_path):
    rows = [{"id": "1234567890123456789", "Tweet": HOSTILE, "url": "https://example.org/1"}, {"id": "2", "Tweet": ""}]
    (tmp_path / "posts.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return tmp_path / "posts.jsonl"


def test_the_card_has_data_method_figures_and_version(model):
    card = (model / "card.md").read_text()
    assert all(part in card for part in ("60 posts from labelled.csv", "fast, seed 0", "| posts | ", "by veracity 0."))


def test_a_scan_can_be_scored(model, tmp_path):
    assert veracity("scan", POSTS, "--model", model, "--group", "--out", tmp_path / "found.csv").returncode == 0
    rows = list(csv.DictReader((tmp_path / "found.csv").open(encoding="utf-8-sig")))
    assert [(row["label"], row["campaign"]) for row in rows[:3]] == [("fake", "1"), ("real", "2"), ("fake", "1")]
    report = json.loads(veracity("eval", tmp_path / "found.csv", "--gold", POSTS, "--json").stdout)
    assert report["accuracy"]["value"] >= 4 / 6


def test_a_sheet_keeps_ids_and_formulas_as_text_and_risk_as_a_number(model, hostile, tmp_path):
    result = veracity("scan", hostile, "--model", model, "--keep", "url", "--out", tmp_path / "queue.xlsx")
    assert (result.returncode, result.stdout) == (1, "")
    assert "1 of 2 failed" in result.stderr
    header, *rows = (
        CalamineWorkbook.from_path(tmp_path / "queue.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()
    )
    first, second = (dict(zip(header, row, strict=True)) for row in rows)
    assert (first["id"], first["text"][:5], first["label"]) == ("1234567890123456789", "=1+1 ", "fake")
    assert (first["url"], first["nearest_example"][:6]) == ("https://example.org/1", "fake: ")
    assert 0.5 < first["risk"] <= 1
    assert "Not checked against evidence" in first["explanation"]
    assert (second["id"], second["label"], bool(second["failure"])) == ("2", "", True)


def test_a_post_stays_text_in_the_terminal_and_in_a_page(model, hostile, tmp_path):
    shown = veracity("scan", hostile, "--model", model).stdout
    assert "[red]SHOCKING" in shown
    assert "\x1b" not in shown
    veracity("scan", hostile, "--model", model, "--out", tmp_path / "queue.html")
    page = (tmp_path / "queue.html").read_text()
    assert "&lt;script&gt;" in page
    assert "<script" not in page


def test_labels_that_do_not_tell_the_risk_need_a_flag(tmp_path):
    rows = [row | {"label": int(row["label"] == "fake")} for row in made_up(fake=20, real=20)]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert "--flag" in veracity("train", tmp_path / "rows.jsonl", "--out", tmp_path / "m", "--method", "fast").stdout
    scan = ["scan", tmp_path / "rows.jsonl", "--model", tmp_path / "m", "--json"]
    assert {json.loads(line)["risk"] for line in veracity(*scan).stdout.splitlines()} == {None}
    flagged = [json.loads(line)["flagged"] for line in veracity(*scan, "--flag", "1").stdout.splitlines()]
    assert flagged == [bool(row["label"]) for row in rows]


def test_what_cannot_start_is_refused(model, tmp_path):
    assert_refused(veracity("scan", POSTS, "--model", tmp_path / "none"), "veracity train")
    assert_refused(veracity("scan", POSTS, "--model", model, "--out", POSTS), "it is an input")
    assert_refused(veracity("train", LABELLED, "--out", EXAMPLES), "neither empty nor a model")


def test_with_no_way_to_download_the_method_that_needs_nothing_is_named(tmp_path):
    result = veracity("train", LABELLED, "--out", tmp_path / "m", HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path))
    assert_refused(result, "--method fast")
