import random

import pytest

from veracity.evidence.voices import copies, voices
from veracity.records.passages import Passage

STORY = "The council voted on Tuesday to close the old harbour bridge after engineers found deep cracks in two piers."
RETOLD = "Deep cracks in its piers, engineers said, are why the harbour bridge will close, following a council vote."
OTHER = "A bakery on Mill Street has won the regional prize for rye bread for the third year running."
CHINESE = "市议会周二投票决定关闭老港口大桥，因为工程师在两个桥墩上发现了很深的裂缝。"


def filler(seed, length=60):
    chance = random.Random(seed)
    return " ".join(f"w{chance.randrange(5000)}" for _ in range(length))


@pytest.mark.parametrize(
    ("original", "copy"),
    [
        (STORY, STORY.upper()),
        (STORY, STORY.replace("Tuesday", "Monday").replace("deep", "large")),
        (STORY, f"BREAKING: {STORY} Subscribe to our newsletter for more."),
        (STORY, f"{filler(1)} {STORY} {filler(2)}"),
        (f"Share this story. {STORY}", f"{STORY} All rights reserved."),
        (CHINESE, "转发：" + CHINESE.replace("周二", "昨天")),
        ("It is shut.", "it is shut"),
    ],
)
def test_near_copies_are_one_voice(original, copy):
    passages = [Passage(original, document="a"), Passage(OTHER), Passage(copy, document="b")]
    assert voices(passages) == [0, 1, 0]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ({"document": "a"}, {"document": "a"}, True),
        ({"url": "https://example.org/a"}, {"url": "https://example.org/a#part"}, True),
        ({"title": "News", "site": "a.example"}, {"title": "News", "site": "a.example"}, True),
        ({"title": "News", "site": "a.example"}, {"title": "News", "site": "b.example"}, False),
        ({"title": "News", "document": "a"}, {"title": "News", "document": "b"}, False),
        ({"site": "a.example"}, {"site": "a.example"}, False),
        ({}, {}, False),
    ],
)
def test_passages_of_one_document_are_one_voice(one, other, same):
    assert voices([Passage(STORY, **one), Passage(OTHER, **other)]) == [0, 0 if same else 1]


def test_a_retelling_is_independent_unless_it_is_on_the_same_site():
    assert voices([Passage(STORY, site="a.example"), Passage(RETOLD, site="b.example")]) == [0, 1]
    assert voices([Passage(STORY, site="a.example"), Passage(RETOLD, url="https://www.a.example/2")]) == [0, 0]


def test_a_shared_quotation_does_not_join_two_articles():
    found = voices([Passage(f"{filler(1)} {STORY}"), Passage(f"{filler(2)} {STORY}"), Passage(STORY)])
    assert found[0] != found[1]


def test_finds_each_copy_among_thousands_with_the_same_boilerplate():
    originals = [f"{filler(seed, 40)} {filler('footer', 15)}" for seed in range(1000)]
    passages = [Passage(text) for text in originals] + [Passage(f"Reposted: {text}") for text in originals]
    assert voices(passages) == [*range(1000)] * 2


def test_nothing_and_empty_text():
    assert voices([]) == copies([]) == []
    assert voices([Passage(""), Passage("")]) == [0, 1]


def test_copies_differ_only_in_form():
    texts = ["She said “it’s shut”.", OTHER, 'she  said\n"it\'s shut"', OTHER]
    assert copies([Passage(text, document=str(at)) for at, text in enumerate(texts)]) == [0, 1, 0, 1]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("1.5", "15"),
        ("-5", "5"),
        ("$5", "€5"),
        ("10²", "102"),
        ("5 MW", "5 mW"),
        ("is safe", "is not safe"),
        ("before noon", "after noon"),
        ("Ann beat Bo", "Bo beat Ann"),
        ("It is shut.", "It is shut?"),
        ("安全", "不安全"),
    ],
)
def test_copies_never_hide_a_change_of_meaning(one, other):
    assert copies([Passage(f"{STORY} {one}"), Passage(f"{STORY} {other}")]) == [0, 1]


def test_the_title_is_part_of_the_meaning():
    assert copies([Passage("She was born in 1950.", title=title) for title in ("Ann", "Bo", "Ann")]) == [0, 1, 0]
