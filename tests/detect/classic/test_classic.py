import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

from veracity.detect.classic import rnn
from veracity.detect.classic.bigcn import BiGcn
from veracity.detect.classic.dense import Dense
from veracity.detect.classic.finetune import Finetuned, Frozen
from veracity.detect.classic.logistic import Logistic
from veracity.detect.classic.rnn import Rnn
from veracity.detect.settings import Settings
from veracity.records.posts import Post


def posts(*texts):
    return [Post(str(number), text) for number, text in enumerate(texts)]


@pytest.fixture(params=[Logistic, Dense, BiGcn, Rnn, Finetuned, Frozen])
def make(request, make_encoder):
    encoder = make_encoder() if request.param in (Finetuned, Frozen) else None
    return lambda **settings: request.param(Settings(encoder=encoder, **settings))


def test_cleaned_words_have_no_say_and_the_others_keep_their_place(make, make_lesson):
    detector = make(clean=True)
    detector.fit(make_lesson())
    found = detector.explain(posts("@ann the 12 town #report hoax http://example.org", "town hoax", "@ann 12", "\x01"))
    np.testing.assert_allclose(found.probabilities[0], found.probabilities[1], atol=1e-4)
    np.testing.assert_allclose(found.probabilities.sum(1), 1)
    words = [found.tokens.joined[start:end] for start, end in zip(found.tokens.starts, found.tokens.ends, strict=True)]
    assert [word for word, pull in zip(words, found.pulls, strict=True) if pull.any()] == ["town", "hoax"] * 2


def test_a_lesson_that_cleans_to_nothing_is_still_learned_from(make, make_lesson):
    detector = make(clean=True, epochs=2)
    detector.fit(replace(make_lesson((2, 2)), posts=posts("1", "2", "#a", "@b")))
    np.testing.assert_allclose(detector.explain(posts("3", "town")).probabilities, 0.5, atol=0.2)


@pytest.mark.parametrize("counts", [(9, 1, 0), (0, 1)])
def test_classes_with_one_post_or_none(make, make_lesson, counts):
    detector, lesson = make(epochs=20), make_lesson(counts)
    detector.fit(lesson)
    found = detector.probabilities(lesson.posts)
    assert found.shape == (sum(counts), len(counts))
    assert found[:, 1].argmax() == len(found) - 1
    assert found.mean(0).argmin() == counts.index(0)


def test_a_class_of_one_in_a_hundred_is_learned(make, make_lesson):
    detector, unseen = make(), make_lesson(seed=1)
    detector.fit(make_lesson((1000, 10)))
    assert (detector.probabilities(unseen.posts).argmax(1) == unseen.labels).mean() >= 0.9


def test_the_seed_alone_decides_and_the_callers_random_numbers_are_left_alone(make, make_lesson, tmp_path_factory):
    lesson, found = make_lesson(), []
    for seed in (1, 2):
        detector, folder = make(epochs=2), tmp_path_factory.mktemp("model")
        before = torch.manual_seed(seed).get_state()
        detector.fit(lesson)
        detector.save(folder)
        found.append(type(detector).load(folder, detector.settings).probabilities(lesson.posts))
        assert torch.equal(before, torch.get_rng_state())
    np.testing.assert_array_equal(*found)


@pytest.mark.parametrize("kind", [Logistic, Frozen])
def test_pulls_add_up_to_the_log_odds(kind, make_lesson, make_encoder):
    detector = kind(Settings(encoder=make_encoder(), epochs=3))
    detector.fit(make_lesson())
    asked = posts("hoax hoax town", "report, 大坝 Zebra", "river road " * 200 + "hoax")
    found = detector.explain(asked)
    np.testing.assert_allclose(found.probabilities, [detector.probabilities([post])[0] for post in asked], atol=1e-5)
    pulled = np.bincount(found.tokens.owners, found.pulls[:, 1] - found.pulls[:, 0])
    assert np.ptp(np.log(found.probabilities[:, 1] / found.probabilities[:, 0]) - pulled) < 1e-4 < np.ptp(pulled)


@pytest.mark.parametrize("kind", [Rnn, Finetuned])
def test_the_last_word_of_a_long_text_is_learned_and_seen(kind, make_lesson, make_encoder, monkeypatch):
    monkeypatch.setattr(rnn, "_FRAME", rnn._FRAME._replace(size=32))
    words = 70  # three windows
    detector, unseen = kind(Settings(encoder=make_encoder())), make_lesson((10, 10), words, seed=1)
    lesson = make_lesson((8, 8), words)
    # Twins that differ only in the last word, so that nothing else can be learned.
    twins = [post.text.rpartition(" ")[0] + cue for cue in (" report", " hoax") for post in lesson.posts[:8]]
    detector.fit(replace(lesson, posts=posts(*twins)))
    found = detector.explain(unseen.posts)
    risks = found.probabilities[:, 1]
    assert (risks[10:, None] > risks[:10]).mean() > 0.9
    assert (found.pulls[:, 1] - found.pulls[:, 0])[-words - 1 :].argmax() == words
    np.testing.assert_allclose(detector.explain(unseen.posts[-1:]).pulls, found.pulls[-words - 1 :], atol=1e-3)


def test_a_saved_logistic_model_needs_neither_torch_nor_sklearn(make_lesson, tmp_path):
    detector = Logistic(Settings())
    detector.fit(make_lesson())
    detector.save(tmp_path)
    script = """
import pathlib, sys
from veracity.detect.classic.logistic import Logistic, Post, Settings
Logistic.load(pathlib.Path(sys.argv[1]), Settings()).explain([Post("1", "hoax")])
assert not {"torch", "sklearn"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True)
