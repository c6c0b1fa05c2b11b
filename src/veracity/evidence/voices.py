"""Evidence counts by independent origin, so that repeating a thing adds no weight to it."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import chain, pairwise

import regex

from veracity.records.passages import Passage
from veracity.text.words import terms, words

_COPIED_SHARE, _FEWEST_COPIED = 0.65, 6  # of the shorter passage's pairs of neighbouring words
_ECHOED_SHARE, _FEWEST_ECHOED = 0.5, 3  # of the shorter passage's terms, within one site
_HOLDERS = 4  # passages remembered for each feature, which keeps the time linear

_HOST = regex.compile(r"//(?:[^/@]*@)?([^/:?#]+)")
_TOKEN = regex.compile(r"[\p{L}\p{M}\p{N}]+|\S")
_PLAIN_MARKS = str.maketrans("‘’“”„«»‐‑–—−", '\'\'"""""-----', "\u00ad\u200b\ufeff")


def voices(passages: Sequence[Passage]) -> list[int]:
    """A number for each passage, from 0 in order of appearance, shared by those that are not independent.

    Passages of one voice may still disagree: a copy with one figure changed is a copy.
    """
    wordings = [tuple(words(passage.text)) for passage in passages]
    phrases: list[set[Hashable]] = [set(pairwise(wording)) for wording in wordings]
    topics: list[set[Hashable]] = [
        {(site, term) for term in terms(passage.text)} if (site := _site(passage)) else set() for passage in passages
    ]
    links = chain(
        enumerate(_firsts([_origin(passage) for passage in passages])),
        enumerate(_firsts([wording or None for wording in wordings])),
        _overlapping(phrases, _COPIED_SHARE, _FEWEST_COPIED),
        _overlapping(topics, _ECHOED_SHARE, _FEWEST_ECHOED),
    )
    leaders = list(range(len(passages)))

    def leader(at: int) -> int:
        while leaders[at] != at:
            leaders[at] = leaders[leaders[at]]
            at = leaders[at]
        return at

    for one, other in links:
        leaders[leader(one)] = leader(other)
    numbers: dict[int, int] = {}
    return [numbers.setdefault(leader(at), len(numbers)) for at in range(len(passages))]


def copies(passages: Sequence[Passage]) -> list[int]:
    """For each passage, the position of the first that reads the same, so that one judgement serves both.

    Any word or sign can turn a meaning, so only spacing, capitals and typography may differ.
    """
    return _firsts([_reading(passage) for passage in passages])


def _reading(passage: Passage) -> Hashable:
    text = unicodedata.normalize("NFC", passage.text).translate(_PLAIN_MARKS).rstrip().rstrip(".!。")
    # Capitals inside a word are kept: "US" is not "us", nor "MW" "mW".
    tokens = tuple(token.lower() if token.istitle() else token for token in _TOKEN.findall(text))
    # The title says who "he" is, or which town "the town".
    return tokens, frozenset(words(passage.title)).difference(words(text))


def _firsts(keys: Sequence[Hashable | None]) -> list[int]:
    seen: dict[Hashable, int] = {}
    return [at if key is None else seen.setdefault(key, at) for at, key in enumerate(keys)]


def _origin(passage: Passage) -> Hashable | None:
    if passage.document:
        return "document", passage.document
    if passage.url:
        return "url", passage.url.partition("#")[0]
    return ("title", passage.title, _site(passage)) if passage.title.strip() else None


def _site(passage: Passage) -> str:
    host = _HOST.search(passage.url or "")
    return (passage.site or (host[1] if host else "")).lower().removeprefix("www.")


def _overlapping(features: Sequence[set[Hashable]], share: float, fewest: int) -> Iterator[tuple[int, int]]:
    """Pairs of positions where the larger set holds that share of the smaller."""
    holders: defaultdict[Hashable, list[int]] = defaultdict(list)
    for at in sorted(range(len(features)), key=lambda at: -len(features[at])):
        own = features[at]
        lists = [holders[feature] for feature in own]
        # Counting the rare features apart finds the original among many pages made from one template.
        candidates = _most_frequent(lists) | _most_frequent([held for held in lists if len(held) < _HOLDERS])
        shared = {other: len(own & features[other]) for other in sorted(candidates)}
        matches = [other for other, count in shared.items() if count >= max(fewest, share * len(own))]
        if matches:
            best = max(matches, key=shared.__getitem__)
            # A line that two long articles both quote does not make them one voice.
            yield from ((at, other) for other in matches if other == best or 3 * shared[other] >= len(features[other]))
        for held in lists:
            if len(held) < _HOLDERS:
                held.append(at)


def _most_frequent(lists: Sequence[list[int]]) -> set[int]:
    counts = Counter(chain.from_iterable(lists))
    return set(sorted(counts, key=lambda at: (-counts[at], at))[: 2 * _HOLDERS])
