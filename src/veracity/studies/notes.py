"""Sentences about the rows that a report treats specially."""

from collections.abc import Collection
from itertools import islice


def note(what: str, ids: Collection[str]) -> list[str]:
    return [f"{what}: {len(ids):,} ({listed(ids)})."] if ids else []


def listed(values: Collection[str]) -> str:
    return ", ".join(repr(value[:40]) for value in islice(values, 4)) + ", ..." * (len(values) > 4)
