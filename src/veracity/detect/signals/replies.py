"""The wording of a thread's replies, read as one text."""

import math
from collections.abc import Sequence
from dataclasses import replace
from heapq import nsmallest
from zlib import crc32

import numpy as np

from veracity.detect.protocol import Factor, Lesson
from veracity.detect.signals.ngrams import Ngrams
from veracity.detect.signals.ridge import Ridge
from veracity.detect.signals.signal import Reading
from veracity.detect.threads.measures import ADDRESSES
from veracity.records.posts import Post, Reply
from veracity.text.tokens import Tokens, batches, tidy

_REPLIES, _CHARACTERS = 100, 500  # of a thread, and of each


class Replies(Ngrams):
    name = "the replies' wording"

    def fit(self, lesson: Lesson) -> Ridge:
        return super().fit(replace(lesson, posts=[Post(post.id, _said(post) or "-") for post in lesson.posts]))

    def read(self, posts: Sequence[Post], tokens: Tokens, explain: bool) -> Reading:
        said = list(map(_said, posts))
        texts, read = [text or "-" for text in said], super().read
        scores = np.concatenate([read((), Tokens(texts[part]), False).scores for part in batches(texts)])
        phrases = [self.name if text else "no reply has any words" for text in said]
        return Reading(scores, None, [Factor("spread", phrases, scores)])


def _said(post: Post) -> str:
    earliest = nsmallest(_REPLIES, (reply for reply in post.replies if reply.text), key=_turn)
    return tidy(ADDRESSES.sub("", " ".join(reply.text[:_CHARACTERS] for reply in earliest)))


def _turn(reply: Reply) -> tuple[float, int]:
    """By time, and else as if at random: the order of a file's rows must change nothing."""
    return math.inf if reply.delay is None else reply.delay, crc32(reply.text[:_CHARACTERS].encode(errors="replace"))
