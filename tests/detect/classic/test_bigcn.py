from dataclasses import replace

import numpy as np
import pytest
import torch

from veracity.detect.classic import bigcn
from veracity.detect.classic.bigcn import BiGcn
from veracity.detect.classic.training import seeded
from veracity.detect.protocol import Lesson
from veracity.detect.settings import Settings
from veracity.records.posts import Post, Reply


def thread(parents, texts=(), source="the bridge fell"):
    texts = [*texts, *[""] * (len(parents) - len(texts))]
    return Post("", source, replies=tuple(Reply("", *pair) for pair in zip(parents, texts, strict=True)))


def star(size, texts=()):
    return thread([-1] * size, texts)


def chain(size, texts=()):
    return thread(range(-1, size - 1), texts)


def fitted(first, second, **settings):
    labels, detector = np.repeat([0, 1], [len(first), len(second)]), BiGcn(Settings(**settings))
    detector.fit(Lesson([*first, *second], labels, 2, np.arange(len(labels))))
    return detector


MIXED = [
    thread([-1, 0, 0, -1, 3, 4, 4, 4, *[-1] * 20], ["really?", "", "the bridge stands", "", "", "fell fell"]),
    thread([], source="the town stands"),
    chain(5, ["", "really"]),
    star(3),
]


@pytest.fixture
def scrambled():
    """With every weight at random, so that no term of the formula can be lost unseen."""
    detector = fitted(MIXED[:2], MIXED[2:], epochs=1)
    with seeded(0):
        for tensor in detector._network.parameters():
            torch.nn.init.normal_(tensor, std=0.2)
    return detector


def by_the_paper(detector, post):
    """One thread's scores from full matrices, with a row for every reply."""
    weights = {name: tensor.cpu().double() for name, tensor in detector._network.state_dict().items()}
    words = torch.tensor(detector._tfidf.matrix([post.text, *(reply.text for reply in post.replies)]).toarray())
    downward = torch.eye(len(words)).double()
    for child, reply in enumerate(post.replies, 1):
        downward[child, reply.parent + 1] = 1
    pooled = []
    for side, links in (("down", downward), ("up", downward.T)):
        adjacency = links / torch.outer(links.sum(1), links.sum(1)).sqrt()
        first = (adjacency @ words @ weights[f"{side}.first.weight"] + weights[f"{side}.first_bias"]).relu()
        enhanced = torch.cat([first, words[0].expand_as(words)], 1)
        layer = torch.cat([weights[f"{side}.second.weight"].T, weights[f"{side}.second_root.weight"]])
        second = (adjacency @ enhanced @ layer + weights[f"{side}.second_bias"]).relu()
        pooled.append(torch.cat([second, first[0].expand_as(first)], 1).mean(0))
    return weights["head.weight"] @ torch.cat(pooled) + weights["head.bias"]


@pytest.mark.parametrize("load", [1, 12, 1000])
def test_it_equals_the_papers_formula_however_it_is_batched(scrambled, monkeypatch, load):
    monkeypatch.setattr(bigcn, "_LOAD", load)
    expected = [by_the_paper(scrambled, post).softmax(0).numpy() for post in MIXED]
    np.testing.assert_allclose(scrambled.probabilities(MIXED), expected, atol=1e-5)
    found = scrambled.explain(MIXED)
    np.testing.assert_allclose(found.probabilities, expected, atol=1e-5)
    np.testing.assert_allclose(found.pulls, np.vstack([scrambled.explain([post]).pulls for post in MIXED]), atol=1e-5)


def test_passes_that_are_worked_out_again_drop_the_same_edges_and_units(scrambled, monkeypatch):
    monkeypatch.setattr(bigcn, "_LOAD", 1)
    network, forest, gradients = scrambled._network.train(), scrambled._forest(MIXED), []
    for batches in ([forest], forest.parts(1)):
        network.zero_grad()
        with seeded(0):
            torch.cat([network(batch) for batch in batches])[:, 0].sum().backward()
        gradients.append([tensor.grad for tensor in network.parameters()])
    torch.testing.assert_close(*gradients)


@pytest.mark.parametrize(("doubt", "trust"), [("that is a hoax", "thanks for the report"), ("这是谣言", "谢谢通报")])
def test_it_learns_from_the_replies_text_alone(doubt, trust):
    detector = fitted(*([star(size, [text]) for size in range(1, 11)] for text in (doubt, trust)))
    found = detector.probabilities([star(5, ["oh", doubt, doubt]), star(5, ["oh", trust, trust])])
    assert found.diagonal().min() > 0.8


def test_it_learns_from_the_tree_alone():
    detector = fitted(*([shape(size) for size in range(6, 30, 2)] for shape in (star, chain)))
    assert detector.probabilities([star(15), chain(15)]).diagonal().min() > 0.8


def test_threads_with_no_replies_are_learned_from():
    detector = fitted([thread([], source="a hoax")] * 8, [star(3)] * 8)
    assert detector.probabilities([thread([], source="hoax"), star(2)]).diagonal().min() > 0.8


def test_replies_are_tidied_and_cleaned_like_posts():
    detector = fitted([star(1, ["hoax @ann"])] * 4, [star(1, ["report"])] * 4, clean=True, epochs=100)
    plain, *dressed, other = detector.probabilities([star(1, [t]) for t in ("hoax", "ho\u200bax", "@ann hoax", "x")])
    np.testing.assert_allclose(dressed, [plain, plain], atol=1e-6)
    assert plain[0] > other[0] + 0.01


def test_the_widest_and_deepest_threads_are_learned_from_and_explained():
    wide, deep = star(100_000, ["really?"] * 40_000), chain(10_000, ["no"] * 10_000)
    found = fitted([wide], [deep], epochs=1).explain([wide, replace(wide, replies=()), deep])
    np.testing.assert_allclose(found.probabilities.sum(1), 1)
    assert found.pulls.shape == (9, 2)
    assert np.isfinite(found.pulls).all()
