"""How claims are to be checked."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self, get_args

from veracity.formats.dates import read_date
from veracity.records.errors import InputError

SolverName = Literal["judge", "flan-t5", "llm"]

FLAN_T5 = "google/flan-t5-base"
MOST_PROGRAMS = 25


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    as_of: datetime.date | None = None  # None: today
    direct: bool = False  # judge each claim whole
    llm: str | None = None  # writes the programs
    llm_url: str | None = None
    programs: int = 1
    solver: SolverName = "judge"
    closed_book: bool = False

    @classmethod
    def of(cls, evidence: Sequence[object], as_of: datetime.date | str | None = None, **given: Any) -> Self:
        """From options as a user gives them, beside the evidence that they name."""
        if given.get("closed_book"):
            if evidence:
                raise InputError("--closed-book uses no evidence, so it cannot be combined with --evidence.")
            if given.get("solver", "judge") == "judge":  # which knows nothing without evidence
                given["solver"] = "llm" if given.get("llm") else "flan-t5"
        return cls(as_of=read_date(as_of), **given)

    def __post_init__(self) -> None:
        if self.solver not in get_args(SolverName):
            raise InputError(f"--solver must be one of {', '.join(get_args(SolverName))}, not {self.solver!r}.")
        if not 1 <= self.programs <= MOST_PROGRAMS:
            raise InputError(f"--programs must be from 1 to {MOST_PROGRAMS}.")
        if self.direct and self.programs > 1:
            raise InputError("--direct uses no programs, so it cannot be combined with --programs.")
        needing = {"--programs": self.programs > 1, "--solver llm": self.solver == "llm", "--llm-url": self.llm_url}
        for option, used in needing.items():
            if used and not self.llm:
                raise InputError(f"{option} needs a language model: name one with --llm.")
