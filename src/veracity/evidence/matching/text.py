"""A post as the matcher reads it: without links, with hashtags and handles as words, and in claim-sized pieces."""

import html

import regex

from veracity.records.passages import Passage
from veracity.text.sentences import sentence_spans

_PIECE = 500  # characters

_LINK = regex.compile(r"(?:https?://|\bwww\.|pic\.twitter\.com/)[!-~]+", regex.IGNORECASE)
# The end of an embedded tweet. Its author's name stays, since many claims are about who said something.
_BYLINE = regex.compile(r"\(@\w{1,15}\)(?: \p{L}{3,9} \d{1,2}, \d{2,4}| \d{1,2}\.? \p{L}{3,9} \d{4})?")
_RETWEET = regex.compile(r"^\s*RT (?=@)")
_TAG = regex.compile(r"[#@](\w+)")
_JOINT = regex.compile(
    r"_+|(?<=\p{Ll})(?<!Mc)(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L})(?=\d)|(?<=\d)(?=\p{Lu})"
)


def cleaned(post: str) -> str:
    text = _BYLINE.sub(" ", _LINK.sub(" ", _RETWEET.sub("", html.unescape(post))))
    return " ".join(_TAG.sub(lambda tag: " " + _JOINT.sub(" ", tag[1]), text).split())


def pieces(passage: Passage) -> list[Passage]:
    """Runs of whole sentences, which together hold all of the passage."""
    if len(passage.text) <= _PIECE:
        return [passage]
    spans: list[tuple[int, int]] = []
    for start, end in sentence_spans(passage.text):
        if spans and end - spans[-1][0] <= _PIECE:
            start = spans.pop()[0]
        spans.append((start, end))
    return passage.parts(spans)
