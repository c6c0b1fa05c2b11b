"""One finding of the leak checks."""

from dataclasses import dataclass, field
from typing import Literal

Kind = Literal[
    "column",
    "id",
    "date",
    "marker",
    "repeats_across_splits",
    "near_copies_across_splits",
    "repeats_with_two_labels",
    "near_copies_with_two_labels",
    "repeats",
    "near_copies",
]

EXAMPLES = 3


@dataclass(frozen=True, slots=True)
class Example:
    id: str
    label: str
    value: str  # the text, or the cell of the column
    split: str | None = None


@dataclass(frozen=True, slots=True)
class Leak:
    kind: Kind
    column: str | None  # the column that gives the label away
    message: str
    rows: int  # affected; for a column, those on which it was judged
    examples: list[Example]
    score: float | None = None  # the share of labels that the column or marker gives rightly
    floor: float | None = None  # the same for a guess that ignores it
    # For the position of each affected post, that of the first post of its group. A column is affected as a whole.
    affected: dict[int, int] = field(default_factory=dict, repr=False)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
