"""Tweets of API v1.1 and v2, alone, in pages, or flattened by twarc2.

A quote starts a thread of its own, as it does on X: it may make a claim that the quoted tweet does not.
"""

from collections.abc import Iterator
from typing import Any

from veracity.formats.threads.messages import Message
from veracity.formats.threads.platforms.nodes import (
    Parts,
    account,
    first,
    inner,
    listed,
    optional_id,
    required_id,
    seconds,
    unescaped,
)
from veracity.records.errors import InputError
from veracity.records.rows import Row

NAME = "X"

_V2_LISTS = ("referenced_tweets", "referenced_posts", "edit_history_tweet_ids", "edit_history_post_ids")
_NOTICES = {"delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "warning", "disconnect", "meta"}


def recognises(node: Row) -> bool:
    tweet = first(node.get("data")) or first(node.get("statuses")) or node
    if "text" not in tweet and "full_text" not in tweet:
        return False
    paged = tweet is not node and ("includes" in node or "result_count" in inner(node, "meta"))
    return paged or _is_v1(tweet) or _is_v2(tweet)


def _is_v1(tweet: Row) -> bool:
    marked = "id_str" in tweet or "in_reply_to_status_id" in tweet
    return (marked and isinstance(tweet.get("user"), dict)) or {"id_str", "in_reply_to_status_id_str"} <= tweet.keys()


def _is_v2(tweet: Row) -> bool:
    if "__twarc" in tweet or any(isinstance(tweet.get(key), list) for key in _V2_LISTS):
        return True
    return "conversation_id" in tweet and bool(inner(tweet, "public_metrics"))


def unpack(node: Row) -> Parts:
    if "id_str" in node or _is_v1(node):
        for message, tweet in zip(tweet_messages(node), (node, inner(node, "retweeted_status")), strict=False):
            yield tweet if tweet is not node and "id_str" in tweet else message  # as a node, it keeps its fields
    elif "id" in node:
        yield from _v2(node)
    elif "data" in node:
        yield from _page(node)
    elif "statuses" in node:
        yield from listed(node["statuses"])
    elif error := first(node.get("errors")):
        raise InputError(f"X answered with an error: {error.get('detail') or error.get('message')!r:.200}.")
    elif _NOTICES.isdisjoint(node):
        raise InputError("It is not a tweet.")


def tweet_messages(tweet: Row) -> Iterator[Message]:
    """A v1.1 tweet, and then the original if it is a retweet."""
    yield _v1(tweet)
    if original := inner(tweet, "retweeted_status"):
        yield _v1(original)


def _v1(tweet: Row) -> Message:
    original, user, time = inner(tweet, "retweeted_status"), inner(tweet, "user"), seconds(tweet.get("created_at"))
    text = inner(tweet, "extended_tweet").get("full_text") or tweet.get("full_text") or tweet.get("text")
    return Message(
        required_id(_v1_id(tweet)),
        optional_id(_v1_id(original) or _v1_id(tweet, "in_reply_to_status_id")),
        "" if original else unescaped(text),
        time,
        account(
            _v1_id(user),
            time,
            opened=user.get("created_at"),
            followers=user.get("followers_count"),
            following=user.get("friends_count"),
            verified=user.get("verified"),
        ),
    )


def _v1_id(node: Row, key: str = "id") -> Any:
    return node.get(f"{key}_str") or node.get(key)  # JavaScript rounds the number


def _either(node: Row, key: str) -> Any:
    """Newer answers say "post" for "tweet"."""
    return node.get(key) or node.get(key.replace("tweet", "post"))


def _page(page: Row) -> Parts:
    """Each tweet in the flat form. Of `includes`, only the tweets that belong to the same threads."""
    includes = inner(page, "includes")
    users = {str(inner(user).get("id")): user for user in listed(includes.get("users"))}
    included = {str(inner(tweet).get("id")): tweet for tweet in listed(_either(includes, "tweets"))}
    tweets = list(listed(page["data"]))
    for tweet in tweets:  # grows as parents are found
        if not isinstance(tweet, dict):
            yield tweet
            continue
        yield {"author": users.get(str(tweet.get("author_id"))), **tweet}
        needed = (str(_parent(tweet).get("id")), str(tweet.get("conversation_id")))
        tweets += [included.pop(name) for name in needed if name in included]


def _parent(tweet: Row) -> Row:
    references = {str(inner(item).get("type")): item for item in listed(_either(tweet, "referenced_tweets"))}
    return inner(references.get("retweeted") or references.get("reposted") or references.get("replied_to"))


def _v2(tweet: Row) -> Parts:
    name, parent, time = required_id(tweet["id"]), _parent(tweet), seconds(tweet.get("created_at"))
    shared = bool(parent) and parent["type"] != "replied_to"
    root = None if shared else optional_id(tweet.get("conversation_id"))  # a retweet's names only itself
    user = inner(tweet, "author")
    counts = inner(user, "public_metrics")
    yield Message(
        name,
        optional_id(parent.get("id")) or (None if root == name else root),
        "" if shared else unescaped(inner(_either(tweet, "note_tweet")).get("text") or tweet.get("text")),
        time,
        account(
            tweet.get("author_id") or user.get("id"),
            time,
            opened=user.get("created_at"),
            followers=counts.get("followers_count"),
            following=counts.get("following_count"),
            verified=user.get("verified"),
        ),
        root,
    )
    if "text" in parent:
        yield parent
