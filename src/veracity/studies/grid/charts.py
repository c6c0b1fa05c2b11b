"""The plots of a study's table: bars with intervals, or lines over shots or training rows."""

import textwrap
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from veracity.measure.resampling import Estimate
from veracity.studies.grid.cells import named
from veracity.studies.grid.layout import MEASURES, varying
from veracity.studies.grid.results import FLOOR, Study, TableResult
from veracity.studies.plots import COLOURS, GREY, Plot, band, finish, short
from veracity.studies.tables import legible

T = TypeVar("T")
Line = tuple[str, dict[Any, Estimate]]  # its name, and a score at each value; at None, one that holds for all

_MOST_BARS = 12  # in one plot


def charts(study: Study, table: TableResult) -> Iterator[Plot]:
    """For the table's first measure, apart for each data set."""
    spec, measure = table.spec, table.spec.measure[0]
    axes = [axis for axis in varying(table) if axis != "data"]
    for data in study.data if spec.plot else ():
        floor = data.floor.overall[measure].value
        scored = [
            (entry.place, entry.cell.scores.overall[measure])
            for entry in table.entries
            if entry.place["data"] == data.name and entry.cell.scores
        ]
        if spec.plot == "bars":
            models = list(dict.fromkeys(place["model"] for place, _ in scored))
            bars = [(named(at, axes), of, COLOURS[models.index(at["model"]) % len(COLOURS)]) for at, of in scored]
            yield from (partial(_bars, data.name, measure, floor, some) for some in _parts(bars, _MOST_BARS))
            continue
        over, lines = spec.columns[-1], dict[str, dict[Any, Estimate]]()
        for place, score in scored:
            lines.setdefault(named(place, [axis for axis in axes if axis != over]), {})[place.get(over)] = score
        yield from (
            partial(_lines, data.name, measure, floor, over, of) for of in _parts([*lines.items()], len(COLOURS))
        )


def _bars(data: str, measure: str, floor: float, bars: Sequence[tuple[str, Estimate, str]], axes: Axes) -> None:
    for at, (_, score, colour) in enumerate(bars):
        axes.barh(at, score.value, 0.7, color=colour)
        if score.low is not None and score.high is not None:
            axes.plot([score.low, score.high], [at, at], "|-", color="black", linewidth=1)
    key = axes.axvline(floor, color=GREY, linestyle=":", label=FLOOR.lower())
    axes.set_yticks(range(len(bars)), [_wrapped(name, 30) for name, _, _ in bars], fontsize=8)
    axes.set(title=short(data), xlabel=f"{MEASURES[measure]}, with 95% intervals", xlim=(0, 1.02))
    axes.set_ylim(max(len(bars), 4) - 0.5, -0.5)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y", visible=False)
    axes.legend(handles=[key], loc="upper left", bbox_to_anchor=(0, -0.12), borderaxespad=0, fontsize=9)


def _lines(data: str, measure: str, floor: float, over: str, lines: Sequence[Line], axes: Axes) -> None:
    ticks = sorted({value for _, scores in lines for value in scores if value is not None})
    keys = []
    for (name, scores), colour in zip(lines, COLOURS, strict=False):
        if None in scores:
            key = axes.axhline(scores[None].value, color=colour, linestyle="--")
        else:
            key = band(axes, sorted(scores), [scores[at] for at in sorted(scores)], name, colour, "o-")
        key.set_label(_wrapped(name, 60))
        keys.append(key)
    keys.append(axes.axhline(floor, color=GREY, linestyle=":", label=FLOOR.lower()))
    axes.set(title=short(data), xlabel=over.replace("_", " ").capitalize(), xticks=ticks)
    axes.set_ylabel(f"{MEASURES[measure]}, with 95% intervals")
    finish(axes, keys)


def _wrapped(name: str, width: int) -> str:
    return textwrap.fill(legible(name), width, max_lines=3, placeholder="…")


def _parts(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[at : at + size] for at in range(0, len(items), size))
