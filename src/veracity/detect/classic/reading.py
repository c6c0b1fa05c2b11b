"""Networks that give each piece of a text a vector, under a linear head on the mean of those vectors.

A long text is read in overlapping windows, and each piece counts once, in the window that shows it most context.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from veracity.measure.scores import Floats
from veracity.models.hardware import device

Pieces = NDArray[np.int32]  # a text, as numbers in the network's vocabulary

_FADED = 0.1  # gradients are taken at this share of each embedding: at the whole, a sure network's are flat


class Frame(NamedTuple):
    """What a network takes in at once."""

    size: int  # pieces in a window, with its marks
    load: int  # pieces in all the windows of one pass; this bounds memory
    opening: Sequence[int] = ()
    closing: Sequence[int] = ()
    padding: int = 0


class _Window(NamedTuple):
    text: int
    start: int  # of the counted pieces, in the text
    counted: slice  # the same pieces, in the window
    pieces: Tensor


class Head(nn.Module):
    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(classes, width))
        self.bias = nn.Parameter(torch.zeros(classes))
        self.centre = nn.Buffer(torch.zeros(width))  # a vector that pulls nowhere
        self.spread = nn.Buffer(torch.ones(width))

    def pulls(self, vectors: Tensor) -> Tensor:
        return ((vectors - self.centre) / self.spread) @ self.weight.T

    def forward(self, vectors: Tensor) -> Tensor:
        return self.pulls(vectors) + self.bias


class Reader(nn.Module):
    def __init__(self, body: nn.Module, frame: Frame, width: int, classes: int) -> None:
        """`body` takes pieces and their mask, both [window, place], and any factors for their embeddings.

        It gives [window, place, width].
        """
        super().__init__()
        self.body = body
        self.head = Head(width, classes)
        self.frame = frame
        self.to(device()).eval()

    def forward(self, texts: Sequence[Pieces]) -> Tensor:
        return self.head.forward(self.means(texts))

    def means(self, texts: Sequence[Pieces]) -> Tensor:
        sums = torch.zeros(len(texts), len(self.head.centre), device=device())
        passes = list(self._passes(texts))
        for windows in passes:
            owners = torch.tensor([window.text for window in windows], device=device())
            if torch.is_grad_enabled() and windows is not passes[-1]:
                # Run again for the gradient, so that only one pass is held in memory.
                sums.index_add_(0, owners, checkpoint(self._sums, windows, self.head.bias, use_reentrant=False))
            else:
                sums.index_add_(0, owners, self._sums(windows))
        lengths = torch.tensor([len(text) for text in texts], device=device())[:, None]
        return torch.where(lengths > 0, sums / lengths.clamp(min=1), self.head.centre)

    @torch.no_grad()
    def explain(self, texts: Sequence[Pieces], traced: bool) -> tuple[Tensor, Floats]:
        """Scores, and [piece, class] for all texts end to end.

        The head's pulls and its bias add up to the score. But a trained body spreads its verdict over every vector,
        so `traced` deals the same amount of pull to the pieces that caused it.
        """
        lengths = [len(text) for text in texts]
        pulls = torch.zeros(sum(lengths), len(self.head.bias), device=device())
        by_text = pulls.split_with_sizes(lengths)
        scores = self.head.bias.repeat(len(texts), 1)
        for windows in self._passes(texts):
            exact = self.head.pulls(self._vectors(windows))
            for window, own, shown in zip(windows, exact, self._trace(windows) if traced else exact, strict=True):
                own, shown = own[window.counted] / lengths[window.text], shown[window.counted]
                scores[window.text] += own.sum(0)
                by_text[window.text][window.start : window.start + len(own)] = shown * (_amount(own) / _amount(shown))
        return scores, pulls.cpu().double().numpy()

    def _trace(self, windows: list[_Window]) -> Tensor:
        """[window, place, class]: gradient times input, for each class against the first."""
        counted = torch.zeros(len(windows), len(windows[0].pieces), 1, dtype=torch.bool, device=device())
        for row, window in zip(counted, windows, strict=True):
            row[window.counted] = True
        # cuDNN's recurrent layers have no gradient outside training.
        with torch.enable_grad(), torch.backends.cudnn.flags(enabled=False):
            gains = torch.where(counted, _FADED, 1.0).requires_grad_()
            totals = (self.head.pulls(self._vectors(windows, gains)) * counted).sum((0, 1))
            slopes = [torch.autograd.grad(total - totals[0], gains, retain_graph=True)[0] for total in totals[1:]]
        return torch.cat([torch.zeros_like(gains), *slopes], 2)

    def _sums(self, windows: list[_Window], *_: Tensor) -> Tensor:
        """A checkpoint replays dropout only on the devices of its tensor arguments, hence the spare ones."""
        vectors = self._vectors(windows)
        return torch.stack([row[window.counted].sum(0) for window, row in zip(windows, vectors, strict=True)])

    def _vectors(self, windows: list[_Window], gains: Tensor | None = None) -> Tensor:
        pieces = nn.utils.rnn.pad_sequence([window.pieces for window in windows], True, self.frame.padding)
        mask = torch.arange(pieces.shape[1]) < torch.tensor([len(window.pieces) for window in windows])[:, None]
        vectors: Tensor = self.body(pieces.to(device()), mask.to(device()), gains)
        return vectors.float()

    def _passes(self, texts: Sequence[Pieces]) -> Iterator[list[_Window]]:
        windows = [window for number, text in enumerate(texts) for window in self._windows(number, text)]
        windows.sort(key=lambda window: -len(window.pieces))
        start = 0
        while start < len(windows):
            end = start + max(1, self.frame.load // len(windows[start].pieces))
            yield windows[start:end]
            start = end

    def _windows(self, number: int, text: Pieces) -> Iterator[_Window]:
        if not len(text):
            return
        size, _, opening, closing, _ = self.frame
        room = size - len(opening) - len(closing)
        margin = room // 16
        count = 1 if len(text) <= room else math.ceil(len(text) / (room - 2 * margin))
        for start, end in pairwise(len(text) * part // count for part in range(count + 1)):
            before = min(start, margin)
            first = len(opening) + before
            pieces = torch.tensor([*opening, *text[start - before : end + margin].tolist(), *closing])
            yield _Window(number, start, slice(first, first + end - start), pieces)


def _amount(pulls: Tensor) -> Tensor:
    """Of the differences between classes. It is never 0."""
    return (pulls - pulls.mean(1, keepdim=True)).abs().sum().clamp(min=1e-12)
