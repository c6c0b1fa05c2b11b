"""Columns, ids and dates that give the label away."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from veracity.measure.copies import first_equal
from veracity.measure.leaks.guessing import LUCK, Flags, Sample, codes
from veracity.measure.leaks.leak import EXAMPLES, Example, Kind, Leak
from veracity.measure.leaks.readings import EMPTY, SHAPES, VALUE, alphabetical_places, as_numbers, numbers_the_rows
from veracity.measure.scores import Codes, Floats
from veracity.records.posts import LabelledPosts

# The kappa from which a column is a leak. An id or a date should say nothing, while another column may be a fair hint.
_GIVEAWAY: dict[Kind, float] = {"column": 0.7, "id": 0.5, "date": 0.5}
_ONE_LABEL_GIVEAWAY = 0.9
_AS_GOOD = 0.03
_NEIGHBOURS_LUCK = LUCK / 100  # two rows that are each other's nearest count one coincidence twice
_RANGES = 20
_ADVICE: dict[Kind, str] = {
    "column": "Do not use it as a feature unless new posts will have it, filled in the same way.",
    "id": "The labels were probably collected apart: never use ids as a feature, and test on later or other posts.",
    "date": "The labels come from different periods: do not use dates as a feature, and test on the latest posts.",
}


class _Attempt(NamedTuple):
    way: str
    guesses: Codes
    overall: float
    by_label: Floats


def column_leak(data: LabelledPosts, name: str, texts: Codes, sample: Sample, labels: Sequence[str]) -> Leak | None:
    """`texts` are equal for equal texts, and `labels` are the names of the sample's labels."""
    column = data.columns[name]
    kind: Kind = "id" if name == data.roles.get("id") else "date" if name == data.roles.get("time") else "column"
    # A row that was pasted twice would otherwise vouch for itself.
    pasted = texts[sample.rows] * len(column) + codes(column[row] for row in sample.rows.tolist())
    sample = sample.only(first_equal(pasted) == np.arange(len(pasted)))
    rows = sample.rows.tolist()
    cells = [column[row].strip() for row in rows]
    times = None
    if kind == "date" and data.times:
        times = np.array([time.timestamp() if (time := data.times[row]) else np.nan for row in rows])
    attempts = [
        _Attempt(way, guesses, *sample.skill(guesses, luck)) for way, guesses, luck in _guesses(cells, times, sample)
    ]
    filled = np.array([bool(cell) for cell in cells])
    found = _every_label(attempts, sample, _GIVEAWAY[kind]) or _one_label(attempts, sample, labels)
    found = found or _only_filled_for(filled, sample, labels)
    if not found or numbers_the_rows(column):
        return None
    finding, judged, shown, score, floor = found
    firsts = np.unique(first_equal(sample.labels[shown]))[:EXAMPLES]
    return Leak(
        kind,
        name,
        f"The column {name!r} {finding}. {_ADVICE[kind]}",
        judged,
        [Example(data.posts[row].id, data.labels[row], column[row]) for row in sample.rows[shown][firsts].tolist()],
        score,
        floor,
    )


def _guesses(cells: list[str], times: Floats | None, sample: Sample) -> Iterator[tuple[str, Codes, float]]:
    distinct, members = list(dict.fromkeys(cells)), codes(cells)
    places = as_numbers(cells) if times is None else times
    noun = "number" if times is None else "date"
    for way, shape in SHAPES.items():
        if (groups := codes(map(shape, distinct))).any():
            yield way, sample.by_group(groups[members]), LUCK
        if way == VALUE and places is not None:  # plainer than the digits that a number starts with
            ranges = np.searchsorted(np.sort(places), places) * _RANGES // len(places)
            yield (
                f"the range that the {noun} lies in",
                sample.by_group(np.where(np.isnan(places), _RANGES, ranges)),
                LUCK,
            )
            yield f"the label of the row with the nearest {noun}", sample.by_nearest(places), _NEIGHBOURS_LUCK
    if places is None:
        nearest = sample.by_nearest(alphabetical_places(cells))
        yield "the label of its neighbour in alphabetical order", nearest, _NEIGHBOURS_LUCK


class _Found(NamedTuple):
    finding: str
    judged: int  # rows
    shown: Flags  # the rows that bear it out
    score: float
    floor: float


def _every_label(attempts: list[_Attempt], sample: Sample, enough: float) -> _Found | None:
    best = max((attempt.overall for attempt in attempts), default=0)
    if best < enough:
        return None
    # A part of the value can beat the whole by luck, on the values that stand only once.
    way, guesses, _, _ = next(
        attempt for attempt in attempts if attempt.overall >= (enough if attempt.way == VALUE else best - _AS_GOOD)
    )
    right = guesses == sample.labels
    score, floor = float(sample.shares(guesses, right).sum()), float(sample.shares(sample.labels).max())
    finding = (
        f"gives the label away: going by {way} is right for {score:.1%} of held-out rows, "
        f"against {floor:.1%} for always choosing the commonest label"
    )
    return _Found(finding, len(right), right, score, floor)


def _one_label(attempts: list[_Attempt], sample: Sample, labels: Sequence[str]) -> _Found | None:
    for way, guesses, _, by_label in attempts:
        label = int(by_label.argmax())
        if by_label[label] >= _ONE_LABEL_GIVEAWAY:
            right = (guesses == label) == (sample.labels == label)
            share = float(sample.shares(sample.labels)[label])
            score, floor = float(sample.shares(guesses, right).sum()), max(share, 1 - share)
            finding = (
                f"gives the label {labels[label]!r} away: going by {way} tells it from the others in {score:.1%} "
                f"of held-out rows, against {floor:.1%} for always giving the same answer"
            )
            return _Found(finding, len(right), right, score, floor)
    return None


def _only_filled_for(filled: Flags, sample: Sample, labels: Sequence[str]) -> _Found | None:
    """Such as a link to a fact-check, which only some of the false posts have."""
    for state, marked in (("filled", filled), ("empty", ~filled)):
        if (label := sample.marked_label(np.flatnonzero(marked))) is not None:
            within, floor = sample.shares(sample.labels, marked), float(sample.shares(sample.labels)[label])
            score = float(within[label] / within.sum())
            finding = (
                f"gives some labels away by {EMPTY}: of the rows where it is {state}, {score:.1%} are labelled "
                f"{labels[label]!r}, against {floor:.1%} of all rows"
            )
            return _Found(finding, int(marked.sum()), marked & (sample.labels == label), score, floor)
    return None
