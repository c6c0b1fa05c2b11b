"""The scores of cells on a data set's sample. A failed row counts as a class of its own, which is always wrong."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from veracity.detect.prompting.label_sets import meaning_key
from veracity.formats.labels import label_key
from veracity.measure import scores
from veracity.measure.copies import near_copies
from veracity.measure.resampling import Estimate, bootstrap
from veracity.measure.scores import Codes, Floats
from veracity.records.posts import LabelledPosts
from veracity.studies.intervals import Difference, Sample

RESAMPLES = 1000

Labels = Sequence[str | None]

_OF_A_LABEL = {"precision": scores.precision, "recall": scores.recall, "f1": scores.f1}


@dataclass(frozen=True, slots=True)
class Scores:
    overall: dict[str, Estimate]
    by_label: dict[str, dict[str, Estimate]]


class Scorer:
    """Near-copies are resampled together, and every cell is scored on the same draws."""

    def __init__(self, sample: LabelledPosts, seed: int) -> None:
        self._names, self._seed = sorted(set(sample.labels)), seed
        self._codes = {key(name): code for key in (meaning_key, label_key) for code, name in enumerate(self._names)}
        self._gold, self._classes = self._coded(sample.labels), len(self._names) + 1
        self._families = np.unique(near_copies([post.text for post in sample.posts]), return_inverse=True)[1]
        self._sample = Sample(self._gold, self._classes, self._families, RESAMPLES, seed)

    def scores(self, labels: Labels) -> Scores:
        predicted = self._coded(labels)

        def of_labels(weights: Floats) -> Floats:
            matrices = scores.confusion(self._gold, predicted, self._classes, weights)
            return np.stack([measure(matrices) for measure in _OF_A_LABEL.values()], -1).reshape(len(weights), -1)

        figures = iter(bootstrap(of_labels, self._families, RESAMPLES, self._seed))
        by_label = {name: {measure: next(figures) for measure in _OF_A_LABEL} for name in self._names}
        return Scores(self._sample.metrics([predicted]), by_label)

    def compare(self, ours: Labels, theirs: Labels) -> dict[str, Difference]:
        return self._sample.compare(self._coded(ours), self._coded(theirs))

    def _coded(self, labels: Labels) -> Codes:
        return np.array([self._code(label or "") for label in labels], dtype=np.int64)

    def _code(self, label: str) -> int:
        """The prompt may spell a label otherwise than the posts do."""
        return self._codes.get(label_key(label), self._codes.get(meaning_key(label), len(self._names)))
