"""Searching an index: BM25, fused with embeddings where it has them."""

from collections.abc import Sequence
from copy import copy
from functools import cache, cached_property
from itertools import islice
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from tantivy import Query

from veracity.evidence import store
from veracity.evidence.contents import WORDING, Contents, Keys
from veracity.evidence.copies import set_copies_apart
from veracity.records.passages import Passage
from veracity.text.words import terms

_DEPTHS = (50, 500, 5_000, 50_000)  # a search goes deeper only while it finds nothing but copies
_MEANING_WEIGHT = 1.0  # of the cosine, against a BM25 score as a share of the best
_QUERY_BATCH = 32  # queries that share one pass over the vectors


class Index:
    """An index as it was when opened. Indexing again does not disturb it."""

    def __init__(self, folder: Path) -> None:
        self._contents = store.load(folder, Contents.read)
        self._keeps_copies = False

    def with_copies(self) -> Self:
        """A search for evidence passes over copies. In this view, each document that holds the claim is a result."""
        view = copy(self)
        view._keeps_copies = True
        return view

    @property
    def version(self) -> str:
        return f"index@{self._contents.catalogue.version}"

    def search(self, queries: Sequence[str], limit: int) -> list[list[Passage]]:
        asked = [query for query in dict.fromkeys(queries) if limit > 0 and terms(query)]
        search = self._search_with_copies if self._keeps_copies else self._search
        found = {}
        for at in range(0, len(asked), _QUERY_BATCH):
            batch = asked[at : at + _QUERY_BATCH]
            for query, cosines in zip(batch, self._cosines(batch), strict=True):
                found[query] = search(query, cosines, limit)
        return [list(found.get(query, ())) for query in queries]

    @cached_property
    def _wordings(self) -> Keys:
        return np.unique(self._contents.rows[:, WORDING])

    def _cosines(self, queries: list[str]) -> Sequence[NDArray[np.float32] | None]:
        name, vectors = self._contents.catalogue.encoder, self._contents.vectors
        if name is None or vectors is None:
            return [None] * len(queries)
        from veracity.models.encoder import encoder

        valid = [query.encode(errors="replace").decode() for query in queries]  # the tokenizer refuses half an emoji
        return list(encoder(name).encode(valid) @ vectors.T)

    def _search(self, query: str, cosines: NDArray[np.float32] | None, limit: int) -> list[Passage]:
        words = self._contents.words
        by_words = words.query(query)
        passages = cache(lambda wording: words.passages(wording, limit))
        for depth in _DEPTHS:
            ranked, _, more = self._ranked(by_words, cosines, depth + limit)
            distinct, copies = set_copies_apart(query, (each for key in ranked for each in passages(key)), limit)
            if len(distinct) == limit or not more:
                break
        return (distinct + copies)[:limit]

    def _search_with_copies(self, query: str, cosines: NDArray[np.float32] | None, limit: int) -> list[Passage]:
        words = self._contents.words
        fused, nearest, _ = self._ranked(words.query(query), cosines, _DEPTHS[0] + limit)
        # Places are kept for meaning alone, since a translation shares no words.
        ranked = dict.fromkeys([*fused[: limit // 2], *nearest[: limit // 4], *fused])
        return list(islice((each for wording in ranked for each in words.passages(wording, limit)), limit))

    def _ranked(
        self, by_words: Query, cosines: NDArray[np.float32] | None, depth: int
    ) -> tuple[list[int], list[int], bool]:
        """Wordings by their fused score; by meaning alone; and whether a deeper search may find more."""
        words = self._contents.words
        scores, more = words.best(by_words, depth)
        nearest: list[int] = []
        if cosines is not None:
            places = np.argpartition(-cosines, min(depth, len(cosines)) - 1)[:depth]
            nearest = self._wordings[places[np.argsort(-cosines[places], kind="stable")]].tolist()
            scores = dict.fromkeys(nearest, 0.0) | words.scores(by_words, nearest, 4 * depth) | scores
            scores = self._fused(scores, cosines)
            more = more or depth < len(cosines)
        return sorted(scores, key=lambda wording: (-scores[wording], wording)), nearest, more

    def _fused(self, scores: dict[int, float], cosines: NDArray[np.float32]) -> dict[int, float]:
        by_words = np.array(list(scores.values()))
        by_meaning = cosines[np.searchsorted(self._wordings, list(scores))]
        return dict(
            zip(scores, (by_words / (by_words.max() or 1) + _MEANING_WEIGHT * by_meaning).tolist(), strict=True)
        )
