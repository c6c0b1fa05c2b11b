"""Putting posts to a language model, with the labels in given orders."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeVar

import numpy as np

from veracity.detect.prompting.choices import Prompting
from veracity.detect.prompting.orders import Order
from veracity.detect.prompting.refining import Refined, refine
from veracity.detect.prompting.shots import Shots, arranged
from veracity.detect.prompting.views import show, view_guide
from veracity.detect.prompting.wording import Solved, Wording
from veracity.measure.scores import Floats
from veracity.models.language import LanguageModel, Prompt
from veracity.records.errors import InputError, ReplyError
from veracity.records.posts import Post

T = TypeVar("T")

UNKNOWN_CONTEXT = 4096  # tokens; the least that common servers have
_SLACK = 24  # tokens, for the label, and because another order of the labels may split into a few more
REASONING = 320  # tokens
_ENOUGH_REASONING = r"(?s)\A.{600,}?(?:[.!?]\s|[。！？\n])|\A.{900}|\A(?:[^\u4e00-\u9fff]*[\u4e00-\u9fff]){140}"


@dataclass(frozen=True, slots=True)
class Case:
    """A post as the model is shown it."""

    shown: str
    examples: list[int]  # positions among the shots
    solved: Solved
    guide: str
    notes: list[str]


class Answer(NamedTuple):
    shares: Floats  # [class]
    reasoning: str | None = None


@dataclass(frozen=True, slots=True)
class Asker:
    prompting: Prompting
    wording: Wording
    shots: Shots
    model: LanguageModel
    refiner: LanguageModel | None
    _solved: dict[int, tuple[str, int]] = field(default_factory=dict, init=False)

    @property
    def alphabetical(self) -> Order:
        return tuple(range(len(self.wording.labels)))

    @property
    def room(self) -> int:
        """The tokens that a prompt may have."""
        known = [each for each in (self.prompting.context, self.model.context) if each]
        context = min(known, default=UNKNOWN_CONTEXT)
        # A small context cannot spare all that reasoning may take, and small models write less.
        thinking = min(REASONING, max(REASONING // 2, context // 4)) if self.prompting.instruction == "cot" else 0
        return context - thinking - _SLACK

    def check(self) -> None:
        """Refuses a strategy under which no post could be labelled. It asks nothing, so examples stay unrefined."""
        [case] = replace(self, refiner=None).cases([Post("", "…")])
        try:
            size = self._size(_raised(case))
        except ReplyError as error:
            raise InputError(f"{self.prompting.llm} cannot take this prompt. {error}") from error
        if size > self.room and (self.prompting.context or self.model.context):
            advice = "fewer --shots" if self.shots.examples else "--instruction vanilla, or shorter definitions"
            raise InputError(
                f"With no post in it, the prompt has {size:,} tokens, and {self.prompting.llm} has room for "
                f"{max(self.room, 0):,}. Use {advice}."
            )

    def cases(self, posts: Sequence[Post]) -> list[Case | ReplyError]:
        found: list[Case | ReplyError] = []
        for refined, examples in zip(self._refined(posts), self.shots.chosen(posts, self.prompting.shots), strict=True):
            try:
                found.append(self._case(_raised(refined), examples))
            except ReplyError as error:
                found.append(error)
        return found

    def fits(self, case: Case) -> bool:
        return self._size(case) <= self.room

    def answers(self, cases: Sequence[Case], orders: Sequence[Order]) -> list[list[Answer] | ReplyError]:
        """For each case, an answer for each order. Without all of them it would be biased, so one failure fails it."""
        prompts = [prompt for case in cases for order in orders for prompt in self.prompts(case, order)]
        if self.prompting.instruction == "cot":
            answers = self._reasoned(prompts, [*orders] * len(cases))
        else:
            replies = self.model.choose(prompts, self.wording.options)
            if self.prompting.instruction == "binary":
                answers = [_from_questions(own) for own in _grouped(replies, len(self.wording.labels))]
            else:
                answers = [each if isinstance(each, ReplyError) else Answer(np.array(each)) for each in replies]
        return list(_grouped(answers, len(orders)))

    def shares(self, cases: Sequence[Case | ReplyError], orders: Sequence[Order]) -> Floats:
        """[order, case, class], and NaN for a case that failed."""
        found = np.full((len(orders), len(cases), len(self.wording.labels)), np.nan)
        ready = {at: case for at, case in enumerate(cases) if isinstance(case, Case)}
        for at, answers in zip(ready, self.answers(list(ready.values()), orders), strict=True):
            if not isinstance(answers, ReplyError):
                found[:, at] = [answer.shares for answer in answers]
        return found

    def prompts(self, case: Case, order: Order) -> list[Prompt]:
        solved = arranged(case.solved, self.prompting.selection, order)
        asked = [(code,) for code in self.alphabetical] if self.prompting.instruction == "binary" else [order]
        return [self.wording.about(self.wording.prompt(each, solved, case.guide), case.shown) for each in asked]

    def _reasoned(self, prompts: list[Prompt], orders: Sequence[Order]) -> list[Answer | ReplyError]:
        thoughts = self.model.complete(prompts, max_tokens=REASONING, stop=_ENOUGH_REASONING)
        concluding = [
            self.wording.concluding(prompt, order, thought)
            for prompt, order, thought in zip(prompts, orders, thoughts, strict=True)
            if isinstance(thought, str)
        ]
        replies = iter(self.model.choose(concluding, self.wording.options))

        def answer(reasoning: str) -> Answer | ReplyError:
            return reply if isinstance(reply := next(replies), ReplyError) else Answer(np.array(reply), reasoning)

        return [each if isinstance(each, ReplyError) else answer(each) for each in thoughts]

    def _refined(self, posts: Sequence[Post]) -> Sequence[Refined | ReplyError]:
        if self.refiner:
            return refine(posts, self.refiner, self.wording.phrases)
        return [Refined(post, None) for post in posts]

    def _case(self, refined: Refined, examples: list[int]) -> Case:
        post, view, phrases = refined.post, self.prompting.view, self.wording.phrases
        solved = [self._example(at) for at in examples]
        threaded = post.replies or any(self.shots.examples[at][0].replies for at in examples)
        guide = view_guide(view, phrases) if threaded else ""
        shown = show(post, view, phrases, lambda text: self.fits(Case(text, examples, solved, guide, [])))
        return Case(shown.text, examples, solved, guide, [note for note in (refined.note, shown.note) if note])

    def _example(self, at: int) -> tuple[str, int]:
        """Together, the threads that are examples get half of the room."""
        if at not in self._solved:
            post, code = self.shots.examples[at]
            room = self.room // (2 * self.prompting.shots * len(self.wording.labels))
            bare = self.model.size(Prompt(text=""))
            [refined] = self._refined([post])
            shown = show(
                post if isinstance(refined, ReplyError) else refined.post,  # or it would fail every post
                self.prompting.view,
                self.wording.phrases,
                lambda text: self.model.size(Prompt(text=text)) - bare <= room,
            )
            self._solved[at] = shown.text, code
        return self._solved[at]

    def _size(self, case: Case) -> int:
        return max(map(self.model.size, self.prompts(case, self.alphabetical)))


def _from_questions(replies: list[list[float]] | ReplyError) -> Answer | ReplyError:
    if isinstance(replies, ReplyError):
        return replies
    yes = np.array(replies)[:, 0]
    return Answer(yes / yes.sum()) if yes.any() else ReplyError("The model said no to every label.")


def _grouped(results: Iterable[T | ReplyError], size: int) -> Iterator[list[T] | ReplyError]:
    """Each run of `size` results, or the first failure in it."""
    for group in zip(*[iter(results)] * size, strict=True):
        failures = [each for each in group if isinstance(each, ReplyError)]
        yield failures[0] if failures else [each for each in group if not isinstance(each, ReplyError)]


def _raised(result: T | ReplyError) -> T:
    if isinstance(result, ReplyError):
        raise result
    return result
