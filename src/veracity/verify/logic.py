"""And, or and not over verdicts: Kleene's three-valued logic, with two ways of being unknown."""

from collections import Counter
from collections.abc import Mapping
from functools import reduce
from itertools import product
from math import prod

from veracity.records.claims import Verdict
from veracity.verify.program import And, Expression, Name, Not, names

Distribution = Mapping[Verdict, float]

# Of two operands, the one that comes first here gives the result.
_AND = (Verdict.REFUTED, Verdict.CONFLICTING, Verdict.NOT_ENOUGH_EVIDENCE, Verdict.SUPPORTED)
_OR = (Verdict.SUPPORTED, Verdict.CONFLICTING, Verdict.NOT_ENOUGH_EVIDENCE, Verdict.REFUTED)
_NOT = {Verdict.SUPPORTED: Verdict.REFUTED, Verdict.REFUTED: Verdict.SUPPORTED}
_MOST_TIED = 4  # each multiplies the work by four


def evaluate(expression: Expression, verdicts: Mapping[str, Verdict]) -> Verdict:
    """An undecided result is `conflicting` when a conflict is among the things that leave it undecided."""
    result = _propagate(expression, {name: {verdict: 1.0} for name, verdict in verdicts.items()})
    return max(result, key=result.__getitem__)


def chances(expression: Expression, distributions: Mapping[str, Distribution]) -> dict[Verdict, float]:
    """The probability of each result, given independent facts.

    A fact that is mentioned twice takes the same value in both places; this holds for the four most mentioned.
    """
    tied = [name for name, count in Counter(names(expression)).most_common(_MOST_TIED) if count > 1]
    total = dict.fromkeys(Verdict, 0.0)
    for case in product(*(distributions[name].items() for name in tied)):
        weight = prod(chance for _, chance in case)
        fixed = {name: {verdict: 1.0} for name, (verdict, _) in zip(tied, case, strict=True)}
        for verdict, chance in _propagate(expression, {**distributions, **fixed}).items():
            total[verdict] += weight * chance
    return total


def _propagate(expression: Expression, distributions: Mapping[str, Distribution]) -> Distribution:
    if isinstance(expression, Name):
        return distributions[expression.name]
    if isinstance(expression, Not):
        operand = _propagate(expression.operand, distributions)
        return {_NOT.get(verdict, verdict): chance for verdict, chance in operand.items()}
    order = _AND if isinstance(expression, And) else _OR
    operands = (_propagate(operand, distributions) for operand in expression.operands)
    return reduce(lambda left, right: _combine(left, right, order), operands)


def _combine(left: Distribution, right: Distribution, order: tuple[Verdict, ...]) -> Distribution:
    result = dict.fromkeys(Verdict, 0.0)
    for first, second in product(left, right):
        result[min(first, second, key=order.index)] += left[first] * right[second]
    return result
