"""A post's probabilities from several orders of the labels: a block at a time, until the label is settled."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from veracity.detect.prompting import bias
from veracity.detect.prompting.asking import Answer, Asker, Case
from veracity.detect.prompting.choices import Prompting
from veracity.detect.prompting.orders import Order, blocks
from veracity.measure.blending import softmax
from veracity.measure.scores import Floats
from veracity.records.errors import ReplyError
from veracity.records.posts import Post

_MOST_ORDERS = 24


@dataclass(frozen=True, slots=True)
class Vote:
    probabilities: Floats  # [class]
    answers: list[Answer]  # one for each order that was asked
    agreeing: int  # how many of them, corrected, give the label


def order_blocks(prompting: Prompting, start: Order) -> list[list[Order]]:
    """All that may be asked. Reasoning is too costly for more than one block."""
    if prompting.raw or prompting.instruction == "binary":
        return [[start]]
    return list(islice(blocks(start), 1 if prompting.instruction == "cot" else max(1, _MOST_ORDERS // len(start))))


class Voting:
    def __init__(self, asker: Asker, references: Sequence[Post], start: Order) -> None:
        """`references` has as many posts of one label as of another, or none, and then made-up posts are used."""
        self.asker, self._labelled = asker, bool(references)
        self.references = references or [
            Post("", text) for text in asker.wording.phrases("references").splitlines() if text.strip()
        ]
        self.blocks = order_blocks(asker.prompting, start)
        self._reference_scores: list[Floats] = []  # for each block so far: [order, post, class]
        self._priors: list[Floats] = []

    def votes(self, cases: Sequence[Case | ReplyError]) -> list[Vote | ReplyError]:
        found: dict[int, Vote | ReplyError] = {
            at: case for at, case in enumerate(cases) if isinstance(case, ReplyError)
        }
        waiting = {at: case for at, case in enumerate(cases) if isinstance(case, Case)}
        answers: dict[int, list[Answer]] = {at: [] for at in waiting}
        for number, block in enumerate(self.blocks):
            if not waiting:
                break
            prior = self._prior(number)
            for at, new in zip(list(waiting), self.asker.answers(list(waiting.values()), block), strict=True):
                if isinstance(new, ReplyError):
                    found[at] = new
                    del waiting[at]
                    continue
                answers[at] += new
                corrected = bias.scores(np.array([answer.shares for answer in answers[at]])) - prior
                if bias.settled(corrected, len(block) * len(self.blocks)):
                    pooled = corrected.mean(0)
                    found[at] = Vote(softmax(pooled), answers[at], int((corrected.argmax(1) == pooled.argmax()).sum()))
                    del waiting[at]
        return [found[at] for at in range(len(cases))]

    def _prior(self, number: int) -> Floats:
        """[order, class], for the orders up to that block. Their mean depends only on the set of orders."""
        if number == len(self._priors):
            self._reference_scores.append(self._ask_references(self.blocks[number]))
            self._priors.append(self._fit_prior(np.concatenate(self._reference_scores)))
        return self._priors[number]

    def _fit_prior(self, scores: Floats) -> Floats:
        scores = scores[:, ~np.isnan(scores).any((0, 2))]
        if not scores.size:
            return np.zeros((len(scores), scores.shape[2]))
        by_order = scores.mean(1)
        return np.asarray(bias.prior(scores.mean(0), self._labelled) + by_order - by_order.mean(0))

    def _ask_references(self, block: list[Order]) -> Floats:
        """NaN for a post that tells nothing: it failed, or is made up and got a bare label with no probabilities."""
        found = np.full((len(block), len(self.references), len(block[0])), np.nan)
        if not self.asker.prompting.raw:
            shares = self.asker.shares(self.asker.cases(self.references), block)
            telling = ~np.isnan(shares).any((0, 2)) & (self._labelled | (shares > 0).all((0, 2)))
            found[:, telling] = bias.scores(shares[:, telling])
        return found
