"""Sentences about the rows that a report treats specially."""

from collections.abc import Collection

from veracity.formats import columns
from veracity.records.posts import LabelledPosts


def note(what: str, ids: Collection[str]) -> list[str]:
    return [f"{what}: {len(ids):,} ({listed(ids)})."] if ids else []


def left_out(which: str, posts: LabelledPosts) -> list[str]:
    return note(f"{which} rows with no usable text or no label, left out", [row.id for row in posts.skipped])


def listed(values: Collection[str]) -> str:
    return columns.listed(values, most=4, longest=40)
