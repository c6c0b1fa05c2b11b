"""Who does a scan: a trained model, a prompted one, or the first with the second as its adviser."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from veracity.detect.folder import load_model
from veracity.detect.model import Model
from veracity.detect.prompting.choices import Prompting
from veracity.detect.prompting.triage import USUAL_BUDGET, Budget, Triage
from veracity.detect.protocol import Progress, silent
from veracity.detect.threads.window import Window
from veracity.formats.posts import PostSource
from veracity.records.errors import InputError
from veracity.records.posts import Post
from veracity.records.rows import Failure

if TYPE_CHECKING:
    from veracity.detect.prompting.label_sets import LabelSource


@dataclass(frozen=True, slots=True)
class Team:
    model: Model
    adviser: Model | None = None
    budget: Budget | None = None

    @property
    def fingerprint(self) -> list[object]:
        """All that decides a result. The card of an untrained model has today's date."""
        card = self.model.card if self.model.card.held_out else None
        return [
            self.model.name,
            card,
            self.model.decision,
            self.model.window,
            self.adviser and self.adviser.name,
            self.budget,
        ]

    @property
    def calls(self) -> int:
        """To a language model, so far."""
        return getattr((self.adviser or self.model).detector, "calls", 0)

    def triage(self, posts: Iterable[Post | Failure]) -> Triage | None:
        return Triage(self.model, self.adviser, self.budget, posts) if self.adviser and self.budget else None


def assemble(
    model: Model | str | os.PathLike[str] | None,
    prompting: Prompting | None,
    labels: "LabelSource | None",
    examples: PostSource | None,
    budget: str | int | None,
    flag: str | Sequence[str],
    precision: float | None,
    window: Window,
    progress: Progress = silent,
    columns: Mapping[str, str] = {},
) -> Team:
    if budget is not None and (model is None or not prompting):
        raise InputError("--llm-budget needs both --model and --llm.")
    if model is not None:
        model = (model if isinstance(model, Model) else load_model(model)).aimed(flag, precision, window)
        if model.card.settings.pairs:
            raise InputError(
                "This model learned from summaries and their sources. Use it with: veracity compare --model"
            )
    if not prompting:
        if model is None:
            raise InputError("Name a detector: --model with a folder that `train` saved, or --llm with --labels.")
        if labels is not None or examples is not None:
            raise InputError("--labels and --examples are for --llm. A trained model has its own.")
        return Team(model)
    from veracity.detect.prompting.api import adviser, prompted_model, read_examples

    prompting = replace(prompting, wording=prompting.wording or 1)  # comparing them is for training
    if model is None:
        if precision is not None:
            raise InputError("--precision needs held-out posts. Get them with: veracity train --method prompt")
        labelled = None if examples is None else read_examples(examples, columns)
        return Team(prompted_model(prompting, labels, labelled, window=window, progress=progress).aimed(flag))
    if examples is not None:
        raise InputError("With --model, the examples are the labelled posts that it keeps. Leave out --examples.")
    if model.card.settings.prompting:
        raise InputError("This model already asks a language model, so leave out --llm.")
    if not model.card.threads and (prompting.refine or prompting.view not in ("source", "comments")):
        raise InputError("--view and --refine are for threads, but this model learned from posts with no replies.")
    limit = Budget.of(USUAL_BUDGET if budget is None else budget)
    return Team(model, adviser(model, prompting, labels, progress), limit)
