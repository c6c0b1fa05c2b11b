"""An article's sentences: each as a claim that stands alone, and whether it is worth checking."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise

from veracity.text.references import stand_alone
from veracity.text.sentences import sentence_spans
from veracity.text.words import STOP_WORDS, words
from veracity.verify.articles.records import Article, Sentence
from veracity.verify.articles.worthiness import Worth, weigh

_LINE = re.compile(r"[^\n\f]+")
_CODE = re.compile(r"^```.*?(?:^```|\Z)", re.M | re.S)
_MARKER = re.compile(r"^(?:(?:#{1,6}|[-*•>+]|\d{1,3}[.)])\s+)+|\[\^?\d{1,3}\]|\*\*|__|`|(?<=\s)> ")
_LINK = re.compile(r"(?<!!)\[([^\[\]]*)\]\([^()\s]*\)")
_EMPHASIS = re.compile(r"(?<![\w*])([*_])(?=\S)([^*_]+)\1(?![\w*])")
_SHORT_LINE = 0.7  # of the next line's length


def select(article: Article, everything: bool = False) -> list[Sentence]:
    """Every sentence, in order. With `everything`, only one with no words is passed over."""
    document = article.document
    spans = list(_spans(document.text, article.wrapped))
    places: list[tuple[str, str, int | None, int | None, int | None]] = [
        (str(number), part.text, part.start, part.start + len(part.text), part.page)
        for number, part in enumerate(document.parts(spans), 1)
    ]
    headline = " ".join(words(document.title))
    if headline not in " ".join(words(document.text[: 1000 + len(document.title)])):
        places.insert(0, ("title", document.title, None, None, None))
    plain = [_plain(written) for _, written, *_ in places]

    starts = [0, *accumulate(len(each) + 1 for each in plain)]
    claims = stand_alone(" ".join(plain), [(start, end - 1) for start, end in pairwise(starts)], document.title)
    in_code = bytearray(len(document.text))
    for block in _CODE.finditer(document.text):
        in_code[block.start() : block.end()] = b"\1" * len(block[0])

    sentences = []
    for place, claim, worth in zip(places, claims, weigh(claims), strict=True):
        if place[2] is not None and in_code[place[2]]:
            worth = Worth(0.0, "code")
        reason = None if everything and words(claim) else worth.passed_over
        sentences.append(Sentence(*place, claim, worth.score, reason))
    return sentences


def _plain(sentence: str) -> str:
    """On one line, without Markdown or footnote marks."""
    return " ".join(_EMPHASIS.sub(r"\2", _MARKER.sub("", _LINK.sub(r"\1", sentence))).split())


def _spans(text: str, wrapped: bool) -> Iterator[tuple[int, int]]:
    """A heading or a caption has no full stop, and must not run into the sentence below it."""
    lines = pairwise(_LINE.finditer(text))
    breaks = [line.end() for line, following in lines if not wrapped or _stands_apart(line[0], following[0])]
    for start, end in pairwise([0, *breaks, len(text)]):
        yield from ((start + first, start + last) for first, last in sentence_spans(text[start:end]))


def _stands_apart(line: str, following: str) -> bool:
    line, following = line.strip(), following.strip()
    if not line or not following or line.startswith(("#", "```", "![")):
        return True
    runs_on = following[0].islower() or line[-1] in ",-" or line.rsplit(maxsplit=1)[-1] in STOP_WORDS
    return not runs_on and len(line) < _SHORT_LINE * len(following)
