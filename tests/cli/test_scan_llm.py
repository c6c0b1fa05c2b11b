import csv
import json

import pytest

from tests.cli.command import EXAMPLES, assert_refused, veracity
from tests.llm_readers import cue_reader
from tests.llm_server import llm_server  # noqa: F401

POSTS, LABELLED = EXAMPLES / "posts.csv", EXAMPLES / "labelled.csv"


@pytest.fixture
def llm(llm_server):  # noqa: F811
    llm_server.script = cue_reader()
    llm_server.options = ("--llm", "m", "--llm-url", llm_server.url)
    return llm_server


def test_it_scans_with_no_training_and_a_second_run_makes_no_call(llm, tmp_path):
    command = ("scan", POSTS, *llm.options, "--labels", "real,fake", "--out", tmp_path / "out.csv")
    first = veracity(*command, VERACITY_LLM_KEY="sk-very-secret")
    rows = list(csv.DictReader((tmp_path / "out.csv").open(encoding="utf-8-sig")))
    assert (first.returncode, len(rows)) == (0, 6)
    assert f"Calls to the language model: {len(llm.requests)}." in first.stderr
    assert "sk-very-secret" not in first.stderr + str(rows)
    llm.requests.clear()
    assert veracity(*command).returncode == 0
    assert not llm.requests


@pytest.mark.parametrize(
    "command",
    [("scan", POSTS, "--examples", LABELLED), ("train", LABELLED, "--method", "prompt", "--out", "unused")],
)
def test_a_dry_run_shows_a_prompt_and_sends_no_post(llm, command):
    result = veracity(*command, *llm.options, "--shots", 1, "--selection", "hard", "--dry-run")
    assert "[assistant]\nfake" in result.stdout and "more calls" in result.stdout
    assert not llm.requests


def test_the_printed_templates_can_be_edited_and_given_back(llm, tmp_path):
    (tmp_path / "own.toml").write_text(veracity("prompts").stdout.replace("Label each post", "Sort"), "utf-8")
    options = ("--labels", "news", "--templates", tmp_path / "own.toml", "--dry-run", "--json")
    assert "Sort as one of: fake, real." in json.loads(veracity("scan", POSTS, *llm.options, *options).stdout)["prompt"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ((), "Name a detector"),
        (("--shots", 2), "--shots needs --llm"),
        (("--llm", "m"), "--labels real,fake"),
        (("--llm", "", "--labels", "news"), "--llm needs the name"),
        (("--llm", "m", "--labels", "news", "--selection", "hard"), "--shots 3"),
        (("--llm", "m", "--instruction", "binary", "--wording", 2), "--wording does not apply"),
        (("--llm", "m", "--labels", "news", "--shots", 2), "--examples"),
        (("--llm", "m", "--labels", "news", "--view", "tree"), "--view takes source"),
        (("--llm", "m", "--labels", "news", "--llm-budget", 5), "both --model and --llm"),
    ],
)
def test_options_that_do_not_go_together_are_refused(options, words):
    assert_refused(veracity("scan", POSTS, *options), words)
