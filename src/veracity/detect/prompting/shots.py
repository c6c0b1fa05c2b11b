"""Choosing the labelled posts that a prompt shows, and arranging them."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
from safetensors.numpy import load_file, save_file

from veracity.detect.language import mostly_english
from veracity.detect.prompting.orders import Order
from veracity.detect.prompting.wording import Solved
from veracity.detect.protocol import Lesson
from veracity.formats.threads.assembly import NO_TEXT
from veracity.measure.scores import Floats
from veracity.models.hub import pinned
from veracity.records.posts import Post, Reply

Example = tuple[Post, int]  # with its class

_LONG = 3  # times the usual length; such a post is an example only for want of others
TRIED = 10  # posts that are put to the model for each hard example wanted
_POOL = 10_000  # posts among which neighbours are sought
_POSTS, _VECTORS = "shots.json", "shots.safetensors"


def candidates(lesson: Lesson, seed: int) -> list[list[Example]]:
    """For each class, one post of each family of near-copies, in random order."""
    rows = np.random.default_rng(seed).permutation(np.unique(lesson.families, return_index=True)[1]).tolist()
    longest = _LONG * np.median([len(post.text) for post in lesson.posts])
    rows.sort(key=lambda row: len(lesson.posts[row].text) > longest or lesson.posts[row].text == NO_TEXT)
    found: list[list[Example]] = [[] for _ in range(lesson.classes)]
    for row in rows:
        found[lesson.labels[row]].append((lesson.posts[row], lesson.labels.item(row)))
    return found


def hardest_first(own: list[Example], wanted: int, zero_shot: Callable[[Sequence[Post]], Floats]) -> list[Example]:
    """Those of one class that the model gets wrong come first, and then its narrowest successes.

    The wrong ones stay in random order: the most confident errors are often mistakes in the labels.
    """
    ease: list[float] = []
    while ease.count(0) < wanted and len(ease) < min(len(own), TRIED * wanted):
        tried = own[len(ease) : len(ease) + 2 * wanted]
        for (_, code), shares in zip(tried, zero_shot([post for post, _ in tried]), strict=True):
            ease.append(2 if np.isnan(shares[0]) else shares[code] * (shares.argmax() == code))
    return [own[at] for at in np.argsort(ease, kind="stable")] + own[len(ease) :]


def arranged(solved: Solved, selection: str, order: Order) -> Solved:
    """Neighbours stay as they are, the nearest last."""
    if selection == "nearest":
        return solved
    seen: Counter[int] = Counter()
    keys = []
    for _, code in solved:
        seen[code] += 1
        keys.append((order.index(code), seen[code]) if selection == "grouped" else (seen[code], order.index(code)))
    return [solved[at] for at in sorted(range(len(keys)), key=keys.__getitem__)]


@dataclass(frozen=True, slots=True)
class Shots:
    """The same examples for every post or, with vectors, those from which each post gets its nearest."""

    examples: Sequence[Example] = ()
    encoder: str | None = None
    vectors: Floats | None = None

    @classmethod
    def fixed(cls, by_class: Sequence[Sequence[Example]], count: int) -> Self:
        return cls([anonymous(example) for own in by_class for example in own[:count]])

    @classmethod
    def pool(cls, by_class: Sequence[Sequence[Example]]) -> Self:
        from veracity.models.encoder import ENGLISH_ENCODER, MULTILINGUAL_ENCODER

        examples = cls.fixed(by_class, _POOL // len(by_class)).examples
        posts = [post for post, _ in examples]
        name = pinned(ENGLISH_ENCODER if mostly_english([post.text for post in posts]) else MULTILINGUAL_ENCODER)
        return cls(examples, name, _encode(name, posts))

    def chosen(self, posts: Sequence[Post], count: int) -> list[list[int]]:
        """For each post, the positions of its examples: `count` of each label."""
        if self.encoder is None or self.vectors is None:
            return [list(range(len(self.examples)))] * len(posts)
        codes = np.array([code for _, code in self.examples])
        members = [np.flatnonzero(codes == code) for code in np.unique(codes)]
        found = []
        for likeness in _encode(self.encoder, posts) @ self.vectors.T:
            nearest = np.concatenate([own[np.argsort(-likeness[own], kind="stable")[:count]] for own in members])
            found.append(nearest[np.argsort(likeness[nearest], kind="stable")].tolist())
        return found

    def save(self, folder: Path) -> None:
        (folder / _POSTS).write_bytes(msgspec.json.encode((self.encoder, self.examples)))
        if self.vectors is not None:
            save_file({"vectors": self.vectors}, folder / _VECTORS)

    @classmethod
    def load(cls, folder: Path) -> Self:
        encoder, examples = msgspec.json.decode((folder / _POSTS).read_bytes(), type=tuple[str | None, list[Example]])
        return cls(examples, encoder, load_file(folder / _VECTORS)["vectors"] if encoder else None)


def anonymous(example: Example) -> Example:
    """No prompt shows accounts, so none is saved."""
    post, code = example
    replies = tuple(Reply(reply.id, reply.parent, reply.text, reply.delay) for reply in post.replies)
    return replace(post, features=None, author=None, replies=replies), code


def _encode(name: str, posts: Sequence[Post]) -> Floats:
    from veracity.models.encoder import encoder

    return np.asarray(encoder(name).encode([post.text for post in posts]))
