"""Small model first: a trained detector settles the easy posts, and a language model is asked about the rest."""

import hashlib
import re
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from veracity.detect.model import Model
from veracity.detect.protocol import Account
from veracity.jobs.runner import run_batches
from veracity.records.errors import InputError
from veracity.records.posts import Finding, Post
from veracity.records.rows import Failure

USUAL_BUDGET = "10%"


@dataclass(frozen=True, slots=True)
class Budget:
    """How many posts may go to the language model."""

    amount: float
    percent: bool

    @classmethod
    def of(cls, written: str | int) -> "Budget":
        found = re.fullmatch(r"(\d+)|(\d+(?:\.\d+)?) ?%", str(written).strip())
        if not found or float(found[2] or 0) > 100:
            raise InputError(f"--llm-budget is a number of posts or a share of them, as 500 or 10%, not {written!r}.")
        return cls(float(found[1] or found[2]), bool(found[2]))

    def posts(self, total: int) -> int:
        return int(np.ceil(total * self.amount / 100) if self.percent else self.amount)


class Triage:
    """The doubtful posts are found in a pass of their own, so that the budget goes to the most doubtful of all."""

    def __init__(self, small: Model, large: Model, budget: Budget, posts: Iterable[Post | Failure]) -> None:
        self.small, self.large = small, large
        keys, confidences, self.posts = array("q"), array("d"), 0

        def doubt(batch: Sequence[Post]) -> list[Finding | Failure]:
            found = small.findings(batch, explain=False)
            for post, finding in zip(batch, found, strict=True):
                if isinstance(finding, Finding) and finding.unsure:
                    keys.append(_key(post))
                    confidences.append(finding.confidence)
            return found

        self.posts = sum(1 for _ in run_batches(posts, doubt, small.detector.batch_size))
        self.doubtful = len(keys)
        distinct, firsts = np.unique(keys, return_index=True)  # a repeat costs nothing more
        self._referred = set(
            distinct[np.argsort(np.array(confidences)[firsts], kind="stable")][: budget.posts(self.posts)].tolist()
        )
        self.referred = len(self._referred)

    def refers(self, post: Post) -> bool:
        return _key(post) in self._referred

    def findings(self, posts: Sequence[Post], explain: bool) -> list[Finding | Failure]:
        found = self.small.findings(posts, explain)
        places = [at for at, post in enumerate(posts) if isinstance(found[at], Finding) and self.refers(post)]
        for at, second in zip(places, self.large.findings([posts[at] for at in places], explain), strict=True):
            first = found[at]
            assert isinstance(first, Finding)
            found[at] = second if isinstance(second, Failure) else self._combined(posts[at], first, second)
        return found

    def _combined(self, post: Post, first: Finding, second: Finding) -> Finding | Failure:
        """The language model's probabilities have no prior left in them, so they multiply the detector's.

        One that is sure decides, and one that cannot tell changes little.
        """
        both = np.array([[each.probabilities[label] for label in self.small.labels] for each in (first, second)])
        product = np.maximum(both, 1e-6).prod(0)
        said = f"The detector was unsure: {first.confidence:.0%} for {first.label}. {second.explanation}"
        account = Account(said, [*second.reasons, *first.reasons], second.unsure)
        [found] = self.small.findings_from([post], (product / product.sum())[None], [account], explain=True)
        assert isinstance(found, Finding)
        return replace(found, replies=first.replies, model=f"{first.model} + {second.model}")


def _key(post: Post) -> int:
    content = repr((post.text, post.features, post.author, post.replies)).encode()
    return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest(), signed=True)
