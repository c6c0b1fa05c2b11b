"""From signals to probabilities, and from those to a verdict.

The probabilities are a softmax over weighted sums of the terms below, with `not_enough_evidence` at zero.
benchmarks/calibrate.py fits the weights.
"""

import json
import math
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from veracity.judge.signals import Signals
from veracity.records.claims import Verdict

Terms = dict[Verdict, dict[str, float]]
Weights = Mapping[Verdict, Mapping[str, float]]

# In log-odds: what some reading must show before a verdict can be given, however likely it seems.
# The model seldom finds a long, general statement entailed even when people do, so there a hint is enough.
_GROUND, _HINT = -1.0, -6.0
_DISPUTED = 1.5  # the supporting side of a disagreement may be this much weaker
# Hiding a disagreement is taken to be this many times worse than reporting one that is not there. The weight
# fades for a statement full of names, where a true disagreement is plain and a faint one is a passage on someone else.
_CONFLICT_WEIGHT = 3.5


def shown(found: Signals) -> dict[Verdict, bool]:
    """The verdicts that the evidence gives some ground for."""
    needed = _HINT + (_GROUND - _HINT) * max(found.brief, found.specific) ** 2
    two_sides = found.dissent > _GROUND and found.assent > needed - _DISPUTED and found.best_lean > 0
    return {
        Verdict.SUPPORTED: found.support > needed,
        Verdict.REFUTED: found.refutation > _GROUND,
        Verdict.CONFLICTING: found.several and two_sides,
        Verdict.NOT_ENOUGH_EVIDENCE: True,
    }


def terms(found: Signals) -> Terms:
    """A statement full of names is settled by matching them; a general one, by meaning."""
    specific, general = found.specific, 1 - found.specific
    ground = shown(found)

    def split(verdict: Verdict, grounded: dict[str, float], otherwise: dict[str, float]) -> dict[str, float]:
        return (
            {"bias": 1}
            | {name: value * ground[verdict] for name, value in ({"grounded": 1} | grounded).items()}
            | {f"ungrounded, {name}": value * (not ground[verdict]) for name, value in otherwise.items()}
        )

    by_meaning = {"similarity": general * found.similarity, "lean": general * found.lean}
    supported = {
        "general": general,
        "support": specific * found.main_support * found.one_source,
        "firm support": max(0, found.main_support - 3) * found.one_source,
        "one source": specific * found.one_source,
        "phrases": specific * found.phrases,
    }
    lacking = {"missing names": specific * found.missing_names, "missing figure": specific * found.missing_figure}
    refuted = {
        "refutation": found.refutation,
        "main refutation": found.main_refutation,
        "brief refutation": found.brief * found.main_refutation,
        "similarity": found.similarity,
        "specific": specific,
        "other names": specific * found.missing_names,
    }
    conflicting = split(Verdict.CONFLICTING, {"clash": found.clash, "best lean": found.best_lean}, {})
    return {
        Verdict.SUPPORTED: split(Verdict.SUPPORTED, supported | by_meaning, by_meaning) | lacking,
        Verdict.REFUTED: split(Verdict.REFUTED, refuted, {}),
        Verdict.NOT_ENOUGH_EVIDENCE: {},
    } | (
        {}
        if not found.several
        else {Verdict.CONFLICTING: conflicting | {"similarity": found.similarity, "lean": found.lean}}
    )


def probabilities(found: Signals, weights: Weights) -> dict[Verdict, float]:
    odds = dict.fromkeys(Verdict, 0.0)
    for verdict, own in terms(found).items():
        odds[verdict] = math.exp(sum(weights[verdict][name] * value for name, value in own.items()))
    return {verdict: value / sum(odds.values()) for verdict, value in odds.items()}


def decide(found: Signals, chances: Mapping[Verdict, float]) -> Verdict:
    possible = [verdict for verdict, grounded in shown(found).items() if grounded]
    weight = _CONFLICT_WEIGHT + (1 - _CONFLICT_WEIGHT) * found.specific**2
    return max(possible, key=lambda each: chances[each] * (weight if each is Verdict.CONFLICTING else 1))


@cache
def shipped() -> Weights:
    stored = json.loads(files("veracity.judge").joinpath("calibration.json").read_bytes())
    return {Verdict(verdict): weights for verdict, weights in stored.items()}
