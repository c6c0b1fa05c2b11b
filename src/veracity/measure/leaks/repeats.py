"""Texts that stand more than once: anywhere, in two splits, or under two labels."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from veracity.measure.copies import first_equal
from veracity.measure.leaks.guessing import Flags, codes
from veracity.measure.leaks.leak import Example, Kind, Leak, counted
from veracity.measure.scores import Codes
from veracity.records.posts import LabelledPosts

_GROUPS_SHOWN = 2
_SPLITS_NAMED = 5
_MESSAGES: dict[Kind, str] = {
    "repeats_across_splits": "The same text stands in more than one split: {texts}, in {rows}{where}. "
    "Keep each text in one split, or a test score partly measures memory.",
    "near_copies_across_splits": "Nearly the same text stands in more than one split: {groups}, in {rows}{where}. "
    "Keep each group in one split.",
    "repeats_with_two_labels": "The same text has more than one label: {texts}, in {rows}. "
    "Decide which label is right, or remove these rows.",
    "near_copies_with_two_labels": "Nearly the same text has more than one label: {groups}, in {rows}. "
    "Check that the difference in wording justifies it.",
    "repeats": "The same text stands more than once: {texts}, in {rows}. "
    "`veracity train` keeps repeats on one side of its folds; do the same in any split of your own.",
    "near_copies": "Nearly the same text stands more than once: {groups}, in {rows}. "
    "`veracity train` keeps each group on one side of its folds; do the same in any split of your own.",
}


def repeat_leaks(
    data: LabelledPosts, texts: Codes, families: Codes, labels: Codes, splits: list[str] | None
) -> Iterator[Leak]:
    """`texts` and `families` are the position of the first equal and the first near-identical text."""

    def leak(kind: Kind, groups: Codes, differ: Codes, known: Flags | None = None) -> Iterator[Leak]:
        varied = _varied(groups, differ)
        if known is not None:  # a family is news only if its exact repeats do not explain all of it
            varied &= np.isin(groups, groups[varied & ~known])
        if varied.any():
            yield _describe(kind, data, np.flatnonzero(varied), groups, differ, splits)

    if splits:
        parts = np.where([bool(split) for split in splits], codes(splits), -1)
        yield from leak("repeats_across_splits", texts, parts)
        yield from leak("near_copies_across_splits", families, parts, _varied(texts, parts))
    yield from leak("repeats_with_two_labels", texts, labels)
    yield from leak("near_copies_with_two_labels", families, labels, _varied(texts, labels))
    yield from leak("repeats", texts, np.arange(len(texts)))
    yield from leak("near_copies", families, texts)


def _varied(groups: Codes, values: Codes) -> Flags:
    """The rows whose group has more than one value. A row whose value is negative takes no part."""
    stated = values >= 0
    some = np.full(len(groups), -1)
    some[groups[stated]] = values[stated]
    return stated & np.isin(groups, groups[stated & (values != some[groups])])


def _describe(
    kind: Kind, data: LabelledPosts, rows: Codes, groups: Codes, differ: Codes, splits: list[str] | None
) -> Leak:
    firsts = rows[first_equal(groups[rows])]
    leaders = np.unique(firsts)
    examples = []
    for first in leaders[:_GROUPS_SHOWN].tolist():
        other = int(rows[(firsts == first) & (differ[rows] != differ[first])][0])
        examples += [
            Example(data.posts[row].id, data.labels[row], data.posts[row].text, splits[row] if splits else None)
            for row in (first, other)
        ]
    message = _MESSAGES[kind].format(
        texts=counted(len(leaders), "text"),
        groups=counted(len(leaders), "group"),
        rows=counted(len(rows), "row"),
        where=_shares_of_splits(splits, rows) if splits and kind.endswith("splits") else "",
    )
    return Leak(
        kind, None, message, len(rows), examples, affected=dict(zip(rows.tolist(), firsts.tolist(), strict=True))
    )


def _shares_of_splits(splits: list[str], rows: Codes) -> str:
    sizes, affected = Counter(splits), Counter(splits[row] for row in rows.tolist())
    named = [f"{count:,} of {sizes[split]:,} in {split}" for split, count in affected.most_common(_SPLITS_NAMED)]
    return f" ({', '.join(named)}{', ...' * (len(affected) > _SPLITS_NAMED)})"
