"""Tweets."""

from collections.abc import Iterator
from typing import Any

from veracity.formats.threads.messages import Message


def tweet_messages(tweet: dict[str, Any]) -> Iterator[Message]:
    """A v1.1 tweet first, then the tweets that it embeds."""
    yield Message(tweet["id_str"], tweet.get("in_reply_to_status_id_str"), tweet["text"])
