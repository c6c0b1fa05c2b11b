"""Which parts of a summary its source does not bear out."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import TYPE_CHECKING

import numpy as np

from veracity.detect.reasons import shorten
from veracity.measure.scores import Floats
from veracity.models.entailment import CAREFUL, MULTILINGUAL, QUICK, STRICT
from veracity.models.hub import downloaded_models
from veracity.models.language import LanguageModel
from veracity.records.errors import InputError
from veracity.records.rows import Failure
from veracity.records.summaries import Comparison, Error, Flaw, Pair
from veracity.verify.summaries import advice, marking
from veracity.verify.summaries.reading import Reading, open_pair, opinions
from veracity.verify.summaries.weighing import KINDS, any_flaw, flaw_chances, kind_chances, shipped, worth_rereading

if TYPE_CHECKING:
    from veracity.verify.summaries.trained import Trained

_SHOWN = 120  # characters of a finding, in the explanation
_WORTH_MARKING = 0.3  # a statement's probability of a flaw, in a summary that has one


def read_pairs_once(pairs: Sequence[Pair]) -> list[list[Reading] | Failure]:
    found: list[list[Reading] | Failure] = []
    for pair in pairs:
        try:
            found.append(open_pair(pair))
        except InputError as error:
            found.append(Failure(pair.id, str(error)))
    for model, english in ((QUICK, True), (MULTILINGUAL, False)):
        own = [each for one in found if isinstance(one, list) for each in one if each.grounds.english == english]
        for reading, opinion in zip(own, opinions(model, own), strict=True):
            reading.first = opinion
    return found


def reread(readings: Sequence[Reading]) -> None:
    english = [each for each in readings if each.grounds.english]
    for reading, opinion in zip(english, opinions(CAREFUL, english), strict=True):
        reading.second = opinion


def read_widely(readings: Sequence[Reading]) -> None:
    brief = [each for each in readings if each.wide_premise]
    for reading, opinion in zip(brief, opinions(STRICT, brief, wide=True), strict=True):
        reading.wide = opinion


def read_fully(pairs: Sequence[Pair]) -> list[list[Reading] | Failure]:
    """A quick model reads every statement, and a careful one those that could change the result.

    A brief summary leaves time for a third opinion.
    """
    found = read_pairs_once(pairs)
    reread([each for one in found if isinstance(one, list) for each in worth_rereading(one, shipped())])
    read_widely([each for one in found if isinstance(one, list) for each in one])
    return found


class Comparer:
    def __init__(self, llm: LanguageModel | None = None, trained: "Trained | None" = None) -> None:
        self._llm, self._trained = llm, trained

    def versions(self) -> set[str]:
        return downloaded_models((QUICK, CAREFUL, STRICT, MULTILINGUAL))

    def compare(self, pairs: Sequence[Pair]) -> list[Comparison | Failure]:
        found = read_fully(pairs)
        read = [(pair, one) for pair, one in zip(pairs, found, strict=True) if isinstance(one, list)]
        learned = self._trained.probabilities(read) if self._trained else [None] * len(read)
        if self._llm:
            low, high = advice.DOUBTFUL
            chances = (each for _, one in read for each in zip(one, flaw_chances(one, shipped()), strict=True))
            advice.advise(self._llm, [reading for reading, chance in chances if low < chance < high])
        compared = (self._comparison(*each, own) for each, own in zip(read, learned, strict=True))
        return [one if isinstance(one, Failure) else next(compared) for one in found]

    def _comparison(self, pair: Pair, readings: list[Reading], learned: dict[str, float] | None) -> Comparison:
        chances, kinds = flaw_chances(readings, shipped()), kind_chances(readings, shipped())
        probabilities = _probabilities(any_flaw(chances), chances @ kinds, learned)
        faithful = probabilities[Error.NONE]
        error, findings = str(Error.NONE), list[Flaw]()
        if faithful < 0.5:
            error = max((name for name in probabilities if name != Error.NONE), key=probabilities.__getitem__)
            findings = _findings(pair, readings, chances, kinds, error)
        return Comparison(
            pair.id,
            "unfaithful" if findings else "faithful",
            min(round(1 - faithful if findings else faithful, 4), marking.SUREST),
            error,
            _explanation(readings, findings),
            {name: round(share, 6) for name, share in probabilities.items()},
            tuple(findings),
            pair.summary,
            self._versions(readings),
        )

    def _versions(self, readings: Sequence[Reading]) -> dict[str, str]:
        models = dict.fromkeys(
            opinion.model for each in readings for opinion in (each.first, each.second, each.wide) if opinion
        )
        versions = {"veracity": version("veracity"), "judge": ", ".join(models)}
        if self._llm and any(each.note for each in readings):
            versions["llm"] = self._llm.version
        return versions | ({"model": self._trained.model.name} if self._trained else {})


def _probabilities(flawed: float, kinds: Floats, learned: dict[str, float] | None) -> dict[str, float]:
    """A trained model says what its labels can: whether there is an error, which, or both."""
    shares = {str(kind): share for kind, share in zip(KINDS, kinds.tolist(), strict=True)}
    if learned:
        flawed = 1 - learned.get(Error.NONE, 1 - flawed)
        shares = {
            name: share + 1e-12 for name, share in learned.items() if name not in (Error.NONE, "unfaithful")
        } or shares
    total = sum(shares.values())
    return {str(Error.NONE): 1 - flawed} | {name: flawed * share / total for name, share in shares.items()}


def _findings(pair: Pair, readings: list[Reading], chances: Floats, kinds: Floats, error: str) -> list[Flaw]:
    """The statement that best shows the summary's kind of error is marked with it."""
    marked = {
        at: KINDS[kinds[at].argmax()] for at in np.flatnonzero(chances >= min(_WORTH_MARKING, chances.max())).tolist()
    }
    if error in KINDS:
        marked[int((chances * kinds[:, KINDS.index(Error(error))]).argmax())] = Error(error)
    return [flaw for at in sorted(marked) for flaw in marking.flaws(pair, readings[at], marked[at], chances.item(at))]


def _explanation(readings: Sequence[Reading], findings: Sequence[Flaw]) -> str:
    if not findings:
        return "The source bears out " + (
            "its statement." if len(readings) == 1 else f"all {len(readings)} statements."
        )
    worst = max(findings, key=lambda flaw: flaw.confidence)
    text = " ".join(worst.text.split())
    more = f" Other findings: {len(findings) - 1}." if len(findings) > 1 else ""
    lead = "" if f"“{text}”" in worst.explanation else f"“{shorten(text, _SHOWN)}”: "
    return f"{lead}{worst.explanation}{more}"
