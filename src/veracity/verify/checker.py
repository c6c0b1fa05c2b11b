"""Checks claims: plans a program for each, runs it, and gives a verdict that can be retraced."""

import datetime
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from statistics import fmean

from veracity.models.encoder import ENGLISH_ENCODER, MULTILINGUAL_ENCODER
from veracity.models.entailment import CAREFUL, MULTILINGUAL, QUICK
from veracity.models.hardware import precision
from veracity.models.hub import downloaded_models
from veracity.models.reader import READER
from veracity.records.claims import Check, Claim, Stance, Verdict, Vote
from veracity.records.errors import InputError
from veracity.records.passages import Passage, Source
from veracity.records.rows import Failure
from veracity.verify.execution import Run, execute
from veracity.verify.explanation import deciding_quotes, explain
from veracity.verify.options import FLAN_T5, Options
from veracity.verify.parser import parse_program
from veracity.verify.planner import plan, whole
from veracity.verify.program import Program, Question, variables
from veracity.verify.research import gather
from veracity.verify.solvers import DefaultSolver, Solver

LONGEST_CLAIM = 5_000  # characters
_OUTRIGHT = 0.9
_SOLVER_MODELS = {"judge": (QUICK, CAREFUL, MULTILINGUAL, READER), "flan-t5": (FLAN_T5,), "llm": ()}


@dataclass(slots=True)
class _Inquiry:
    claim: Claim
    programs: list[Run | Vote] = field(default_factory=list)  # the user's or a language model's
    planned: Run | None = None  # the built-in planner's, where there is no other

    @property
    def runs(self) -> list[Run]:
        return [self.planned] if self.planned else [each for each in self.programs if isinstance(each, Run)]


