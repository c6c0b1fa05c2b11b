"""Which steps and quotes decided a verdict, and one sentence that says so."""

from dataclasses import replace
from textwrap import shorten

from veracity.evidence.voices import voices
from veracity.records.claims import Quote, Stance, Step, Verdict
from veracity.records.passages import Passage, Review
from veracity.verify.execution import Run
from veracity.verify.logic import evaluate
from veracity.verify.program import Expression, Name, Not, variables

_OPPOSITE = {Stance.SUPPORTS: Stance.REFUTES, Stance.REFUTES: Stance.SUPPORTS, Stance.NEUTRAL: Stance.NEUTRAL}
_SIDES = (Stance.SUPPORTS, Stance.REFUTES)
_LONGEST_NAMED = 160  # characters of a claim or a rating; the quote has all of it
_FINDINGS = {
    Verdict.SUPPORTED: "the evidence supports",
    Verdict.REFUTED: "the evidence refutes",
    Verdict.CONFLICTING: "sources disagree on",
    Verdict.NOT_ENOUGH_EVIDENCE: "the evidence does not settle",
}


def deciding_quotes(run: Run) -> tuple[Quote, ...]:
    """The quotes of the steps that decided the verdict, each with its stance toward the whole claim."""
    texts = {step.variable: step.text for step in run.program.steps}
    found: dict[tuple[str | None, int, str, Review | None], Quote] = {}
    for name, negated in _deciding(run, run.program.predict):
        own = [replace(each, stance=_OPPOSITE[each.stance]) if negated else each for each in run.steps[name].evidence]
        # The quotes behind an earlier answer are links in the chain, and take no side themselves.
        earlier = list(variables(texts[name]))
        for answer in earlier:
            earlier += [each for each in variables(texts[answer]) if each not in earlier]
        side = Stance.NEUTRAL
        if not own and run.verdict in (Verdict.SUPPORTED, Verdict.REFUTED):  # a comparison: the answers are all it has
            side = Stance.SUPPORTS if run.verdict is Verdict.SUPPORTED else Stance.REFUTES
        for quote in own + [replace(each, stance=side) for answer in earlier for each in run.steps[answer].evidence]:
            found.setdefault((quote.document, quote.start, quote.quote, quote.review), quote)
    return tuple(found.values())


def explain(run: Run, closed_book: bool) -> str:
    reviews = [quote for quote in deciding_quotes(run) if quote.review and "superseded" not in (quote.note or "")]
    # The first on each side; failing that, one that takes none.
    named = [next(own, None) for own in ((q for q in reviews if q.stance is side) for side in _SIDES)]
    if not any(named) and run.verdict is Verdict.NOT_ENOUGH_EVIDENCE:
        named = list(reviews[:1])
    ratings = [_rated(quote, quote.review) for quote in named if quote and quote.review]
    sentence = _finding(run, closed_book)
    return f"{sentence.removesuffix('.')}: {', and '.join(ratings)}." if ratings else sentence


def _rated(quote: Quote, review: Review) -> str:
    rating = shorten(review.rating, _LONGEST_NAMED, placeholder=" …").rstrip(".")
    claim = shorten(review.claim, _LONGEST_NAMED, placeholder=" …").rstrip(".")
    when = f" on {quote.date}" if quote.date else ""
    return f"{review.publisher or 'a fact-checker'} rated “{claim}” as “{rating}”{when}"


def _finding(run: Run, closed_book: bool) -> str:
    deciding = [run.steps[name] for name, _ in _deciding(run, run.program.predict)]
    verdict = run.verdict
    if closed_book:
        belief = {Verdict.SUPPORTED: "holds this true", Verdict.REFUTED: "holds this false"}.get(verdict, "cannot say")
        return f"From its own knowledge, with no source, the language model {belief}."
    if len(run.steps) == 1 and isinstance(run.program.predict, Name):
        return _of_one_step(deciding[0], verdict)
    if len(deciding) > 1 and {step.result for step in deciding} == {Verdict.SUPPORTED}:
        return (
            f"The evidence supports {'both' if len(deciding) == 2 else f'all {len(deciding)}'} steps that it rests on."
        )
    findings = [f"{_FINDINGS[Verdict(step.result or '')]} “{step.text.rstrip('.')}”" for step in deciding[:2]]
    sentence = ", and ".join(findings)
    return f"{sentence[0].upper()}{sentence[1:]}."


def _of_one_step(step: Step, verdict: Verdict) -> str:
    current = [quote for quote in step.evidence if "superseded" not in (quote.note or "")]
    pro, con = ([quote for quote in current if quote.stance is side] for side in _SIDES)
    if verdict is Verdict.SUPPORTED:
        return f"Supported by {_sources(pro)}."
    if verdict is Verdict.REFUTED:
        reason = next((quote.note for quote in con[:1] if (quote.note or "").startswith(("gives", "reports"))), None)
        return f"Refuted by {_sources(con)}" + (f", which {reason.partition('; ')[0]}." if reason else ".")
    if verdict is Verdict.CONFLICTING:
        if all(quote.review for quote in pro + con):
            return "Fact-checks disagree."
        if _sources(pro) == _sources(con):
            return "The evidence is divided: one passage supports the claim, and another refutes it."
        return f"Sources disagree: supported by {_sources(pro)}, but refuted by {_sources(con)}."
    if not step.evidence:
        return "Nothing in the evidence bears on the claim."
    return "The evidence touches on the claim but does not settle it."


def _sources(quotes: list[Quote]) -> str:
    if reviews := sum(bool(each.review) for each in quotes):
        checks = "a fact-check" if reviews == 1 else f"{reviews} fact-checks"
        others = [each for each in quotes if not each.review]
        return f"{checks} and by {_sources(others)}" if others else checks
    return _documents(quotes)


def _documents(quotes: list[Quote]) -> str:
    passages = [Passage(each.quote, each.title, each.document, url=each.url, site=each.site) for each in quotes]
    others = len(set(voices(passages))) - 1
    name = next((each.title or each.document or each.site for each in quotes[:1]), None)
    if not name:
        return "the evidence"
    return f"“{name}”" + (f" and {others} other source{'s' * (others > 1)}" if others else "")


def _deciding(run: Run, expression: Expression, negated: bool = False) -> list[tuple[str, bool]]:
    """The facts that give an expression its value, and whether each stands under a `not`."""
    if isinstance(expression, Name):
        return [(expression.name, negated)]
    if isinstance(expression, Not):
        return _deciding(run, expression.operand, not negated)
    verdicts = {name: judgement.verdict for name, judgement in run.judgements.items()}
    value = evaluate(expression, verdicts)
    same = (operand for operand in expression.operands if evaluate(operand, verdicts) is value)
    return list(dict.fromkeys(fact for operand in same for fact in _deciding(run, operand, negated)))
