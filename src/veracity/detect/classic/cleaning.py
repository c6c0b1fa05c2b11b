"""The tweet cleaning of the PROMID baselines."""

from collections.abc import Sequence

import regex

from veracity.records.posts import Post
from veracity.text.words import STOP_WORDS, UNSPACED

_LETTER = rf"[[\w]--[{UNSPACED}]]"  # where words have no spaces, a tag must not swallow the sentence after it
_NOISE = regex.compile(
    rf"""(?i:https?://|\bwww\.|\bpic\.twitter\.com/)[!-~]+
    | \#[\w]{{1,30}}\#(?!{_LETTER}) | (?<!{_LETTER})[@\#]{_LETTER}+
    | \b(?:RT|FAV)\b
    | [\p{{Extended_Pictographic}}\p{{Emoji_Modifier}}\p{{Regional_Indicator}}\u20e3]
    | (?<!\w)(?:[:;=]['-]?[()\[\]/\\|*DPpOo]+|[xX]D+|<3)(?!\w)
    | (?<!{_LETTER})\d++(?:[.,]\d+)*+(?!{_LETTER})
    | \b(?i:{"|".join(sorted(STOP_WORDS))})\b""",
    regex.V1 | regex.VERBOSE,
)


def clean(text: str) -> str:
    """Links, mentions, hashtags, RT, emoji, smileys, numbers and English stop words become as many spaces."""
    return _NOISE.sub(lambda found: " " * len(found[0]), text)


def texts_of(posts: Sequence[Post], cleaned: bool = False) -> list[str]:
    return [clean(post.text) if cleaned else post.text for post in posts]
