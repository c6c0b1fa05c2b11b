"""The tokens of many texts at once, as arrays. No Python runs for each token, so this suits millions of posts."""

import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np
import regex
from numpy.typing import NDArray

from veracity.text.words import UNSPACED

Hashes = NDArray[np.uint64]
Places = NDArray[np.int64]

SPACE, LETTER, SIGN, SYLLABLE = 1, 2, 3, 4  # a sign, or a character of a script without spaces, is a token by itself

_KINDS = {SPACE: regex.compile(r"[\s\p{Cc}]"), SYLLABLE: regex.compile(f"[{UNSPACED}]")}
_KINDS[LETTER] = regex.compile(r"[\p{L}\p{M}\p{N}]")
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Cs}\p{Variation_Selector}]")
# For each code point met so far: its kind in the top byte, and its lower case below.
_characters = np.zeros(0x110000, np.uint32)


def tidy(text: str) -> str:
    """One spelling for text that looks the same, so that invisible and ornamental characters hide no word."""
    return text.strip() if text.isascii() else unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).strip()


def mix(hashes: Hashes) -> Hashes:
    """Spreads every bit over the whole hash, in place. Saved models depend on these constants."""
    hashes *= np.uint64(0x9E3779B97F4A7C15)
    hashes ^= hashes >> np.uint64(32)
    hashes *= np.uint64(0xD6E8FEB86659FD93)
    return hashes


def batches(texts: Sequence[str], characters: int = 60_000) -> Iterator[slice]:
    """Runs of texts with about that many characters. The usual number keeps their arrays in the processor's cache."""
    ends = np.cumsum([len(text) + 1 for text in texts])
    start = 0
    while start < len(texts):
        stop = int(np.searchsorted(ends, ends[start] + characters))
        yield slice(start, stop)
        start = stop


class Tokens:
    """Words, signs, and the single characters of scripts without spaces. Offsets are into `joined`."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.joined = " ".join(["", *texts, ""])
        # Text n lies between the spaces at edges[n] and edges[n + 1].
        self.edges: Places = np.cumsum([0, *(len(text) + 1 for text in texts)])
        self.codes = np.frombuffer(self.joined.encode("utf-32-le", "surrogatepass"), np.uint32)
        described = _describe(self.codes)
        self.folded = described & 0xFFFFFF  # lower case, with all white space as " "
        kinds = (described >> 24).astype(np.uint8)
        inner = (kinds[1:] == LETTER) & (kinds[:-1] == LETTER)
        self.starts: Places = np.flatnonzero((kinds[1:] != SPACE) & ~inner) + 1
        self.ends: Places = np.flatnonzero((kinds[:-1] != SPACE) & ~inner) + 1
        self.kinds = kinds[self.starts]
        self.firsts: Places = np.searchsorted(self.starts, self.edges)  # text n has tokens firsts[n] to firsts[n + 1]
        self.owners: Places = np.repeat(np.arange(len(texts)), np.diff(self.firsts))
        self.hashes = self._hash(np.flatnonzero(kinds != SPACE))

    def __len__(self) -> int:
        return len(self.starts)

    def at(self, owners: Places, offsets: Places) -> Places:
        """The token at each offset of a text, or else the nearest after it in that text, which must have one."""
        found = np.searchsorted(self.ends, self.edges[owners] + 1 + offsets, "right")
        return np.minimum(found, self.firsts[owners + 1] - 1)

    def _hash(self, solid: Places) -> Hashes:
        """The same for a token in any letter case, in any process."""
        lengths = self.ends - self.starts
        bounds = np.cumsum(lengths) - lengths
        within = np.arange(len(solid)) - np.repeat(bounds, lengths)
        return mix(np.add.reduceat(mix((within << 24 | self.folded[solid]).view(np.uint64)), bounds))


def _describe(codes: NDArray[np.uint32]) -> NDArray[np.uint32]:
    described = _characters.take(codes)
    if described.all():
        return described
    for code in np.unique(codes[described == 0]).tolist():
        character = chr(code)
        kind = next((kind for kind, pattern in _KINDS.items() if pattern.match(character)), SIGN)
        # By way of upper case, so that Turkish ı and i, and Greek ς and σ, meet.
        lower = " " if kind == SPACE else character.upper()[0].lower()[0]
        _characters[code] = kind << 24 | ord(lower)
    return _characters.take(codes)
