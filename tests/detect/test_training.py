import datetime
import random

import numpy as np
import pytest

import veracity
from tests.posts import FILLER, made_up, right, sentence
from veracity.records.errors import InputError


def fast(rows, **options):
    return veracity.train(rows, method="fast", **options)


def unrelated(count, seed=0):
    draw = random.Random(seed)
    return [{"text": sentence(draw, "the"), "label": draw.choice(["fake", "real"])} for _ in range(count)]


def test_a_label_of_one_in_a_hundred_is_found_with_honest_probabilities():
    new = made_up(1, noise=0.01, fake=100, real=10_000)
    found = list(veracity.scan(new, fast(made_up(noise=0.01, fake=50, real=5000))))
    scores = veracity.evaluate(found, new, resamples=100)
    assert scores.classes["fake"].recall > 0.85
    assert scores.classes["fake"].precision > 0.55  # two in three is the most that the noise allows
    assert sum(finding.risk for finding in found) == pytest.approx(100, rel=0.25)


def test_the_estimate_and_the_probabilities_hold_on_new_posts():
    model, new = fast(made_up(noise=0.4, fake=600, real=900)), made_up(1, noise=0.4, fake=1200, real=1800)
    scores = veracity.evaluate(veracity.scan(new, model), new, resamples=100)
    assert model.card.held_out["posts"].accuracy.value == pytest.approx(scores.accuracy.value, abs=0.03)
    assert scores.calibration_error.value < 0.05


def test_repeats_do_not_pass_for_skill():
    rows = unrelated(150)
    model = fast([*rows, *rows, *({**row, "text": f"RT @someone: {row['text']}!"} for row in rows)])
    assert model.card.held_out["posts"].accuracy.value < 0.62
    assert any("not clearly better than guessing" in note for note in model.card.notes)


@pytest.mark.parametrize("method", ["fast", "logistic"])
def test_large_campaigns_sway_neither_the_figures_nor_the_risks(method):
    singles = unrelated(402)
    campaigns = [singles.pop() | {"label": label} for label in ("fake", "real")]
    model = veracity.train(singles + campaigns * 500, method=method)
    assert model.card.held_out["posts"].accuracy.value == pytest.approx(0.5, abs=0.08)
    assert all(0.3 < finding.risk < 0.7 for finding in veracity.scan(unrelated(50, 1), model))
    assert any("left out 994 near-copies" in note for note in model.card.notes)


def test_near_copies_that_differ_in_the_telling_word_all_count():
    draw = random.Random(0)
    frames = [" ".join(draw.sample(FILLER, 25)) for _ in range(10)]
    words = {"fake": "secret", "real": "report"}
    rows = [{"text": f"{frame} {words[label]}", "label": label} for frame in frames for label in [*words] * 10]
    held_out = fast(rows).card.held_out["posts"]
    assert (held_out.posts, held_out.accuracy.value) == (200, 1)


def test_labels_made_of_one_template_each_are_learned_with_a_warning():
    rows = [
        {"text": text.format(number), "label": label}
        for number in range(15)
        for label, text in [
            ("fake", "This miracle cure that doctors are hiding from you works in only {} days, share it now"),
            ("real", "The town council has published the minutes of its planning meeting number {} this week"),
        ]
    ]
    model = fast(rows)
    found = veracity.scan(["Doctors are hiding a miracle cure", "Minutes of the council meeting"], model)
    assert [finding.label for finding in found] == ["fake", "real"]
    assert any("near-copies of fewer than 5 texts" in note for note in model.card.notes)


def test_what_only_memorises_events_is_shown_up():
    draw = random.Random(0)
    events = {f"topic{draw.random()}".replace(".", ""): ("fake", "real")[number % 2] for number in range(20)}
    rows = [{"text": sentence(draw, event), "label": events[event], "event": event} for event in [*events] * 20]
    card = fast(rows).card
    assert card.held_out["posts"].accuracy.value > 0.95
    assert card.held_out["events"].accuracy.value < 0.7
    assert any("worse on held-out events" in note for note in card.notes)


def test_a_change_over_time_is_shown_up():
    early = [row | {"date": f"2025-03-{1 + at % 28:02}"} for at, row in enumerate(made_up(fake=160, real=160))]
    card = fast([*early, *(row | {"date": "2026-01-05"} for row in unrelated(80))]).card
    assert card.held_out["latest posts"].posts == 80
    assert card.held_out["latest posts"].accuracy.value < 0.7 < card.held_out["posts"].accuracy.value


def test_a_column_that_gives_the_label_away_is_named_and_not_used():
    rows = [row | {"queue": {"fake": "red", "real": "green"}[row["label"]]} for row in unrelated(300)]
    model = fast(rows)
    assert model.card.held_out["posts"].accuracy.value < 0.62
    assert any("queue" in note for note in model.card.notes)


def accounts(count, seed, spell=str, yes="true", no="false"):
    draw, rows = random.Random(seed), unrelated(count, seed)
    for row in rows:
        age, bot = round(draw.uniform(0, 3000), 1), draw.random() < 0.2
        row |= {"Account age": spell(age), "bot": yes if bot else no, "label": "fake" if bot or age < 600 else "real"}
    return rows


