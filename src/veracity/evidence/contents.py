"""What one generation of an index holds."""

from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from veracity.evidence.word_index import WordIndex
from veracity.records.passages import Passage
from veracity.records.rows import Failure

CATALOGUE, ROWS, WORDS, VECTORS = "catalogue.json", "rows.npy", "words", "vectors.npy"
# The columns of the rows, one row for each passage: the keys of its file, of its document's id, of its whole
# document, and of its own wording.
FILE, NAME, DOCUMENT, WORDING = range(4)

Keys = NDArray[np.int64]


@dataclass(frozen=True)
class Catalogue:
    version: str
    encoder: str | None
    encoder_version: str | None
    files: dict[int, list[Failure]]  # by a key that changes when the file does


CATALOGUE_JSON = TypeAdapter(Catalogue)


@dataclass(frozen=True)
class Contents:
    folder: Path
    catalogue: Catalogue
    rows: Keys
    words: WordIndex
    vectors: NDArray[np.float32] | None  # one for each distinct wording, in the order of their keys

    @classmethod
    def read(cls, folder: Path) -> Self:
        catalogue = CATALOGUE_JSON.validate_json((folder / CATALOGUE).read_bytes())
        vectors = np.load(folder / VECTORS, mmap_mode="r") if catalogue.encoder else None
        return cls(folder, catalogue, np.load(folder / ROWS, mmap_mode="r"), WordIndex.open(folder / WORDS), vectors)


def key(content: bytes) -> int:
    return int.from_bytes(blake2b(content, digest_size=8).digest()) >> 1


def wording(passage: Passage) -> str:
    """What the models read of a passage."""
    return f"{passage.title}. {passage.text}" if passage.title else passage.text
