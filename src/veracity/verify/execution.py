"""Runs many programs side by side, so that each round of steps is one batch for the models."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from math import prod

from veracity.judge.comparison import settle_comparison
from veracity.judge.judge import Judgement, Task
from veracity.records.claims import Step, Verdict
from veracity.records.passages import Passage
from veracity.verify.logic import chances, evaluate
from veracity.verify.program import Program, Question, Verify, fill, variables
from veracity.verify.solvers import Answer, Solver

Search = Callable[[Sequence[str]], list[list[Passage]]]
_Request = tuple[str, tuple[Passage, ...] | None]  # a step's text, and its evidence unless that is to be searched for


@dataclass(slots=True, eq=False)
class Run:
    program: Program
    evidence: tuple[Passage, ...] | None  # None: each step searches for its own
    steps: dict[str, Step] = field(default_factory=dict)
    answers: dict[str, Answer] = field(default_factory=dict)
    judgements: dict[str, Judgement] = field(default_factory=dict)
    met_review: bool = False  # some step had a fact-check among its evidence

    @property
    def verdict(self) -> Verdict:
        return evaluate(self.program.predict, {name: each.verdict for name, each in self.judgements.items()})

    @property
    def probabilities(self) -> dict[Verdict, float]:
        return chances(self.program.predict, {name: each.probabilities for name, each in self.judgements.items()})

    @property
    def trace(self) -> tuple[Step, ...]:
        verdict = self.verdict
        last = Step("label", "predict", str(self.program.predict), verdict, round(self.probabilities[verdict], 4))
        return (*(self.steps[step.variable] for step in self.program.steps), last)

    @property
    def models(self) -> set[str]:
        outcomes: list[Answer | Judgement] = [*self.answers.values(), *self.judgements.values()]
        return {model for outcome in outcomes for model in outcome.models}

    def ready(self) -> list[Question | Verify]:
        """The steps still to run whose earlier answers are in."""
        waiting = (step for step in self.program.steps if step.variable not in self.steps)
        return [step for step in waiting if all(name in self.steps for name in variables(step.text))]

    def text(self, step: Question | Verify) -> str:
        values = {name: each.verdict.replace("_", " ") for name, each in self.judgements.items()}
        return fill(step.text, values | {name: each.text or "(unknown)" for name, each in self.answers.items()})

    def inputs(self, step: Question | Verify) -> list[Answer]:
        return [self.answers[name] for name in variables(step.text) if name in self.answers]

    def record(self, step: Question | Verify, outcome: Answer | Judgement) -> None:
        name, text = step.variable, self.text(step)
        # A step is no surer than the answers that it rests on.
        sure = prod(answer.confidence or 1 for answer in self.inputs(step))
        if isinstance(outcome, Answer):
            confidence = outcome.confidence and outcome.confidence * sure
            self.answers[name] = replace(outcome, confidence=confidence)
            confidence = confidence and round(confidence, 4)
            self.steps[name] = Step(name, "question", text, outcome.text, confidence, outcome.quotes, outcome.note)
        else:
            probabilities = {verdict: chance * sure for verdict, chance in outcome.probabilities.items()}
            probabilities[Verdict.NOT_ENOUGH_EVIDENCE] += 1 - sure
            self.judgements[name] = replace(outcome, probabilities=probabilities)
            confidence = round(probabilities[outcome.verdict], 4)
            self.steps[name] = Step(name, "verify", text, outcome.verdict, confidence, outcome.quotes, outcome.note)


def execute(runs: Sequence[Run], solver: Solver, search: Search) -> None:
    while ready := [(run, step) for run in runs for step in run.ready()]:
        questions: dict[_Request, list[tuple[Run, Question | Verify]]] = {}
        statements: dict[_Request, list[tuple[Run, Question | Verify]]] = {}
        for run, step in ready:
            if outcome := _without_evidence(run, step):
                run.record(step, outcome)
            else:
                requests = questions if isinstance(step, Question) else statements
                requests.setdefault((run.text(step), run.evidence), []).append((run, step))
        for requests, solve in ((questions, solver.answer), (statements, solver.verify)):
            tasks = _with_evidence(list(requests), search)
            outcomes: Sequence[Answer | Judgement] = solve(tasks) if tasks else []
            for askers, (_, passages), solved in zip(requests.values(), tasks, outcomes, strict=True):
                for run, step in askers:
                    run.met_review |= any(passage.review for passage in passages)
                    run.record(step, solved)


def _with_evidence(requests: list[_Request], search: Search) -> list[Task]:
    texts = [text for text, evidence in requests if evidence is None]
    found = dict(zip(texts, search(texts) if texts else [], strict=True))
    return [(text, found[text] if evidence is None else evidence) for text, evidence in requests]


def _without_evidence(run: Run, step: Question | Verify) -> Answer | Judgement | None:
    inputs = run.inputs(step)
    if any(answer.text is None for answer in inputs):
        disputed = all(answer.text or answer.disputed for answer in inputs)
        note = f"It needs an answer {'on which sources disagree' if disputed else 'that was not found'}."
        if isinstance(step, Question):
            return Answer(None, note=note, disputed=disputed)
        return Judgement.certain(Verdict.CONFLICTING if disputed else Verdict.NOT_ENOUGH_EVIDENCE, note)
    if isinstance(step, Verify) and inputs and (holds := settle_comparison(run.text(step))) is not None:
        return Judgement.certain(Verdict.SUPPORTED if holds else Verdict.REFUTED, "Worked out from the answers.")
    return None
