"""What a study found."""

from dataclasses import dataclass, field

from veracity.records.rows import Row, to_row
from veracity.studies.grid.cells import Place
from veracity.studies.grid.scoring import Scores
from veracity.studies.grid.spec import TableSpec
from veracity.studies.intervals import Difference
from veracity.studies.order_figures import OrderAudit

FLOOR = "Majority floor"


@dataclass(frozen=True, slots=True)
class DataSummary:
    name: str
    sample: int
    test_posts: int
    training_posts: int  # in the first fold
    folds: int
    labels: dict[str, int]  # in the sample
    digest: str
    floor: Scores
    notes: list[str]


@dataclass(frozen=True, slots=True)
class CellResult:
    """It has either scores, or the problem that kept it from running."""

    place: Place
    version: str
    scores: Scores | None
    problem: str | None = None
    failed_rows: int = 0
    first_failure: str | None = None
    kept: bool = False


@dataclass(frozen=True, slots=True)
class Entry:
    """A cell as it stands in a table."""

    place: Place
    cell: CellResult
    against_reference: dict[str, Difference] | None = None


@dataclass(frozen=True, slots=True)
class Audited:
    place: Place
    audit: OrderAudit | None
    problem: str | None = None


@dataclass(frozen=True, slots=True)
class TableResult:
    spec: TableSpec
    entries: list[Entry]
    audits: list[Audited] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Study:
    title: str
    about: str
    seed: int
    data: list[DataSummary]
    cells: list[CellResult]  # each run once, however many tables show it
    tables: list[TableResult]

    @property
    def complete(self) -> bool:
        audits = [audit for table in self.tables for audit in table.audits]
        return not any(cell.problem or cell.failed_rows for cell in self.cells) and not any(of.problem for of in audits)

    def as_row(self) -> Row:
        """For JSON. Figures are fractions."""
        tables = [
            {
                "title": table.spec.title,
                "reference": table.spec.reference,
                "entries": to_row(table.entries),
                "order_audits": to_row(table.audits),
                "published": table.spec.published and table.spec.published.model_dump(),
            }
            for table in self.tables
        ]
        found = {"data": to_row(self.data), "cells": to_row(self.cells), "tables": tables}
        return {"title": self.title, "seed": self.seed, "complete": self.complete, **found}
