"""What the networks on TF-IDF have in common."""

from collections.abc import Callable
from pathlib import Path
from typing import Generic, Self, TypeVar

import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn import functional

from veracity.detect.classic.storage import load_facts, load_weights, save_network
from veracity.detect.classic.terms import Tfidf
from veracity.detect.classic.training import chances, seeded
from veracity.detect.protocol import Detector
from veracity.detect.settings import Settings
from veracity.measure.scores import Floats
from veracity.models.hardware import device
from veracity.records.rows import Row

Network = TypeVar("Network", bound=nn.Module)


class SparseLinear(nn.Module):
    def __init__(self, terms: int, width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(0.01 * torch.randn(terms, width))

    def forward(self, matrix: csr_array, values: Tensor | None = None) -> Tensor:
        """`values` take the place of the matrix's entries."""
        columns, bounds = (torch.tensor(part, device=device()).long() for part in (matrix.indices, matrix.indptr))
        values = entries(matrix) if values is None else values
        return functional.embedding_bag(
            columns, self.weight, bounds, mode="sum", per_sample_weights=values, include_last_offset=True
        )


class OnTerms(Detector, Generic[Network]):
    """A detector that consists of a vocabulary and a network."""

    most_folds = 1

    _build: Callable[[int, int], Network]  # takes the numbers of terms and classes
    _network: Network
    _tfidf: Tfidf
    _facts: Row

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def describe(self) -> Row:
        return self._facts

    def save(self, folder: Path) -> None:
        self._tfidf.save(folder)
        save_network(folder, self._network, self._facts)

    @classmethod
    def load(cls, folder: Path, settings: Settings) -> Self:
        detector = cls(settings)
        detector._tfidf, detector._facts = Tfidf.load(folder), load_facts(folder)
        with seeded(settings.seed):
            detector._network = detector._build(detector._tfidf.width, detector._facts["classes"])
        load_weights(folder, detector._network)
        return detector


def entries(matrix: csr_array) -> Tensor:
    return torch.tensor(matrix.data, dtype=torch.float32, device=device())


def entry_pulls(matrix: csr_array, score: Callable[[Tensor], Tensor]) -> tuple[Floats, Floats]:
    """The probabilities that `score` makes of the matrix's entries, and gradient times input as [entry, class]."""
    values = entries(matrix).requires_grad_()
    with torch.enable_grad():
        scores = score(values)
        slopes = [torch.autograd.grad(total, values, retain_graph=True)[0] for total in scores.sum(0)]
    return chances(scores), matrix.data[:, None] * torch.stack(slopes, 1).cpu().numpy()
