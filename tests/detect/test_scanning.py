import json
from dataclasses import replace

import pytest

import veracity
from tests.posts import in_scripts, made_up
from veracity.detect.flags import known_flags
from veracity.detect.model import LONGEST_POST
from veracity.records.errors import InputError
from veracity.records.rows import Failure

ROWS = made_up(fake=60, real=60, satire=60)


@pytest.fixture(scope="module")
def model():
    return veracity.train(ROWS, method="fast")


def test_the_nearest_example_is_the_post_that_was_reworded(model):
    for row, finding in zip(ROWS, veracity.scan([f"{row['text']} indeed" for row in ROWS], model), strict=True):
        nearest = next(reason for reason in finding.reasons if reason.kind == "example")
        assert (nearest.id, nearest.text, nearest.label) == (row["id"], row["text"], row["label"])


def test_a_word_without_spaces_around_it_is_given_whole():
    [finding] = veracity.scan(["今天城市震惊学校天气"], veracity.train(in_scripts(40), method="fast"))
    assert (finding.label, finding.flagged, finding.reasons[0].text) == ("谣言", True, "震惊")


def test_invisible_and_ornamental_characters_hide_nothing(model):
    disguised = "town ｍｉｒ\u200bａｃｌｅ river"
    plain, hidden = veracity.scan(["town miracle river", disguised], model)
    assert hidden == replace(plain, id="2", text=disguised)


def test_a_post_unlike_any_labelled_one_is_unsure(model):
    [finding] = veracity.scan(["Wunderheilung miracle schockiert alle Ärzte im ganzen Land"], model)
    assert finding.unsure
    assert "few words" in finding.explanation


def test_a_post_that_cannot_be_read_fails_alone(model):
    found = list(veracity.scan(["secret river", "\u200b", "x" * (LONGEST_POST + 1), "report river"], model))
    assert [isinstance(each, Failure) for each in found] == [False, True, True, False]
    assert [each.id for each in found] == ["1", "2", "3", "4"]


def test_near_identical_posts_form_a_campaign(model):
    text = "The secret that the council does not want the people of this town to hear about the river"
    posts = ["report on the school", text, "", f"RT @one: {text}!!", f"{text.upper()} https://example.org/2"]
    found = [each for each in veracity.scan(posts, model, group=True) if not isinstance(each, Failure)]
    assert [(each.campaign, each.campaign_size) for each in found] == [("1", 1), ("2", 3), ("2", 3), ("2", 3)]


def test_flagged_labels_are_remembered_and_can_be_changed(tmp_path):
    veracity.train(ROWS, tmp_path, method="fast", flag="SATIRE")
    [remembered], [changed] = (veracity.scan(["wizard river"], tmp_path, flag=flag) for flag in ((), "fake"))
    assert (remembered.risk, remembered.flagged) == (remembered.probabilities["satire"], True)
    assert (changed.risk, changed.flagged) == (changed.probabilities["fake"], False)


@pytest.mark.parametrize(
    ("labels", "column", "flags"),
    [
        ("fake real uncertain", "label", "fake"),
        ("false half-true pants-fire true", "label", "false pants-fire"),
        ("non-rumour rumour", "label", "rumour"),
        ("nonsense ok", "label", "nonsense"),
        ("false true", "label", "false"),
        ("false true", "is_fake", "true"),
        ("false true", "violates_policy", ""),
        ("harassment hate ok other spam", "label", "harassment hate spam"),
        ("fake sourced", "label", "fake"),
        ("hoax spam", "label", ""),
        ("0 1", "Misinformation", "1"),
        ("0 1", "is_real", "0"),
        ("0 1", "label", ""),
        ("a b", "label", ""),
    ],
)
def test_risk_is_known_only_where_the_names_tell(labels, column, flags):
    assert known_flags(labels.split(), column) == tuple(flags.split())


def test_training_again_replaces_the_model_and_nothing_else(tmp_path):
    veracity.train(ROWS, tmp_path, method="fast")
    (tmp_path / "notes.txt").write_text("mine")
    veracity.train(ROWS, tmp_path, method="majority")
    assert veracity.load_model(tmp_path).name.startswith("majority-")
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_folder_of_other_things_is_left_alone(tmp_path):
    (tmp_path / "model.json").write_text("{}")
    with pytest.raises(InputError, match="neither empty nor a model"):
        veracity.train(ROWS, tmp_path, method="fast")
    with pytest.raises(InputError, match="is not a model"):
        veracity.load_model(tmp_path)


@pytest.mark.parametrize("part", ["examples.json", "held-out.safetensors", "detector/0.safetensors"])
def test_a_damaged_model_gives_one_message(tmp_path, part):
    veracity.train(ROWS, tmp_path, method="fast")
    (tmp_path / part).write_bytes((tmp_path / part).read_bytes()[:100])
    with pytest.raises(InputError, match="is damaged"):
        veracity.load_model(tmp_path)


def test_a_model_from_a_later_version_is_refused(tmp_path):
    (tmp_path / "model.json").write_text(json.dumps({"veracity_model": 99}))
    with pytest.raises(InputError, match="newer version"):
        veracity.load_model(tmp_path)
