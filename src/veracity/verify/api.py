"""Checking claims from Python."""

import datetime
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict, Unpack

from veracity.evidence.sources import keep_apart, open_sources
from veracity.formats.claims import claim_from, read_claims
from veracity.jobs.runner import run_batches
from veracity.records.claims import Check, Claim
from veracity.records.errors import InputError
from veracity.records.passages import Passage
from veracity.records.rows import Failure
from veracity.verify.checker import Checker
from veracity.verify.options import Options, SolverName

Where = str | Path | Sequence[str | Path]


class Settings(TypedDict, total=False):
    """The options of `veracity check`, under the same names."""

    as_of: datetime.date | str | None
    direct: bool
    llm: str | None
    llm_url: str | None
    programs: int
    solver: SolverName
    closed_book: bool


def check(
    claim: str,
    evidence: Where = (),
    *,
    passages: Sequence[str | Mapping[str, Any] | Passage] | None = None,
    program: str | None = None,
    **settings: Unpack[Settings],
) -> Check:
    """Check one claim, against the places named in `evidence` or against the texts in `passages`."""
    if passages is not None and evidence:
        raise InputError("Give either evidence to search or passages to read, not both.")
    item = claim_from({"claim": claim, "evidence": passages, "program": program}, 1)
    [result] = [item] if isinstance(item, Failure) else _checker(evidence, settings).check([item])
    if isinstance(result, Failure):
        raise InputError(result.failure)
    return result


def check_many(
    claims: str | Path | Iterable[str | Mapping[str, Any] | Claim], evidence: Where = (), **settings: Unpack[Settings]
) -> Iterator[Check | Failure]:
    """A result for each of the claims, in order, as it is ready. A single string is the path of a file of claims."""
    items: Iterable[Claim | Failure]
    if isinstance(claims, str | Path):
        keep_apart(Path(claims), _listed(evidence))
        items = read_claims(Path(claims))
    else:
        items = (claim_from(value, number) for number, value in enumerate(claims, 1))
    return run_batches(items, _checker(evidence, settings).check)


def _listed(evidence: Where) -> Sequence[str | Path]:
    return [evidence] if isinstance(evidence, str | Path) else evidence


def _checker(evidence: Where, settings: Settings) -> Checker:
    wheres = _listed(evidence)
    options = Options.of(wheres, **settings)
    return Checker(open_sources(wheres) if wheres else None, options)
