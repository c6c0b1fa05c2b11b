"""Sentences about the rows that a report treats specially."""

from collections.abc import Collection
from itertools import islice

from veracity.records.posts import LabelledPosts


def note(what: str, ids: Collection[str]) -> list[str]:
    return [f"{what}: {len(ids):,} ({listed(ids)})."] if ids else []


def left_out(which: str, posts: LabelledPosts) -> list[str]:
    return note(f"{which} rows with no usable text or no label, left out", [row.id for row in posts.skipped])


def listed(values: Collection[str]) -> str:
    return ", ".join(repr(value[:40]) for value in islice(values, 4)) + ", ..." * (len(values) > 4)
