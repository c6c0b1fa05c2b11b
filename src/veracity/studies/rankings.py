"""What `match` writes, scored against the ids of the relevant documents."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from veracity.formats.cells import cell_id, cell_text, cell_value
from veracity.formats.post_table import POST_ROLES
from veracity.measure.resampling import Estimate, Statistics, bootstrap, swap_test
from veracity.measure.scores import Floats
from veracity.records.errors import InputError
from veracity.records.rows import Row
from veracity.studies.gold import Gold, GoldColumns, GoldSet, gold_tables
from veracity.studies.intervals import Difference
from veracity.studies.labels import Rows, Table

METRICS = ("mrr_at_5", "precision_at_1", "recall_at_5")

Ranking = list[str] | None  # ids, best first; None where the row failed

_DEPTH = 5
_RELEVANT_NAMES = ("relevant", "relevant ids", "relevant id")


@dataclass(frozen=True, slots=True)
class RankingScores:
    rows: int
    mrr_at_5: Estimate
    precision_at_1: Estimate
    recall_at_5: Estimate
    comparison: dict[str, Difference]  # by metric; empty without another run


@dataclass(frozen=True, slots=True)
class RankingEvaluation(RankingScores):
    """Figures are fractions. Rows that failed or are missing have found nothing."""

    by: str | None
    breakdown: dict[str, RankingScores]
    failed: tuple[str, ...]  # ids
    missing: tuple[str, ...]
    notes: tuple[str, ...]
    resamples: int
    seed: int


@dataclass(frozen=True, slots=True)
class RankingGold(Gold):
    relevant: frozenset[str]


def figures(ranking: Sequence[str], relevant: Collection[str]) -> tuple[float, float, float]:
    """The METRICS of one row."""
    top = ranking[:_DEPTH]
    reciprocal = next((1 / rank for rank, name in enumerate(top, 1) if name in relevant), 0.0)
    return reciprocal, float(reciprocal == 1), len(set(top).intersection(relevant)) / len(relevant)


def is_ranking(table: Table, column: str | None) -> bool:
    """A scan may have matches too, but is scored by its labels unless their column is named."""
    matches = table.column(["matches"])
    return bool(matches) and matches == table.column([column] if column else ["label", "verdict", "matches"])


def read_rankings(table: Table) -> dict[str, Ranking]:
    matches, failure = table.required("matches", ["matches"], None, "--column"), table.column(["failure"]) or ""

    def read(row: Row) -> Ranking:
        if cell_text(row.get(failure)).strip():
            return None
        return [cell_id(each.get("id") if isinstance(each, Mapping) else each) for each in _items(row.get(matches))]

    return table.by_id(read)


def read_ranking_gold(source: Rows, columns: GoldColumns, found: Collection[str]) -> GoldSet:
    """`found` are the ids that the runs give."""

    def rows_of(table: Table, prefix: str) -> Mapping[str, Gold]:
        table.id_column = table.column([columns.id] if columns.id else POST_ROLES["id"])
        relevant = table.required("relevant", _RELEVANT_NAMES, columns.label, "--gold-column")
        by = table.required("by", (), columns.by, "--by") if columns.by else ""
        group = table.required("group", (), columns.group, "--group") if columns.group else ""

        def read(row: Row) -> RankingGold:
            ids = frozenset(map(cell_id, _items(row.get(relevant), found))) - {""}
            return RankingGold(min(ids, default=""), cell_text(row.get(by)).strip(), cell_id(row.get(group)), ids)

        return table.by_id(read, prefix=prefix)

    return gold_tables(source, columns, [*_RELEVANT_NAMES, *POST_ROLES["id"]], rows_of)


def ranking_scores(
    truth: Mapping[str, RankingGold], runs: Sequence[Mapping[str, Ranking]], resamples: int, seed: int
) -> RankingScores:
    """Of the first run, compared with the second if there is one."""
    groups = defaultdict(list)  # a row with none is its own
    for at, (key, row) in enumerate(truth.items()):
        groups[row.group or at].append([figures(run.get(key) or (), row.relevant) for run in runs])
    ours, *others = np.stack([np.sum(rows, 0) for rows in groups.values()], 1)
    sizes = np.array(list(map(len, groups.values())))
    draws = np.arange(len(groups)), resamples, seed

    def means(sums: Floats) -> Statistics:
        return lambda weights: weights @ sums / (weights @ sizes)[:, None]

    comparison = {}
    if others:
        gains = ours - others[0]
        p_values = swap_test(lambda swaps: (1 - 2 * swaps) @ gains / len(truth), *draws)
        theirs = (others[0].sum(0) / len(truth)).tolist()
        comparison = dict(zip(METRICS, map(Difference, theirs, bootstrap(means(gains), *draws), p_values), strict=True))
    estimates = dict(zip(METRICS, bootstrap(means(ours), *draws), strict=True))
    return RankingScores(len(truth), **estimates, comparison=comparison)


def _items(cell: Any, found: Collection[str] = ()) -> Sequence[Any]:
    """A list, or ids as people type them. An id may hold a comma or a space, so one that is `found` stays whole."""
    if isinstance(cell := cell_value(cell), list | tuple):
        return cell
    if isinstance(cell, Mapping):
        raise InputError(f"Expected a list, but found {cell!r:.60}.")
    if (text := cell_id(cell)) in found:
        return [text]
    parts = [part.strip() for part in re.split(r"[,;|\n]", text.removeprefix("[").removesuffix("]"))]
    return [name for part in parts for name in ([part] if part in found else part.split())]
