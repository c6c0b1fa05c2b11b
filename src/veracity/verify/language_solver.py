"""Steps carried out by a language model, over evidence or from its own knowledge."""

import datetime
import json
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from veracity.judge.case import open_cases
from veracity.judge.judge import Judge, Judgement, Task
from veracity.models.language import LanguageModel, Prompt
from veracity.records.claims import Quote, Stance, Verdict
from veracity.records.errors import ReplyError
from veracity.text.words import terms
from veracity.verify.solvers import NO_ANSWER, Answer, answering, holding

T = TypeVar("T")

_OPTIONS = ("yes", "no", "unknown")
_VERDICTS = (Verdict.SUPPORTED, Verdict.REFUTED, Verdict.NOT_ENOUGH_EVIDENCE)
_JUDGE = "Text: {}\nStatement: {}\nGoing by the text alone, is the statement true? Reply yes, no or unknown."
_RECALL = "Statement: {}\nIs the statement true? Reply yes, no or unknown."
_READ = "Text: {}\nQuestion: {}\nReply with a few words from the text, or with unknown."
_ASK = "Question: {}\nReply in a few words, or with unknown."
_FROM_MEMORY = "From the model's own knowledge; its confidence is not calibrated."


class LanguageSolver:
    """The language model takes the entailment model's place in the judge, and the reader's."""

    def __init__(self, model: LanguageModel, as_of: datetime.date) -> None:
        self._model, self._as_of = model, as_of
        self.version = model.version
        self.verify = Judge(as_of, self).judge

    def read(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float32]:
        return np.array(_usable(self._model.choose([_prompt(_JUDGE, *pair) for pair in pairs], _OPTIONS)), np.float32)

    def answer(self, tasks: Sequence[Task]) -> list[Answer]:
        cases = open_cases(tasks, self._as_of)
        readings = {case: found[0] for case in cases if (found := answering(case))}
        prompts = [_prompt(_READ, reading.premise, case.statement) for case, reading in readings.items()]
        answers = dict.fromkeys(cases, NO_ANSWER)
        for (case, reading), text in zip(readings.items(), _short_answers(self._model, prompts), strict=True):
            # An answer that shares no word with the evidence did not come from it.
            if text and (text.lower() in ("yes", "no") or set(terms(text)) & set(terms(reading.premise))):
                quote = Quote.of(holding(text, reading).span, Stance.SUPPORTS)
                answers[case] = Answer(text, None, (quote,), models=(self.version,))
        return list(answers.values())


class ClosedBookSolver:
    def __init__(self, model: LanguageModel) -> None:
        self._model = model

    def verify(self, tasks: Sequence[Task]) -> list[Judgement]:
        judgements = []
        for chances in _usable(self._model.choose([_prompt(_RECALL, text) for text, _ in tasks], _OPTIONS)):
            probabilities = dict.fromkeys(Verdict, 0.0) | dict(zip(_VERDICTS, chances, strict=True))
            verdict = max(probabilities, key=probabilities.__getitem__)
            judgements.append(Judgement(verdict, probabilities, note=_FROM_MEMORY, models=(self._model.version,)))
        return judgements

    def answer(self, tasks: Sequence[Task]) -> list[Answer]:
        answers = _short_answers(self._model, [_prompt(_ASK, text) for text, _ in tasks])
        return [Answer(text, models=(self._model.version,)) for text in answers]


def _prompt(template: str, *texts: str) -> Prompt:
    # As JSON strings, users' texts cannot close their quotation or start a line of their own.
    return Prompt(text=template.format(*(json.dumps(" ".join(text.split()), ensure_ascii=False) for text in texts)))


def _short_answers(model: LanguageModel, prompts: list[Prompt]) -> list[str | None]:
    replies = [reply.strip(' ."\n') for reply in _usable(model.complete(prompts, max_tokens=96, stop=r"\S[^\n]*\n"))]
    return [None if reply.lower() in ("", "unknown", "unanswerable") else reply for reply in replies]


def _usable(replies: list[T | ReplyError]) -> list[T]:
    """An unusable reply fails its row rather than being guessed at."""
    usable = []
    for reply in replies:
        if isinstance(reply, ReplyError):
            raise reply
        usable.append(reply)
    return usable
