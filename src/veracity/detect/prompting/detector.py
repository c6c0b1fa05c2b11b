"""`prompt`: a language model as a detector."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Self

import msgspec
import numpy as np

from veracity.detect.prompting.accounts import account
from veracity.detect.prompting.asking import Asker
from veracity.detect.prompting.billing import Bill, bill
from veracity.detect.prompting.choices import WORDINGS, Prompting
from veracity.detect.prompting.orders import Order
from veracity.detect.prompting.phrases import Phrases
from veracity.detect.prompting.shots import TRIED, Example, Shots, anonymous, candidates, hardest_first
from veracity.detect.prompting.voting import Vote, Voting, order_blocks
from veracity.detect.prompting.wording import Wording
from veracity.detect.protocol import Detector, Explained, Lesson, Progress
from veracity.detect.settings import Settings
from veracity.measure.blending import blended_loss, log_odds
from veracity.measure.folds import Fold
from veracity.measure.scores import Floats
from veracity.models.hub import pinned
from veracity.models.language import LanguageModel, language_model
from veracity.records.errors import InputError, ReplyError
from veracity.records.posts import Post
from veracity.records.rows import Row
from veracity.text.tokens import Tokens

_REFERENCES = 32  # labelled posts on which the model's prior is measured
_COMPARED, _FEWEST_COMPARED = 64, 16  # labelled posts on which wordings are compared
_STATE = "prompt.json"


def calls_to_fit(prompting: Prompting, classes: int) -> int:
    """At most, and not counting replies to refine."""
    each = {"cot": 2, "binary": classes}.get(prompting.instruction, 1)
    comparing = 0 if prompting.wording or prompting.instruction == "binary" else WORDINGS * max(_COMPARED, classes)
    references = 0 if prompting.raw else max(_REFERENCES, classes)
    tried = TRIED * prompting.shots * classes + references if prompting.shots and prompting.selection == "hard" else 0
    return each * (comparing + tried * sum(map(len, order_blocks(prompting, tuple(range(classes))))))


class _Fitted(msgspec.Struct, frozen=True):
    llm: str  # with its commit, if it has one
    wording: int
    references: list[Post]
    compared: int = 0  # posts


class Prompted(Detector):
    """It works without `fit`, with no examples."""

    most_folds: ClassVar[int] = 1
    most_tested: ClassVar[int | None] = 200
    gives_accounts: ClassVar[bool] = True
    batch_size: ClassVar[int] = 32

    def __init__(self, settings: Settings) -> None:
        assert settings.prompting
        self.settings, self.prompting = settings, settings.prompting
        self._labels = tuple(sorted(settings.labels, key=lambda label: label.name))
        self._phrases = Phrases(self.prompting.language, self.prompting.templates)
        self._fitted = _Fitted(self.prompting.llm, self.prompting.wording or 1, [])
        self.shots = Shots()
        self._votings: dict[Order, Voting] = {}

    def fit(self, lesson: Lesson) -> None:
        if lesson.classes != len(self._labels):
            raise InputError(f"The posts have {lesson.classes} labels, but the prompt has {len(self._labels)}.")
        count, selection = self.prompting.shots, self.prompting.selection
        by_class = candidates(lesson, self.settings.seed)
        for label, own in zip(self._labels, by_class, strict=True):
            if len(own) < count:
                raise InputError(
                    f"--shots {count} needs as many different posts of each label, but {label.name} has {len(own)} "
                    "to spare."
                )
        spare = min(map(len, by_class)) - count
        each = min(max(1, _COMPARED // len(by_class)), spare // (2 if selection in ("hard", "nearest") else 1))
        trial = [own[at] for at in range(count, count + each) for own in by_class]
        by_class = [own[:count] + own[count + each :] for own in by_class]
        references = [anonymous(one)[0] for one in trial[: max(1, _REFERENCES // len(by_class)) * len(by_class)]]
        self._fitted = _Fitted(self._fitted.llm, self._fitted.wording, references)
        if count and selection == "hard":
            lesson.progress("Looking for hard examples", 0, None)
            by_class = [hardest_first(own, count, self.debiased) for own in by_class]
        if count:
            self.shots = Shots.pool(by_class) if selection == "nearest" else Shots.fixed(by_class, count)
        self._votings.clear()
        if not self.prompting.wording and self.prompting.instruction != "binary" and len(trial) >= _FEWEST_COMPARED:
            self._compare_wordings(trial, lesson.progress)

    def probabilities(self, posts: Sequence[Post]) -> Floats:
        return self.debiased(posts)

    def debiased(self, posts: Sequence[Post], start: Order | None = None) -> Floats:
        """[post, class], when the orders that are asked begin with `start`."""
        voting = self._voting(start)
        return self._stacked(voting.votes(voting.asker.cases(posts)))

    def by_order(self, posts: Sequence[Post], orders: Sequence[Order]) -> Floats:
        """[order, post, class], with no correction."""
        asker = self._voting().asker
        return asker.shares(asker.cases(posts), orders)

    def explain(self, posts: Sequence[Post]) -> Explained:
        voting = self._voting()
        cases = voting.asker.cases(posts)
        votes = voting.votes(cases)
        accounts = [account(voting.asker, case, vote) for case, vote in zip(cases, votes, strict=True)]
        tokens = Tokens([post.text for post in posts])
        return Explained(self._stacked(votes), tokens, np.zeros((len(tokens), len(self._labels))), accounts=accounts)

    def bill(self, posts: Iterable[Post], rounds: tuple[int, int] | None = None) -> Bill:
        return bill(self._voting(), posts, rounds)

    def check(self) -> None:
        """Refuses a strategy under which no post could be labelled."""
        self._voting()

    @property
    def calls(self) -> int:
        return self._model.calls + (self._refiner.calls if self._refiner and self._refiner is not self._model else 0)

    def describe(self) -> Row:
        prompting, fitted = self.prompting, self._fitted
        chosen = f", the best of {WORDINGS} on {fitted.compared} training posts" if fitted.compared else ""
        return {
            "language_model": self._model.version,
            "instruction": f"{prompting.instruction}, wording {fitted.wording}{chosen}",
            "examples": f"{prompting.shots} for each label, {prompting.selection}" if prompting.shots else "none",
        } | ({"replies_refined_by": self._refiner.version} if self._refiner else {})

    def held_out(self, lesson: Lesson, folds: Sequence[Fold]) -> Floats:
        """Further splits would cost more calls than they tell of a model that learns so little."""
        return np.full((len(lesson.posts), lesson.classes), np.nan)

    def save(self, folder: Path) -> None:
        name = self._fitted.llm
        name = name if self.prompting.llm_url else str(Path(name).resolve()) if Path(name).is_dir() else pinned(name)
        (folder / _STATE).write_bytes(msgspec.json.encode(msgspec.structs.replace(self._fitted, llm=name)))
        self.shots.save(folder)

    @classmethod
    def load(cls, folder: Path, settings: Settings) -> Self:
        detector = cls(settings)
        detector._fitted = msgspec.json.decode((folder / _STATE).read_bytes(), type=_Fitted)
        detector.shots = Shots.load(folder)
        return detector

    @cached_property
    def _model(self) -> LanguageModel:
        return language_model(self._fitted.llm, self.prompting.llm_url)

    @cached_property
    def _refiner(self) -> LanguageModel | None:
        if self.prompting.refine_llm:
            return language_model(self.prompting.refine_llm, self.prompting.refine_llm_url)
        return self._model if self.prompting.refine else None

    def _asker(self, wording: int, shots: Shots) -> Asker:
        worded = Wording(self._phrases, self._labels, self.prompting.instruction, wording)
        asker = Asker(self.prompting, worded, shots, self._model, self._refiner)
        asker.check()
        return asker

    def _voting(self, start: Order | None = None) -> Voting:
        start = start or tuple(map(self._labels.index, self.settings.labels if self.prompting.raw else self._labels))
        if start not in self._votings:
            asker = self._asker(self._fitted.wording, self.shots)
            self._votings[start] = Voting(asker, self._fitted.references, start)
        return self._votings[start]

    def _compare_wordings(self, trial: Sequence[Example], progress: Progress) -> None:
        """By what each leaves unexplained once it is calibrated, which on few posts is steadier than accuracy."""
        posts, labels = [post for post, _ in trial], np.array([code for _, code in trial])
        losses = []
        for number in range(1, WORDINGS + 1):
            progress("Comparing wordings", number - 1, WORDINGS)
            asker = self._asker(number, self.shots)
            shares = asker.shares(asker.cases(posts), [asker.alphabetical])
            losses.append(blended_loss(log_odds(np.nan_to_num(shares, nan=1 / len(self._labels))), labels))
        self._fitted = msgspec.structs.replace(self._fitted, wording=int(np.argmin(losses)) + 1, compared=len(trial))
        self._votings.clear()

    def _stacked(self, votes: Sequence[Vote | ReplyError]) -> Floats:
        nothing = np.full(len(self._labels), np.nan)
        return np.array([vote.probabilities if isinstance(vote, Vote) else nothing for vote in votes]).reshape(
            -1, len(nothing)
        )