def test_named_columns_join_the_text_however_they_are_spelt():
    model, new = fast(accounts(600, 0), features=["account_age", "bot"]), accounts(200, 1)
    found = list(veracity.scan(new, model))
    assert right(found, new) > 0.9
    bots = [finding for finding, row in zip(found, new, strict=True) if row["bot"] == "true"]
    assert all("bot = true" in finding.explanation for finding in bots)
    for spell in (lambda age: f"{age:,}", lambda age: f"{age:_}".replace(".", ",").replace("_", ".")):
        respelt = veracity.scan(accounts(200, 1, spell, "YES", "0"), model)
        assert [finding.risk for finding in respelt] == [finding.risk for finding in found]
    [failed] = veracity.scan([{"text": "river", "bot": "true", "account_age": "12 parsecs"}], model)
    assert "should be a number" in failed.failure
    with pytest.raises(InputError, match="account_age"):
        veracity.scan([{"text": "river", "bot": "true"}], model)


@pytest.mark.parametrize(
    "spell",
    [
        lambda age: f"{age / 1000:.2f}K",
        lambda age: f"{age / 365:.0f} years" if age > 730 else f"{age:.0f} days",
        lambda age: f"{datetime.date(2010, 1, 1) + datetime.timedelta(age):%m/%d/%Y}",
        lambda age: f"{datetime.date(2010, 1, 1) + datetime.timedelta(age)}T10:00:00Z",
    ],
)
def test_a_column_is_ranked_in_any_usual_unit(spell):
    model, new = fast(accounts(600, 0, spell), features=["Account age", "bot"]), accounts(200, 1, spell)
    assert "Account age (by rank)" in model.card.details["for every post"][1]
    assert right(veracity.scan(new, model), new) > 0.9


def graded(count, seed):
    """The more cues a post has, the likelier it is fake."""
    draw, rows = random.Random(seed), []
    for _ in range(count):
        cues = draw.sample(["miracle", "shocking", "secret", "banned"], draw.randrange(5))
        fake = draw.random() < [0.02, 0.2, 0.6, 0.85, 0.99][len(cues)]
        rows.append({"text": " ".join(cues + draw.sample(FILLER, 10 - len(cues))), "label": "fake" if fake else "real"})
    return rows


def test_a_precision_that_is_asked_for_is_reached_on_new_posts_at_the_stated_cost():
    model, new = fast(graded(3000, 0), precision=0.95), graded(3000, 1)
    threshold, found = model.decision.threshold, list(veracity.scan(new, model))
    fake = np.array([row["label"] == "fake" for row in new])
    flagged = np.array([finding.flagged for finding in found])
    assert fake[flagged].mean() == pytest.approx(0.95, abs=0.025)
    assert flagged[fake].mean() == pytest.approx(threshold.recall, abs=0.05)
    assert threshold.recall < threshold.usual_recall
    assert all((finding.label == "fake") == finding.flagged == (finding.risk >= threshold.risk) for finding in found)
    assert sum(finding.flagged for finding in veracity.scan(new, model, precision=0.7)) > flagged.sum()


def test_a_precision_out_of_reach_is_refused_and_the_model_kept(tmp_path):
    with pytest.raises(InputError, match=r"No threshold reaches.*is saved"):
        veracity.train(unrelated(400), tmp_path / "model", method="majority", precision=0.9)
    assert veracity.load_model(tmp_path / "model").decision.threshold is None


def test_a_perfect_score_on_few_posts_is_not_stated_as_certain():
    accuracy = fast(made_up(fake=30, real=30)).card.held_out["posts"].accuracy
    assert (accuracy.value, round(accuracy.low, 2)) == (1, 0.94)


def test_a_label_with_one_post_does_not_stop_training():
    model = fast(made_up(fake=20, real=20, satire=1))
    assert model.labels == ("fake", "real", "satire")
    assert any("satire (1)" in note for note in model.card.notes)


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (made_up(fake=20), {}, "Every post is labelled 'fake'"),
        (made_up(fake=2, real=2), {}, "at least 6"),
        ([{"text": f"post {at}", "label": at} for at in range(30)], {}, "--label-column"),
        (made_up(fake=9, real=9), {"method": "forest"}, "The methods are"),
        (made_up(fake=9, real=9), {"method": "fast", "encoder": "x"}, "--encoder does not apply"),
        (made_up(fake=9, real=9), {"precision": 90}, "such as 0.9"),
        (made_up(fake=9, real=9), {"budget": 0}, "more than 0"),
        (made_up(fake=9, real=9), {"flag": "spam"}, "the labels are fake, real"),
        (made_up(fake=9, real=9), {"flag": "Fake, real"}, "every label"),
    ],
)
def test_what_cannot_be_learned_is_refused(rows, options, message):
    with pytest.raises(InputError, match=message):
        veracity.train(rows, **options)
