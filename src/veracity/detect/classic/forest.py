"""Threads as arrays: the terms of each node, and the node that it answers."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from veracity.detect.classic.cleaning import clean, texts_of
from veracity.detect.classic.terms import Tfidf
from veracity.measure.scores import Codes
from veracity.records.posts import Post, Reply
from veracity.text.tokens import tidy

_BUNDLE = 16  # shares in one node; more would make DropEdge, which takes them all or none, coarse


def reply_texts(posts: Sequence[Post], cleaned: bool) -> list[str]:
    """Of the replies that have any, in order."""
    texts = [tidy(reply.text) for post in posts for reply in post.replies if reply.text]
    return [clean(text) for text in texts] if cleaned else texts


@dataclass(frozen=True, slots=True)
class Forest:
    """Unanswered shares of one post look the same to a graph network, so one node stands for several of them."""

    sources: csr_array  # [thread, term]
    sizes: Codes  # each thread's nodes, besides its source
    replies: csr_array  # [node, term]
    parents: Codes  # a node's place in its thread, or -1 for the source
    counts: Codes  # how many replies a node stands for

    @classmethod
    def of(cls, posts: Sequence[Post], tfidf: Tfidf, cleaned: bool) -> "Forest":
        trees = [np.array(list(_nodes(post.replies)), np.int64).reshape(-1, 3) for post in posts]
        parents, counts, written = np.concatenate(trees).T
        terms = tfidf.matrix(["", *reply_texts(posts, cleaned)])[np.cumsum(written) * written]
        sizes = np.array([len(tree) for tree in trees])
        return cls(tfidf.matrix(texts_of(posts, cleaned)), sizes, terms, parents, counts)

    def take(self, rows: Codes) -> "Forest":
        sizes = self.sizes[rows]
        nodes = np.repeat(np.cumsum(self.sizes)[rows] - np.cumsum(sizes), sizes) + np.arange(sizes.sum())
        return Forest(self.sources[rows], sizes, self.replies[nodes], self.parents[nodes], self.counts[nodes])

    def parts(self, nodes: int) -> Iterator["Forest"]:
        """Runs of threads that have fewer than that many nodes, apart from the first thread of each."""
        starts = np.flatnonzero(np.diff(np.cumsum(self.sizes + 1) // nodes, prepend=-1))
        for start, stop in pairwise([*starts, len(self.sizes)]):
            yield self.take(np.arange(start, stop))

    def links(self) -> tuple[Codes, Codes]:
        """With the sources numbered first: each node's thread, and [parent or child, edge]."""
        threads = np.arange(len(self.sizes))
        owners = np.repeat(threads, self.sizes)
        firsts = len(threads) + np.cumsum(self.sizes) - self.sizes
        parents = np.where(self.parents < 0, owners, firsts[owners] + self.parents)
        return np.concatenate([threads, owners]), np.stack([parents, len(threads) + np.arange(len(owners))])


def _nodes(replies: Sequence[Reply]) -> Iterator[tuple[int, int, bool]]:
    """Each node's parent and count, and whether it has text."""
    answered = {reply.parent for reply in replies}
    places, shares = {-1: -1}, Counter[int]()
    for at, reply in enumerate(replies):
        if reply.text or at in answered:
            places[at] = len(places) - 1
            yield places[reply.parent], 1, bool(reply.text)
        else:
            shares[places[reply.parent]] += 1
    for parent, count in shares.items():
        yield from ((parent, min(left, _BUNDLE), False) for left in range(count, 0, -_BUNDLE))
