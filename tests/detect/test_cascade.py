import random
import re

import numpy as np
import pytest

import veracity
from tests.posts import made_up, right
from veracity.detect import encoders
from veracity.detect.signals.meaning import Meaning
from veracity.detect.signals.ngrams import Ngrams
from veracity.measure.blending import log_odds
from veracity.records.posts import Post
from veracity.text.tokens import Tokens

ANIMALS = """dog cat horse sheep tiger lion wolf rabbit monkey zebra goat donkey camel bear fox deer mouse whale shark
    eagle owl duck goose frog snake lizard turtle otter badger squirrel giraffe elephant leopard panda penguin parrot
    dolphin beaver hamster kangaroo""".split()
VEHICLES = """car bus truck van tram train bicycle scooter tractor taxi lorry ferry yacht airplane helicopter jeep sedan
    minivan limousine motorcycle ambulance subway trolley wagon canoe sailboat jet bulldozer forklift moped pickup
    locomotive airliner barge tanker hatchback convertible minibus speedboat streetcar""".split()


def about(part):
    """No two of these share a telling word, so only meaning can label them."""
    return [
        {"text": f"A {word} was there", "label": label}
        for label, words in (("fake", ANIMALS), ("real", VEHICLES))
        for word in words[part]
    ]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("auto")
    veracity.train(about(slice(30)) + made_up(fake=100, real=100), folder)
    return folder


def test_thirty_posts_teach_what_their_words_alone_cannot():
    new = about(slice(15, None))
    assert right(veracity.scan(new, veracity.train(about(slice(15)))), new) >= 0.9
    assert right(veracity.scan(new, veracity.train(about(slice(15)), method="fast")), new) < 0.75


def test_only_doubtful_posts_reach_an_encoder(saved, monkeypatch):
    seen, read = set(), Meaning.read

    def watched(self, posts, *others):
        seen.update(post.text for post in posts)
        return read(self, posts, *others)

    monkeypatch.setattr(Meaning, "read", watched)
    easy, hard = made_up(1, fake=30, real=30), about(slice(30, None))
    found = list(veracity.scan(easy + hard, saved))
    assert right(found, easy + hard) >= 0.95
    assert sum(row["text"] in seen for row in easy) <= 6
    assert sum(row["text"] in seen for row in hard) >= 16


def test_an_encoder_names_the_word_that_moved_it(saved):
    found = veracity.scan([f"A {word} was there" for word in ANIMALS[30:]], saved)
    assert sum(finding.reasons[0].text == word for finding, word in zip(found, ANIMALS[30:], strict=True)) >= 8


def test_a_saved_model_names_the_exact_weights_of_its_encoders(saved):
    assert re.search(r"@[0-9a-f]{40}", (saved / "detector" / "1.json").read_text())


def test_a_tiny_budget_leaves_the_encoders_out():
    model = veracity.train(made_up(fake=200, real=200), budget=0.01)
    assert model.card.details == {"for every post": ["wording"], "left out": ["the encoders, for lack of time"]}


def test_encoders_that_cannot_read_every_post_learn_from_the_doubtful_ones(monkeypatch):
    monkeypatch.setattr(encoders, "MOST_POSTS", 200)
    rows = [row | {"event": at % 7} for at, row in enumerate(about(slice(30)) + made_up(fake=500, real=500))]
    model, new = veracity.train(rows), about(slice(30, None))
    assert right(veracity.scan(new, model), new) >= 0.85
    assert [each.posts for each in model.card.held_out.values()] == [len(rows)] * 2


def test_the_pulls_of_the_wording_add_up_to_the_log_odds():
    detector = veracity.train(made_up(noise=0.3, fake=99, real=99, satire=99), method="fast").detector
    assert [type(signal) for signal in detector._signals] == [Ngrams]
    draw = random.Random(0)
    texts = ["".join(draw.choices(["a", " ", "secret", "river ", "!", "你"], k=size)) + "." for size in range(40)]
    posts = [Post("", text.strip()) for text in texts]
    explained = detector.explain(posts)
    sums = np.add.reduceat(explained.pulls, Tokens([post.text for post in posts]).firsts[:-1])
    rest = log_odds(explained.probabilities) - (sums - sums.mean(1, keepdims=True))
    np.testing.assert_allclose(rest, np.tile(rest[0], (len(posts), 1)), atol=1e-4)
