"""Comparing summaries with their sources, from Python and for the command."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import TypedDict, Unpack

from veracity.formats.files import walk
from veracity.formats.pair_files import read_pair
from veracity.formats.pairs import PairSource, read_pairs
from veracity.jobs.runner import run_batches
from veracity.records.errors import InputError
from veracity.records.rows import Failure
from veracity.records.summaries import Comparison, Pair

BATCH = 16


class Settings(TypedDict, total=False):
    """The options of `veracity compare`, under the same names."""

    llm: str | None
    llm_url: str | None
    model: str | os.PathLike[str] | None
    recover_prompt: bool


def compare(source: str | Path, summary: str | Path, **settings: Unpack[Settings]) -> Comparison:
    """Mark what `source` does not bear out in `summary`. A string is the text itself, and a Path is a file."""
    given = read_pair(source, summary)
    [result] = [given.pair] if isinstance(given.pair, Failure) else Job(given.unread, **settings)([given.pair])
    if isinstance(result, Failure):
        raise InputError(result.failure)
    return result


def compare_many(
    pairs: PairSource, columns: Mapping[str, str] = {}, **settings: Unpack[Settings]
) -> Iterator[Comparison | Failure]:
    """A result for each pair, in order, as it is ready.

    `pairs` is a table's path, a data frame, or mappings, `(source, summary)` tuples or `Pair`s. `columns` maps source,
    summary or id to its column, where that is not recognised.
    """
    return run_batches(read_pairs(pairs, columns), Job(**settings), BATCH)


class Job:
    """The models that the settings ask for. `caveat` ends every explanation."""

    def __init__(
        self,
        caveat: str = "",
        *,
        llm: str | None = None,
        llm_url: str | None = None,
        model: str | os.PathLike[str] | None = None,
        recover_prompt: bool = False,
    ) -> None:
        if llm_url and not llm:
            raise InputError("--llm-url needs a language model: name one with --llm.")
        from veracity.models.hardware import precision
        from veracity.models.language import language_model
        from veracity.verify.summaries.comparer import Comparer

        trained = None
        if model is not None:
            from veracity.verify.summaries.trained import load_trained

            trained = load_trained(Path(model))
        self._llm = language_model(llm, llm_url) if llm else None
        self._caveat, self._recover = caveat, recover_prompt
        self._comparer = Comparer(self._llm, trained)
        self.versions = self._comparer.versions
        self.files = [] if model is None else sorted(walk(Path(model)))
        self.fingerprint = [version("veracity"), precision(), self._llm and self._llm.version, recover_prompt]

    def __call__(self, pairs: Sequence[Pair]) -> Sequence[Comparison | Failure]:
        results = self._comparer.compare(pairs)
        if self._recover:
            from veracity.verify.summaries.recovery import recover

            results = recover(pairs, results, self._llm)
        if not self._caveat:
            return results
        return [
            each if isinstance(each, Failure) else replace(each, explanation=f"{each.explanation} {self._caveat}")
            for each in results
        ]
