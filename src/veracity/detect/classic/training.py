"""The training loop of every torch detector."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from veracity.detect.protocol import Detector, Lesson
from veracity.measure.folds import Fold, random_folds
from veracity.measure.scores import Codes, Floats
from veracity.models.hardware import device
from veracity.records.rows import Row

Scorer = Callable[[Codes], Tensor]  # takes rows of the lesson, and gives [row, class] in log-odds

_LEAST_VALIDATION = 10  # posts; fewer would stop the training at random
_LEAST_OF_A_CLASS = 3  # among those, for two classes or more
_STEADY = 20  # a class with fewer of them counts less, or its few would decide when to stop
_DECAY = 0.01
_PATIENCE = 2  # checks without a gain
_HEAVIEST = 4  # a post that would weigh more is repeated instead, since clipping would undo its weight
_POOL = 16  # batches sorted by length together; more would sort the labels too, where length tells them
_LONGEST_WARM_UP = 100  # steps


@dataclass(frozen=True, slots=True)
class Recipe:
    epochs: int
    least_steps: int  # a small lesson gets more epochs, unless the user limits them
    batch: int
    epsilon: float = 1e-8  # gradients below this take smaller steps


@dataclass(frozen=True, slots=True)
class Clock:
    """The time for one fit."""

    start: float
    seconds: float

    @classmethod
    def share(cls, detector: Detector) -> "Clock":
        """The fit and each of its held-out trials get as much of the budget, less a fifth for predicting."""
        return cls.of(detector, 0.8 / (1 + detector.most_folds))

    @classmethod
    def of(cls, detector: Detector, part: float) -> "Clock":
        budget = detector.settings.budget
        return cls(time.monotonic(), math.inf if budget is None else budget * part)

    @property
    def left(self) -> float:
        """From 1 down to 0."""
        spent = time.monotonic() - self.start
        return 1 - spent / self.seconds if spent < self.seconds else 0


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """The caller's random numbers go on afterwards as if nothing had happened."""
    with torch.random.fork_rng(range(torch.accelerator.device_count())):
        torch.manual_seed(seed)
        yield


def chances(scores: Tensor) -> Floats:
    return scores.detach().cpu().double().softmax(1).numpy()


def validation_split(lesson: Lesson, seed: int) -> Fold:
    """A tenth of the lesson that leaves every class something to learn from. Nothing, if too little can be spared."""
    folds = [
        fold
        for fold in random_folds(lesson.labels, lesson.families, seed, 10)
        if _LEAST_VALIDATION <= len(fold.test) <= len(fold.train) / 2
        and len(np.unique(lesson.labels[fold.train])) == len(np.unique(lesson.labels))
        and np.count_nonzero(np.bincount(lesson.labels[fold.test]) >= _LEAST_OF_A_CLASS) > 1
    ]
    whole = Fold(np.arange(len(lesson.labels)), np.arange(0))
    return max(folds, key=lambda fold: len(np.unique(lesson.labels[fold.test])), default=whole)


def train(
    network: nn.Module,
    rates: Sequence[tuple[nn.Module, float]],
    score: Scorer,
    lesson: Lesson,
    recipe: Recipe,
    clock: Clock,
    epochs: int | None,
    lengths: Codes | None = None,
) -> Row:
    """Trains the parts of `network` that have a learning rate, and says how it went. Call it under `seeded`."""
    random = np.random.default_rng(int(torch.randint(2**62, ())))
    split = validation_split(lesson, int(random.integers(2**62)))
    weights = lesson.take(split.train).class_weights
    repeats = np.ceil(weights / _HEAVIEST).astype(np.int64)
    rows = np.repeat(split.train, repeats[lesson.labels[split.train]])
    loss_weights = torch.tensor(weights / repeats, dtype=torch.float32, device=device())
    labels = torch.tensor(lesson.labels, device=device())

    epoch_steps = math.ceil(len(rows) / recipe.batch)
    epochs_a_check = math.ceil(recipe.least_steps / recipe.epochs / epoch_steps)
    epochs = epochs or max(recipe.epochs, math.ceil(recipe.least_steps / epoch_steps))
    steps = epochs * epoch_steps
    groups = [
        {"params": [tensor], "peak": rate, "weight_decay": _DECAY if tensor.ndim > 1 else 0}
        for part, rate in rates
        for tensor in part.parameters()
        if tensor.requires_grad
    ]
    optimiser = torch.optim.AdamW(groups, eps=recipe.epsilon, fused=True)
    learned: list[Tensor] = [group["params"][0] for group in optimiser.param_groups]
    best = _Best(learned)

    step = 0
    for epoch in range(1, epochs + 1):
        network.train()
        for batch in _batches(rows, lengths, epoch_steps, random):
            # A budget that binds also brings the rate down; one that is half unused changes nothing.
            pace = min((step + 1) / min(steps / 10, _LONGEST_WARM_UP), 1 - step / steps, 2 * clock.left)
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * pace
            losses = functional.cross_entropy(score(batch), labels[batch], loss_weights, reduction="none")
            torch.autograd.backward(losses.mean())
            nn.utils.clip_grad_norm_(learned, 1.0)
            optimiser.step()
            optimiser.zero_grad()
            step += 1
            lesson.progress("Training", step, steps)
            if not clock.left:
                break
        network.eval()
        late = not clock.left
        due = bool(best.step) if late else epoch % epochs_a_check == 0 or epoch == epochs
        if due and len(split.test):
            best.offer(_error(score, lesson, split.test), step)
        if late or best.misses == _PATIENCE:
            break
    best.restore()
    return {
        "epochs": round(step / epoch_steps, 2),
        "kept_epoch": round((best.step or step) / epoch_steps, 2),
        "validation_posts": len(split.test),
        "stopped_by": "epochs" if step == steps else "budget" if late else "validation",
    }


class _Best:
    """The weights that have done best on the validation posts."""

    def __init__(self, tensors: list[Tensor]) -> None:
        self._tensors = tensors
        self._copies: list[Tensor] = []
        self._error = math.inf
        self.step = self.misses = 0

    def offer(self, error: float, step: int) -> None:
        self.misses += 1
        if error < self._error:
            self._copies = [tensor.detach().to("cpu", copy=True) for tensor in self._tensors]
            self._error, self.step, self.misses = error, step, 0

    def restore(self) -> None:
        for tensor, copy in zip(self._tensors, self._copies, strict=False):
            tensor.detach().copy_(copy)


@torch.no_grad()
def _error(score: Scorer, lesson: Lesson, rows: Codes) -> float:
    """The class-weighted Brier score. Log loss would stop at the first overconfidence, which calibration mends."""
    part = lesson.take(rows)
    weights = 1 / np.maximum(np.bincount(part.labels), _STEADY)
    found = np.concatenate([chances(score(block)) for block in np.array_split(rows, math.ceil(len(rows) / 512))])
    found[np.arange(len(rows)), part.labels] -= 1
    return float(np.square(found).sum(1) @ weights[part.labels])


def _batches(rows: Codes, lengths: Codes | None, count: int, random: np.random.Generator) -> list[Codes]:
    """Given lengths, a batch's texts are of about one length, which saves padding."""
    rows = random.permutation(rows)
    if lengths is not None:
        rows = rows[np.lexsort((lengths[rows], np.arange(len(rows)) * count // len(rows) // _POOL))]
    batches = np.array_split(rows, count)
    return [batches[number] for number in random.permutation(count)]
