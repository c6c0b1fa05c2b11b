"""Tags in the text, such as "[FAKE]" or the name of a site, that give the label away."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from veracity.measure.copies import first_equal
from veracity.measure.leaks.guessing import FEWEST, Sample
from veracity.measure.leaks.leak import EXAMPLES, Example, Leak
from veracity.measure.scores import Codes
from veracity.records.posts import LabelledPosts

# Only what is set apart from the sentence. A word that goes with a label is what a detector is meant to learn.
_BRACKETED = re.compile(r"[\[(【（][^\[\]()【】（）\n]{1,30}[\])】）]")
_OPENING = re.compile(r"[^:：|\n]{1,30}(?::(?=\s)|[：|])")
_ENDING = re.compile(r"(?:\||(?<=\s)[-–—]\s)[^|\n]{1,40}$")


def marker_leaks(data: LabelledPosts, texts: Codes, sample: Sample, labels: Sequence[str]) -> Iterator[Leak]:
    holders: dict[str, list[int]] = defaultdict(list)
    for at, row in enumerate(sample.rows.tolist()):
        for marker in _markers(data.posts[row].text):
            holders[marker].append(at)
    unrepeated = first_equal(texts[sample.rows]) == np.arange(len(sample.rows))
    distinct, places = sample.only(unrepeated), np.cumsum(unrepeated) - 1
    sizes = np.bincount(distinct.labels)
    for marker, held in sorted(holders.items()):
        if len(held) < FEWEST:
            continue
        marked = places[held][unrepeated[held]]
        # Most markers are too rare to matter, and are passed over without a count of every row.
        if not (np.bincount(distinct.labels[marked], minlength=len(sizes)) >= np.maximum(FEWEST, sizes / 10)).any():
            continue
        if (label := distinct.marked_label(marked)) is None:
            continue
        rows = np.sort(sample.rows[held]).tolist()
        score = float(np.average(sample.labels[held] == label, weights=sample.weights[sample.labels[held]]))
        floor = float(sample.shares(sample.labels)[label])
        message = (
            f"The marker {marker!r} in the text gives the label away: {score:.1%} of the posts with it are labelled "
            f"{labels[label]!r}, against {floor:.1%} of all posts. Delete it, or a detector will learn little else."
        )
        examples = [Example(data.posts[row].id, data.labels[row], data.posts[row].text) for row in rows[:EXAMPLES]]
        yield Leak("marker", None, message, len(rows), examples, score, floor, {row: row for row in rows})


def _markers(text: str) -> set[str]:
    ends = (_OPENING.match(text), _ENDING.search(text, max(0, len(text) - 44)))
    return {*_BRACKETED.findall(text), *(found[0] for found in ends if found)}
