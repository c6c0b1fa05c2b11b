from itertools import product
from math import prod

import pytest

from veracity.records.claims import Verdict
from veracity.verify.logic import chances, evaluate
from veracity.verify.program import And, Name, Not, Or

TRUE, FALSE, CONFLICT, UNKNOWN = Verdict
A, B, C = map(Name, "abc")


@pytest.mark.parametrize(("a", "b"), list(product(Verdict, repeat=2)))
def test_kleene_tables(a, b):
    degree = {TRUE: 1, FALSE: 0, CONFLICT: 0.5, UNKNOWN: 0.5}
    verdicts = {"a": a, "b": b}
    assert degree[evaluate(And((A, B)), verdicts)] == min(degree[a], degree[b])
    assert degree[evaluate(Or((A, B)), verdicts)] == max(degree[a], degree[b])
    assert degree[evaluate(Not(A), verdicts)] == 1 - degree[a]


def test_a_conflict_comes_out_only_when_it_matters():
    verdicts = {"a": CONFLICT, "b": FALSE, "c": UNKNOWN}
    assert evaluate(Not(And((A, C))), verdicts) == CONFLICT
    assert evaluate(Or((A, B)), verdicts) == CONFLICT
    assert evaluate(Or((And((A, B)), C)), verdicts) == UNKNOWN


@pytest.mark.parametrize("expression", [A, And((A, Not(Or((B, C))))), Or((And((A, Not(B))), And((Not(A), B))))])
def test_chances_add_up_the_cases(expression):
    distributions = {
        "a": {TRUE: 0.6, FALSE: 0.1, CONFLICT: 0.1, UNKNOWN: 0.2},
        "b": {TRUE: 0.3, FALSE: 0.7},
        "c": {FALSE: 0.5, UNKNOWN: 0.4, CONFLICT: 0.1},
    }
    expected = dict.fromkeys(Verdict, 0.0)
    for case in product(*distributions.values()):
        verdicts = dict(zip("abc", case, strict=True))
        expected[evaluate(expression, verdicts)] += prod(distributions[name][verdicts[name]] for name in "abc")
    assert chances(expression, distributions) == pytest.approx(expected)
