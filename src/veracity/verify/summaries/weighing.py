"""From readings to probabilities: that each statement is flawed, and in which way.

Both are weighted sums of the terms below. benchmarks/calibrate_summaries.py fits the weights.
"""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from statistics import fmean

import numpy as np

from veracity.judge.quantities import find_quantities
from veracity.measure.blending import softmax
from veracity.measure.scores import Floats
from veracity.records.summaries import Error
from veracity.text.names import names
from veracity.verify.summaries.details import RULES
from veracity.verify.summaries.reading import Reading

Terms = dict[str, float]
Weights = Mapping[str, float]

KINDS: list[Error] = [kind for kind in Error if kind is not Error.NONE]
_DOUBTFUL = (0.1, 0.95)  # a summary's probability of a flaw, between which it is read again
_SUSPECT = 0.04  # a statement's, from which it may be
_NO_CONTRADICTION = -4  # log-odds; less than this means no more
_LONG = 12  # statements; the weights have seen few longer summaries


def flaw_terms(readings: Sequence[Reading]) -> list[Terms]:
    """The more statements there are, the likelier it is that the model doubts a sound one."""
    size = math.log(min(len(readings), _LONG))
    found = []
    for reading in readings:
        assert reading.first
        own = {"size": size} | {rule: reading.strength(rule) ** 2 for rule in RULES if rule != "other_word"}
        first, second, distance = reading.first, reading.second, 1 - reading.grounds.closeness
        if not reading.grounds.english:
            own |= {"foreign": 1, "foreign doubt": first.doubt}
        elif second:
            own |= {"reread": 1, "distance": distance, "first doubt": first.doubt, "second doubt": second.doubt}
            own |= {"second contradiction": max(second.contradiction, _NO_CONTRADICTION)}
        else:
            own |= {"read": 1, "distance": distance, "doubt": first.doubt}
            own |= {"contradiction": max(first.contradiction, _NO_CONTRADICTION)}
        if reading.wide:
            own |= {"wide": 1, "wide doubt": reading.wide.doubt}
        found.append(own)
    return found


def flaw_chances(readings: Sequence[Reading], weights: Weights) -> Floats:
    odds = np.array([_weighed(own, weights) for own in flaw_terms(readings)]) + [each.advice for each in readings]
    return np.asarray(1 / (1 + np.exp(-odds)))


def any_flaw(chances: Floats) -> float:
    """Of a long summary only the most doubtful statements count, or slight doubts would add up to a certainty."""
    return float(1 - np.prod(1 - np.sort(chances)[-_LONG:]))


def worth_rereading(readings: Sequence[Reading], weights: Weights) -> list[Reading]:
    """Those that could change the label or, in a long summary, a finding."""
    chances = flaw_chances(readings, weights)
    if len(readings) <= _LONG and not _DOUBTFUL[0] < any_flaw(chances) < _DOUBTFUL[1]:
        return []
    worst = np.argsort(-chances, kind="stable")[: max(2, len(readings) // 3)].tolist()
    return [readings[at] for at in worst if chances[at] > _SUSPECT]


def kind_terms(readings: Sequence[Reading]) -> list[dict[Error, Terms]]:
    """What holds for the whole summary counts too: one that is slanted or made up is so throughout."""
    novelty = fmean(each.novelty for each in readings)
    overall = {rule: max(each.strength(rule) for each in readings) for rule in RULES}
    found = []
    for reading in readings:
        opinion = reading.second or reading.first
        assert opinion
        contradiction = 1 / (1 + math.exp(-opinion.contradiction))
        own: dict[Error, Terms] = {
            Error.FABRICATION: {"novelty": reading.novelty, "all novelty": novelty, "silence": 1 - contradiction},
            Error.FALSE_ATTRIBUTION: {"bias": 1, "any new_name": overall["new_name"]},
            Error.INCORRECT_QUANTITIES: {"bias": 1},
            Error.MISREPRESENTATION: {"bias": 1, "all novelty": novelty, "all slant": overall["slant"]},
        }
        for rule, kind in RULES.items():
            own[kind][rule] = reading.strength(rule) ** (2 if rule == "other_name" else 1)
        suspect = any(RULES[each.rule] is Error.INCORRECT_QUANTITIES for each in reading.mismatches)
        if not (suspect or (contradiction > 0.5 and find_quantities(reading.statement.text))):
            del own[Error.INCORRECT_QUANTITIES]
        # With no suspect name, roles can only have been swapped between two.
        suspect = any(map(reading.strength, ("other_name", "other_speaker", "new_name")))
        if reading.grounds.english and not suspect and len(names(reading.statement.text, openers=True)) < 2:
            del own[Error.FALSE_ATTRIBUTION]
        found.append({kind: {f"{kind}: {name}": value for name, value in each.items()} for kind, each in own.items()})
    return found


def kind_chances(readings: Sequence[Reading], weights: Weights) -> Floats:
    """[statement, kind], if the statement is flawed."""
    every = kind_terms(readings)
    return softmax(np.array([[_weighed(own[k], weights) if k in own else -np.inf for k in KINDS] for own in every]))


def _weighed(terms: Terms, weights: Weights) -> float:
    return sum(weights[name] * value for name, value in terms.items())


@cache
def shipped() -> Weights:
    return dict(json.loads(files("veracity.verify.summaries").joinpath("calibration.json").read_bytes()))