class Checker:
    """Holds its sources and models open, for any number of claims."""

    def __init__(self, source: Source | None, options: Options) -> None:
        self._source, self._options = source, options
        self.as_of = options.as_of or datetime.date.today()
        self._solver: Solver = DefaultSolver(self.as_of)
        self.versions = {"veracity": version("veracity"), "precision": precision()}
        if source:
            self.versions["evidence"] = source.version
        if options.llm or options.solver != "judge":
            self._open_language_models()

    def _open_language_models(self) -> None:
        from veracity.models.language import language_model
        from veracity.verify.language_solver import ClosedBookSolver, LanguageSolver

        options = self._options
        if options.llm:
            self._writer = language_model(options.llm, options.llm_url)
            self.versions["llm"] = self._writer.version
        if options.solver != "judge":
            model = language_model(FLAN_T5) if options.solver == "flan-t5" else self._writer
            self._solver = ClosedBookSolver(model) if options.closed_book else LanguageSolver(model, self.as_of)

    def downloaded_models(self) -> set[str]:
        """The versions of the built-in models that it may use."""
        return downloaded_models([ENGLISH_ENCODER, MULTILINGUAL_ENCODER, *_SOLVER_MODELS[self._options.solver]])

    def check(self, claims: Sequence[Claim]) -> list[Check | Failure]:
        opened = [self._open(claim) for claim in claims]
        inquiries = [each for each in opened if isinstance(each, _Inquiry)]
        self._plan([inquiry for inquiry in inquiries if not inquiry.programs])
        execute([run for inquiry in inquiries for run in inquiry.runs], self._solver, self._search)

        # A plan that hangs on a question leads nowhere without its answer; the claim as it stands still may.
        stuck = [inquiry for inquiry in inquiries if inquiry.planned and _is_stuck(inquiry.planned)]
        retries = [self._run(whole(inquiry.claim.text), inquiry.claim) for inquiry in stuck]
        execute(retries, self._solver, self._search)
        for inquiry, retry in zip(stuck, retries, strict=True):
            if inquiry.planned and _improves_on(inquiry.planned, retry):
                inquiry.planned = retry
        self._prefer_reviews([inquiry for inquiry in inquiries if not inquiry.claim.program])
        return [each if isinstance(each, Failure) else self._conclude(each) for each in opened]

    def _prefer_reviews(self, inquiries: list[_Inquiry]) -> None:
        """A fact-check of the whole claim may settle none of its parts, so a claim that was split is tried whole."""
        retries = {
            at: self._run(program, inquiry.claim)
            for at, inquiry in enumerate(inquiries)
            if any(run.met_review for run in inquiry.runs)
            and (program := whole(inquiry.claim.text)) not in [run.program for run in inquiry.runs]
        }
        execute(list(retries.values()), self._solver, self._search)
        for at, retry in retries.items():
            if any(quote.review and quote.stance is not Stance.NEUTRAL for quote in deciding_quotes(retry)):
                inquiries[at].programs, inquiries[at].planned = [], retry

    def _open(self, claim: Claim) -> _Inquiry | Failure:
        if len(claim.text) > LONGEST_CLAIM:
            return Failure(claim.id, f"The claim has {len(claim.text):,} characters; the limit is {LONGEST_CLAIM:,}.")
        if not any(character.isalnum() for character in claim.text):
            return Failure(claim.id, "The claim has no words.")
        if claim.evidence is None and not self._source and not self._options.closed_book:
            return Failure(claim.id, "There is no evidence to check it against: name some with --evidence.")
        try:
            return _Inquiry(claim, [self._run(parse_program(claim.program), claim)] if claim.program else [])
        except InputError as error:
            return Failure(claim.id, str(error))

    def _plan(self, inquiries: list[_Inquiry]) -> None:
        options = self._options
        if options.llm and not options.direct:
            from veracity.verify.writer import write_programs

            written = write_programs(self._writer, [each.claim.text for each in inquiries], options.programs)
            for inquiry, programs in zip(inquiries, written, strict=True):
                inquiry.programs = [p if isinstance(p, Vote) else self._run(p, inquiry.claim) for p in programs]
        for inquiry in inquiries:
            if not inquiry.runs:
                inquiry.planned = self._run((whole if options.direct else plan)(inquiry.claim.text), inquiry.claim)

    def _run(self, program: Program, claim: Claim) -> Run:
        return Run(program, () if self._options.closed_book else claim.evidence)

    def _search(self, texts: Sequence[str]) -> list[list[Passage]]:
        assert self._source
        return gather(self._source, texts, self.as_of)

    def _conclude(self, inquiry: _Inquiry) -> Check:
        claim, runs, closed_book = inquiry.claim, inquiry.runs, self._options.closed_book
        chances = [run.probabilities for run in runs]
        probabilities = {verdict: round(fmean(each[verdict] for each in chances), 4) for verdict in Verdict}
        tally = Counter(run.verdict for run in runs)
        verdict = max(tally, key=lambda each: (tally[each], probabilities[each]))
        shown = next(run for run in runs if run.verdict is verdict)
        votes = [each if isinstance(each, Vote) else Vote(str(each.program), each.verdict) for each in inquiry.programs]
        models = {model for run in runs for model in run.models}
        return Check(
            id=claim.id,
            claim=claim.text,
            verdict=verdict,
            confidence=probabilities[verdict],
            explanation=explain(shown, closed_book),
            probabilities=probabilities,
            evidence=deciding_quotes(shown),
            steps=shown.trace,
            program=str(shown.program),
            votes=tuple(votes) if len(votes) > 1 or inquiry.planned else (),
            setting="closed_book" if closed_book else "open_book" if claim.evidence is None else "given_evidence",
            versions=self.versions | {"models": ", ".join(sorted(models)), "as_of": self.as_of.isoformat()},
        )


def _improves_on(planned: Run, retry: Run) -> bool:
    # An entailment model only guesses at a comparison that the evidence does not itself spell out.
    compares = any(len(variables(step.text)) > 1 for step in planned.program.steps)
    decided = retry.verdict is not Verdict.NOT_ENOUGH_EVIDENCE
    return decided and (not compares or retry.probabilities[retry.verdict] >= _OUTRIGHT)


def _is_stuck(run: Run) -> bool:
    return run.verdict is Verdict.NOT_ENOUGH_EVIDENCE and any(isinstance(step, Question) for step in run.program.steps)
