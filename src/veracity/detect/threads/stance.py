"""The stance of each reply toward the post that starts its thread, from the phrases in stance.toml."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple

from veracity.records.posts import Post
from veracity.text.tokens import tidy
from veracity.text.words import STOP_WORDS


class Stance(StrEnum):
    SUPPORT = "support"
    DENY = "deny"
    QUERY = "query"
    COMMENT = "comment"
    SHARE = "share"  # no text, or a bare copy of the post


class Judged(NamedTuple):
    stance: Stance
    strength: float  # from 0 to 1, to rank the replies of one stance


class _Cue(NamedTuple):
    kind: str  # a table of stance.toml
    strength: float


@dataclass(slots=True)
class _Phrases:
    """A tree of phrases by their tokens, so that the time to match does not grow with their number."""

    cue: _Cue | None = None
    next: dict[str, "_Phrases"] = field(default_factory=dict)


_COMMENT, _SHARE = Judged(Stance.COMMENT, 0.0), Judged(Stance.SHARE, 0.0)
_BREAKS = frozenset(".?¶")
_SHARING = _BREAKS | {"rt", "mt", "via", "cc"}
_QUOTE = 5  # so many words in a row from another message are a quotation
_TERSE = 6  # a longer reply with a figure of its own seldom counts the same thing as the post
_REACH = 3  # how many words before a cue a negation counts
_CLAUSE = 12  # and a supposition

_NOT_WORDS = re.compile(r"https?://\S+|www\.\S+|@[\w@]+(?:\.[a-z][\w@-]*)*|&[a-z]+;")
_QUOTING = re.compile(r'RT |[“">]|&gt;')
_PILE = re.compile(r"([^\w\s]{30})[^\w\s]+")  # a pile of accents takes quadratic time to normalise
_UNSAID = re.compile(r"['’‘`\u0300-\u036f\u064b-\u0655]")  # apostrophes, accents and Arabic vowel signs
_STOP = re.compile(r"[!;:%\n,“”\"()|。、،।—]| - ")
# A number, a word with the vowel signs of Indian scripts, or a break, Chinese character or emoji.
_TOKEN = re.compile(r"[a-z]+(?![^\W_])|\d+(?:\.\d+)*\b|(?:[^\W_\u3400-\u9fff]|[\u0900-\u0dff])+|[.?¶\u2600-\U0001faff]")
_THOUSANDS = re.compile(r",(?<=\d,)(?=\d{3}\b)")
_CHOICE = re.compile(r"\(([^()]*)\)")


def stances(post: Post) -> list[Judged]:
    """One for each of `post.replies`."""
    if not post.replies:
        return []
    source = _Message(post.text)
    parents = cache(lambda at: _Message(post.replies[at].text))
    judged: list[Judged] = []
    for reply in post.replies:
        tokens = _tokens(reply.text)
        own = source.unquoted(tokens)
        if reply.parent >= 0 and _QUOTING.search(reply.text):
            own = parents(reply.parent).unquoted(own)
        if _SHARING.issuperset(own):
            only_a_link = own is tokens and "http" in reply.text
            judged.append(_COMMENT if only_a_link else _SHARE)
        else:
            judged.append(_toward_post(source.answered(own), judged[reply.parent] if reply.parent >= 0 else _SHARE))
    return judged


def _toward_post(cue: _Cue | None, parent: Judged) -> Judged:
    """A reply speaks to its parent, which stands for the post only if it shares, supports or asks about it."""
    if cue is None:
        return _COMMENT
    stance = Stance.DENY if cue.kind == "fake" else Stance(cue.kind)
    if parent.stance is Stance.SHARE:
        return Judged(stance, cue.strength)
    if parent.stance is Stance.SUPPORT or (parent.stance is Stance.QUERY and stance is Stance.DENY):
        return Judged(stance, cue.strength / 2)
    return _COMMENT


class _Message:
    """A text that replies quote, echo and contradict."""

    def __init__(self, text: str) -> None:
        tokens = _tokens(text)
        words = [token for token in tokens if token not in _BREAKS]
        self._words = frozenset(words)
        self._run = max(1, min(_QUOTE, len(words)))
        self._runs = frozenset(_runs(words, self._run))
        self._figures = frozenset(word for word in words if word.isdecimal())
        self._counted = {noun for figure, noun in pairwise(tokens) if figure in self._figures} - STOP_WORDS - _BREAKS
        # Under a text that itself calls something false, a reply that does so may well agree.
        kinds = {cue.kind for cue in _cues(tokens)}
        accuses = kinds & {"fake", "deny"} or self._words & _modifiers("accusation")
        self._echoes = (kinds & {"deny"}) | {"fake"} if accuses else set()

    def unquoted(self, tokens: list[str]) -> list[str]:
        """The tokens, with a break for each one that is quoted from this text. The same list if none is."""
        if sum(map(self._words.__contains__, tokens)) < self._run:
            return tokens
        places = [at for at, token in enumerate(tokens) if token not in _BREAKS]
        own, end = tokens, 0
        for at, run in enumerate(_runs([tokens[place] for place in places], self._run)):
            if run in self._runs:
                own = tokens.copy() if own is tokens else own
                start, end = max(places[at], end), places[at + self._run - 1] + 1
                own[start:end] = "." * (end - start)
        return own

    def answered(self, tokens: list[str]) -> _Cue | None:
        """The cue that decides a reply to this text. Doubt comes before agreement, as in "agreed, but any source?"."""
        cues = [cue for cue in _cues(tokens) if cue.kind not in self._echoes]
        if self._figures and self._corrected(tokens):
            cues.append(_Cue("deny", 0.6))
        return max(cues, key=lambda cue: (cue.kind != "support", cue.strength), default=None)

    def _corrected(self, tokens: list[str]) -> bool:
        """Where this text says "40 homes": either "not 40" beside another figure, or little more than "12 homes"."""
        figures = set(filter(str.isdecimal, tokens))
        if figures <= self._figures or "?" in tokens:
            return False
        terse = figures.isdisjoint(self._figures) and sum(token not in _BREAKS for token in tokens) <= _TERSE
        return any(
            (first == "not" and second in self._figures) or (terse and first in figures and second in self._counted)
            for first, second in pairwise(tokens)
        )


def _runs(words: list[str], length: int) -> Iterator[tuple[str, ...]]:
    return zip(*(words[skip:] for skip in range(length)), strict=False)


def _tokens(text: str) -> list[str]:
    """Words and the marks of stance.toml, without links and mentions."""
    return ["¶", ".", *_split(_NOT_WORDS.sub(" ", text)), ".", "¶"]


def _split(text: str) -> list[str]:
    if not text.isascii():
        text = unicodedata.normalize("NFKD", tidy(_PILE.sub(r"\1", text)))
        text = text.replace("ı", "i").replace("؟", "?").replace("¿", ".")
    return _TOKEN.findall(_STOP.sub(".", _THOUSANDS.sub("", _UNSAID.sub("", text.casefold()))))


def _cues(tokens: list[str]) -> Iterator[_Cue]:
    """The longest phrase at each place, as its clause leaves it."""
    first = _phrases().next
    covered = 0
    for start, token in enumerate(tokens):
        if token not in first or start < covered:
            continue
        cue, node, at = None, first.get(token), start + 1
        while node:
            if node.cue:
                cue, end = node.cue, at
            node = node.next.get(tokens[at]) if at < len(tokens) else None
            at += 1
        if cue:
            # A break that ends one phrase may start the next.
            covered = end - (tokens[end - 1] in _BREAKS)
            if meant := _in_clause(cue, tokens, start, covered):
                yield meant


def _in_clause(cue: _Cue, tokens: list[str], start: int, end: int) -> _Cue | None:
    if cue.kind in ("query", "comment"):
        return cue if cue.kind == "query" else None
    before = [] if tokens[start] in _BREAKS else _to_break(tokens[max(0, start - _CLAUSE) : start][::-1])
    after = _to_break(tokens[end : end + _CLAUSE])
    if not _modifiers("supposition").isdisjoint(before):
        return None
    if _modifiers("negation").intersection(before[:_REACH]) or _modifiers("negation_after").intersection(after[:2]):
        return None
    if tokens[end + len(after)] == "?":
        return _Cue("query", cue.strength / 2) if cue.kind == "fake" else None
    return cue


def _to_break(tokens: list[str]) -> list[str]:
    return tokens[: next((at for at, token in enumerate(tokens) if token in _BREAKS), None)]


@cache
def _tables() -> dict[str, dict[str, str]]:
    return tomllib.loads(files(__package__).joinpath("stance.toml").read_text("utf-8"))


@cache
def _modifiers(name: str) -> frozenset[str]:
    return frozenset(_split(_tables()["modifiers"][name]))


@cache
def _phrases() -> _Phrases:
    root = _Phrases()
    for kind in ("deny", "fake", "query", "support", "comment"):
        for strength, lines in _tables()[kind].items():
            for phrase in {phrase for line in lines.splitlines() for phrase in _spelled_out(line)}:
                node = root
                for token in _split(phrase):
                    node = node.next.setdefault(token, _Phrases())
                node.cue = node.cue or _Cue(kind, float(strength))
    return root


def _spelled_out(line: str) -> list[str]:
    if not (choice := _CHOICE.search(line)):
        return [line]
    head, tail = line[: choice.start()], line[choice.end() :]
    return [phrase for option in choice[1].split("|") for phrase in _spelled_out(head + option + tail)]
