import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from veracity.measure.copies import near_copies

POST = "The harbour bridge will close for repairs next week, the council says"


def sentences(count, length=12):
    draw = random.Random(0)
    return [[f"w{draw.randrange(5000)}" for _ in range(length)] for _ in range(count)]


@pytest.mark.parametrize(
    ("text", "copy"),
    [
        ("Bridge closed", "RT @some_one: BRIDGE closed!!! 😱 https://t.example/Ab1 @other"),
        ("Don't drink it", "ｄｏｎｔ dri\u200bnk it"),
        (POST, POST + " #wakeup"),
        ("KIŞ geldi, İZMİR köprüsü kapalı", "kış geldi izmir köprüsü kapalı"),
        ("港口大桥下周将因维修而关闭，市议会今天宣布", "http://t.example/a港口大桥下月将因维修而关闭市议会今天宣布"),
        ("துறைமுகப் பாலம் அடுத்த வாரம் மூடப்படும்", "துறைமுகப் பாலம், அடுத்த வாரம் மூடப்படும்!"),
        ("https://a.example/1", "https://a.example/1"),
    ],
)
def test_a_copy_joins_the_first_text(text, copy):
    assert near_copies(iter(["Something else", text, copy])).tolist() == [0, 1, 1]


def test_a_topic_a_suffix_or_a_lack_of_words_makes_no_family():
    texts = [POST, "The council says the repairs to the harbour bridge cost too much", "😱", "🎉", "@ann", "@bo", ""]
    texts += ["https://a.example/1", "https://a.example/2"]
    texts += [" ".join(words) + " | The Daily Example Online" for words in sentences(2000, 6)]
    texts += [f"word{number}" for number in range(20_000)]
    assert near_copies(texts).tolist() == list(range(len(texts)))


@pytest.mark.parametrize(("dropped", "added"), [(1, ["new"]), (0, ["new"]), (1, [])])
def test_one_edit_in_twelve_words_is_nearly_always_found(dropped, added):
    originals = sentences(3000)
    edited = [words[:5] + added + words[5 + dropped :] for words in originals]
    families = near_copies(map(" ".join, originals + edited))
    assert np.mean(families[3000:] == np.arange(3000)) > 0.98


def test_a_campaign_from_one_template_is_one_family():
    assert not near_copies(f"{POST} {number}" for number in range(10_000)).any()


def test_a_drifting_text_does_not_chain_into_one_family():
    [words] = sentences(1, 1000)
    families = near_copies(" ".join(words[start : start + 12]) for start in range(988))
    assert 2 <= np.bincount(families).max() <= 8


@given(st.lists(st.text() | st.lists(st.sampled_from("abcdefg"), max_size=12).map(" ".join), max_size=30))
def test_any_text_has_a_family_that_its_repeats_share(texts):
    families = near_copies(texts + texts)
    assert (families <= np.arange(len(families))).all()
    assert (families[families] == families).all()
    assert (families[: len(texts)] == families[len(texts) :]).all()
