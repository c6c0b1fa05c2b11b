"""Labelled posts on which models are scored, set beside the posts that the models learned from."""

from collections.abc import Sequence

import numpy as np

from veracity.formats.labels import merge_spellings
from veracity.measure.copies import near_copies
from veracity.measure.resampling import Estimate
from veracity.measure.scores import Codes
from veracity.records.errors import InputError
from veracity.records.posts import LabelledPosts
from veracity.studies.intervals import Sample
from veracity.studies.notes import listed, note


class Exam:
    """Near-copies among the test posts are resampled together. Labels may be spelled otherwise than in training."""

    def __init__(
        self, texts: Sequence[str], labels: Sequence[str], test: LabelledPosts, resamples: int, seed: int
    ) -> None:
        """`texts` and `labels` are those that the models learned from."""
        self.test, written = test, [*labels, *test.labels]
        self._spelled = dict(zip(written, merge_spellings(written), strict=True))
        self._taught, self._tested = ({self._spelled[label] for label in of} for of in (labels, test.labels))
        if self._taught.isdisjoint(self._tested):
            raise InputError(
                f"The training posts are labelled {listed(sorted(self._taught))}, "
                f"but the test posts {listed(sorted(self._tested))}. Use the same labels in both."
            )
        self._codes = {name: code for code, name in enumerate(sorted(self._taught | self._tested))}
        seen, families = np.split(near_copies([*texts, *(post.text for post in test.posts)]), [len(texts)])
        self.copied = int(np.isin(families, seen).sum())  # test posts with a near-copy among `texts`
        self.sample = Sample(self.coded(test.labels), len(self._codes), families, resamples, seed)

    def coded(self, labels: Sequence[str]) -> Codes:
        return np.array([self._codes[self._spelled[label]] for label in labels], dtype=np.int64)

    def floor(self, labels: Sequence[str]) -> dict[str, Estimate]:
        """The scores of always giving the commonest of these labels."""
        return self.sample.metrics([np.full(len(self.test.posts), np.bincount(self.coded(labels)).argmax())])

    def label_notes(self) -> list[str]:
        return [
            *note("Labels that no training post has, always missed", sorted(self._tested - self._taught)),
            *note("Labels that no test post has, not measured", sorted(self._taught - self._tested)),
        ]
