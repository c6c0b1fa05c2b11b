import json

import numpy as np
import pytest
import typer
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from veracity.cli.eval import evaluate
from veracity.records.errors import InputError
from veracity.studies.learning import learning_curve, stratified_order


def posts(count, seed):
    """A quarter are fake. Each label has sixty words of its own, which take many posts to meet."""
    words = ["".join(word) for word in np.random.default_rng(0).choice(list("abcdefghijklmnop"), (1120, 7))]
    generator, found = np.random.default_rng(seed), []
    for at in range(count):
        own = words[:60] if at % 4 == 0 else words[60:120]
        text = " ".join([*generator.choice(own, 2), *generator.choice(words[120:], 3)])
        found.append({"text": text, "label": "real" if at % 4 else "fake"})
    return found


@given(st.lists(st.integers(1, 60), min_size=1, max_size=4), st.integers(0, 9))
def test_every_subset_has_each_label_and_keeps_their_shares(counts, seed):
    labels = np.repeat(np.arange(len(counts)), counts)
    order, least = stratified_order(labels, seed), np.minimum(counts, 2)
    assert sorted(order) == list(range(len(labels)))
    for size in range(least.sum(), len(labels) + 1):
        taken = np.bincount(labels[order[:size]])
        assert (taken >= least).all()
        assert np.abs(taken - size * np.array(counts) / len(labels)).max() <= 2 * len(counts)


def test_scores_rise_with_more_posts_and_copies_are_counted():
    train, heard = posts(400, 1), []
    test = posts(196, 2) + train[:4]
    curve = learning_curve(train, test, method="fast", sizes=[999, 60], repeats=2, on_point=heard.append)
    few, many = curve.points
    assert (heard, few.size, many.size, curve.copied_test_posts) == (curve.points, 60, 400, 4)
    assert few.macro_f1.high < many.macro_f1.low
    assert few.repeats[0] != few.repeats[1]
    assert few.macro_f1.value == pytest.approx(np.mean(few.repeats))
    assert curve.gain.value == pytest.approx(many.macro_f1.value - few.macro_f1.value)
    assert (curve.majority_accuracy.value, curve.majority_macro_f1.value) == pytest.approx((0.75, 3 / 7))
    assert "not at 999" in curve.notes[-1]


def test_held_out_posts_have_no_copy_to_remember():
    coins = np.random.default_rng(0).choice(["a", "b"], 150)
    noise = [post | {"label": coin} for post, coin in zip(posts(150, 1), coins, strict=True)]
    curve = learning_curve(noise * 3, method="fast", sizes=[360])
    assert (curve.training_posts, curve.test_posts) == (360, 90)
    assert curve.points[0].accuracy.value < 0.8


def test_test_posts_are_read_as_training_reads_them():
    train = [post | {"label": post["label"].replace("real", "not fake")} for post in posts(40, 1)]
    test = [{"text": "\u200b", "label": "fake"}, {"text": "a", "label": "Not-Fake"}, {"text": "b", "label": "satire"}]
    curve = learning_curve(train, test, method="majority")
    assert (curve.test_posts, curve.points[-1].accuracy.value) == (2, 0.5)
    assert all(part in " ".join(curve.notes) for part in ["left out: 1", "always missed: 1 ('satire')"])


def test_the_command_reports_each_point_and_draws_the_curve(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for label in "fake", "real":
        texts = [post["text"] for post in posts(200, 1) if post["label"] == label]
        (tmp_path / f"{label}.csv").write_text("\n".join(["text", *texts]))
    app = typer.Typer()
    app.command()(evaluate)

    def run(more):
        command = f"--learning-curve fake.csv real.csv --method majority {more}"
        return CliRunner().invoke(app, command.split(), catch_exceptions=False)

    result = run("--json --out curve.html")
    report = json.loads(result.stdout)
    assert [point["size"] for point in report["points"]] == [30, 100, 160]
    assert report["points"][-1]["accuracy"] == report["majority_accuracy"]
    assert [line.split()[0] for line in result.stderr.splitlines()] == ["30", "100", "160"]
    assert "Learning curve: majority" in (tmp_path / "curve.html").read_text(encoding="utf-8")
    shown = " ".join(run("--sizes 10,50 --repeats 2").stdout.split())
    for part in "Majority floor", "Macro-F1 range", "no better":
        assert part in shown
    with pytest.raises(InputError, match="thousands mark"):
        run("--sizes 100,1,000")


@pytest.mark.parametrize(
    ("labelled", "options", "message"),
    [
        (posts(40, 1), {"sizes": [5]}, "at least 6"),
        (posts(40, 1), {"sizes": []}, "--sizes"),
        (posts(40, 1), {"repeats": 0}, "--repeats"),
        (posts(40, 1), {"gold": [{"text": "t", "label": "1"}]}, "same labels"),
        ([{"text": "the same", "label": label} for label in "ab" * 9], {}, "too few different posts"),
        (posts(1, 1) * 9, {}, "Every post is labelled"),
        (posts(40, 1), {"epochs": 2}, "--epochs does not apply"),
    ],
)
def test_unusable_input_is_named(labelled, options, message):
    with pytest.raises(InputError, match=message):
        learning_curve(labelled, method="majority", **options)
