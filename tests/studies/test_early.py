import json
from dataclasses import replace

import numpy as np
import pytest
import typer
from typer.testing import CliRunner

from tests.posts import made_up
from veracity.cli.eval import evaluate
from veracity.records.errors import InputError
from veracity.studies.early import early_warning
from veracity.training import train


def threads(seed):
    """Each has a comment after a minute and one with no time; the fake ones are denied after ten minutes."""
    rows = made_up(seed, fake=10, real=30)
    for row in rows:
        said = [("Well well", 60), ("Hm", None), *[("This is fake", 600)] * (row["label"] == "fake")]
        row["replies"] = [
            {"id": f"{row['id']}r{at}", "parent": row["id"], "text": text, "delay_s": delay}
            for at, (text, delay) in enumerate(said)
        ]
    return rows


class Listener:
    """A detector whose right answers at each moment are known."""

    def probabilities(self, posts):
        denied = np.array([any("fake" in reply.text for reply in post.replies) for post in posts])
        return np.column_stack([0.01 + 0.98 * denied, 0.99 - 0.98 * denied])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("early") / "model"


@pytest.fixture(scope="module")
def model(folder):
    return train(made_up(fake=10, real=30), folder, method="fast")


def test_scores_follow_what_is_known_at_each_moment(model):
    rows = [row | {"label": row["label"].upper()} for row in threads(1)]
    listening = replace(model, detector=Listener(), calibration=None)
    report = early_warning(rows, listening, within=["15m", "0", 300, "5m"], first=[2, 1])
    found = [(of.name, of.accuracy.value, of.replies) for of in (*report.by_time, *report.by_replies, report.whole)]
    assert found == [
        ("0s", 0.75, 0),
        ("5m", 0.75, 1),
        ("15m", 1, 1.25),
        ("1", 0.75, 1),
        ("2", 1, 1.25),
        ("Whole thread", 1, 2.25),
    ]
    assert report.by_time[0].macro_f1 == report.majority_macro_f1
    assert report.by_time[0].accuracy.low < 0.75 < report.by_time[0].accuracy.high
    assert (report.untimed, report.notes) == (pytest.approx(40 / 90), ())


def test_the_models_own_examples_and_a_model_deaf_to_replies_are_reported(model):
    report = early_warning(threads(0)[:7] + threads(1), model, first=[0])
    assert (report.copied_threads, report.by_time) == (7, [])
    assert "7 of these threads are among the model's own examples" in report.notes[0]
    assert "only the post" in report.notes[1]


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (made_up(fake=5, real=5), {}, "None of the 10 posts has a reply"),
        ([row | {"label": "other"} for row in threads(1)], {}, "Use the same labels"),
        (threads(1), {"within": ["15"]}, "not a length of time"),
        (threads(1), {"first": range(31)}, "from 1 to 30 moments"),
    ],
)
def test_what_cannot_be_scored_is_refused(model, rows, options, message):
    with pytest.raises(InputError, match=message):
        early_warning(rows, model, **options)


@pytest.fixture
def run(model, folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = threads(1)
    (tmp_path / "labels.csv").write_text("id,label\n" + "".join(f"{row['id']},{row.pop('label')}\n" for row in rows))
    (tmp_path / "threads.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (tmp_path / "model").symlink_to(folder)
    app = typer.Typer()
    app.command()(evaluate)
    return lambda more: CliRunner().invoke(app, f"threads.jsonl --labels labels.csv {more}", catch_exceptions=False)


def test_the_command_gives_a_table_and_a_plot_for_each_kind_of_moment(run, tmp_path):
    shown = run("--over-time --model model --within '0, 15 min' --first 0,5 --out early.html").stdout
    assert all(part in shown for part in ["44.4%", "Majority floor", "15m", "First replies", "Whole thread"])
    page = (tmp_path / "early.html").read_text(encoding="utf-8")
    assert (page.count("<table"), page.count("<svg")) == (2, 2)
    assert json.loads(run("--over-time --model model --json").stdout)["by_time"][2]["within"] == 900


def test_a_learning_curve_takes_labels_from_a_file(run):
    assert json.loads(run("--learning-curve --method fast --sizes 20 --json").stdout)["test_posts"] == 8


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("--over-time", "needs --model"),
        ("--over-time --learning-curve", "--over-time has no meaning with --learning-curve"),
        ("--over-time --repeats 0", "--repeats has no meaning with --over-time"),
        ("", "--gold labels.csv, with no --labels"),
    ],
)
def test_options_that_cannot_apply_are_refused(run, more, message):
    with pytest.raises(InputError, match=message):
        run(more)
