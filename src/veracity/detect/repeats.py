"""Keeping repeated texts from swaying a model, its calibration and its figures."""

from hashlib import sha256

import numpy as np

from veracity.formats.threads.assembly import NO_TEXT
from veracity.measure.folds import FOLDS
from veracity.measure.scores import Codes
from veracity.records.posts import Post

COPIES = 3  # of one text that count


def comparable(post: Post) -> str:
    """What to find near-copies by. Threads whose posts were deleted are not copies of each other."""
    return sha256(post.id.encode()).hexdigest() if post.text == NO_TEXT else post.text


def spread(families: Codes, labels: Codes) -> tuple[Codes, Codes]:
    """A label made of a few families cannot be learned with them kept apart, so its posts count singly.

    Gives the families so changed, and those labels.
    """
    sizes = np.bincount(labels)
    distinct = np.bincount(np.unique(families * len(sizes) + labels) % len(sizes))
    repetitive = np.flatnonzero((distinct < FOLDS) & (sizes >= 2 * distinct))
    singly = len(labels) + np.arange(len(labels))
    return np.where(np.isin(labels, repetitive), singly, families), repetitive


def thinned(families: Codes, labels: Codes) -> Codes:
    """The rows that count. A campaign is one piece of evidence, however often it was posted.

    A family with mixed labels keeps more, since there the small differences between its posts are what tells.
    """
    _, groups, sizes = np.unique(families * (labels.max() + 1) + labels, return_inverse=True, return_counts=True)
    order = np.lexsort((np.random.default_rng(0).random(len(labels)), groups))
    ranks = np.argsort(order) - (np.cumsum(sizes) - sizes)[groups]
    dissenting = np.bincount(families)[families] - sizes[groups]
    return np.flatnonzero(ranks < COPIES * np.maximum(dissenting, 1))
