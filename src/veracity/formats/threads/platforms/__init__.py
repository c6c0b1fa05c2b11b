"""What X, Reddit, Bluesky, Mastodon and Telegram give out, recognised by content."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from veracity.formats.threads.messages import Message
from veracity.records.rows import Failure


@dataclass(frozen=True, slots=True)
class Export:
    platform: str
    messages: Iterator[Message | Failure]
    labels: dict[str, str] = field(default_factory=dict)  # by message id; filled as `messages` is read


def read_export(path: Path) -> Export | None:
    """None if the file is not a platform's export."""
    return None


def export_of(values: Iterable[Any]) -> Export | None:
    """The same for objects already parsed."""
    return None
