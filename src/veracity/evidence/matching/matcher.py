"""Earlier fact-checks of a claim or post: a shortlist by words and meaning, read closely and scored."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib.metadata import version
from itertools import islice
from pathlib import Path

import numpy as np

from veracity.evidence.contents import wording
from veracity.evidence.indexing import Progress
from veracity.evidence.matching.scores import (
    ENGLISH_MODELS,
    MIN_BEST,
    MIN_SCORE,
    QUICK_WEIGHTS,
    cosines,
    fits,
    log_odds,
    quick_signals,
)
from veracity.evidence.matching.search import Where, open_collections
from veracity.evidence.matching.text import cleaned, pieces
from veracity.models.encoder import ENGLISH_ENCODER, MULTILINGUAL_ENCODER
from veracity.models.entailment import MULTILINGUAL, QUICK, entailment
from veracity.models.hardware import precision
from veracity.models.hub import downloaded_models, model_version
from veracity.models.windows import LONGEST_STATEMENT
from veracity.records.errors import InputError
from veracity.records.matches import LIKELY, Match, Matches, headline
from veracity.records.passages import Passage, Review
from veracity.records.posts import Post
from veracity.records.rows import Failure
from veracity.text.language import is_english
from veracity.text.words import terms, words

BATCH = 32  # texts
LONGEST_TEXT = 50_000  # characters

_SHORTLIST = 24
_READ = 8  # of a shortlist, not counting copies
_FOREIGN_SHORTLIST = 100  # the index may know English only, and then ranks poorly
_LISTED = 5  # matches, unless more are likely
_CONTRADICTS = 0.9

_is_english = lru_cache(maxsize=4096)(is_english)


@dataclass(slots=True)
class Candidate:
    text: str  # the piece of the post that found the passage
    passage: Passage
    rank: int  # in its search
    score: float = 0.0
    opposite: bool | None = None

    @property
    def english(self) -> bool:
        return _is_english(self.text) and _is_english(wording(self.passage))

    @property
    def pair(self) -> tuple[str, str]:
        return self.text, wording(self.passage)

    @property
    def review(self) -> Review:
        return self.passage.review or Review(self.passage.text, "")

    def match(self) -> Match:
        passage, review = self.passage, self.review
        return Match(
            id=passage.document,
            score=self.score,
            claim=review.claim,
            title=passage.title,
            rating=review.rating or None,
            publisher=review.publisher or passage.site,
            claimant=review.claimant,
            date=passage.date,
            url=passage.url,
            opposite=self.opposite,
        )


class Matcher:
    def __init__(
        self, evidence: Where, min_score: float | None, files: Iterable[Path] = (), progress: Progress | None = None
    ) -> None:
        """`files` are those of the texts and the results."""
        self._min_best, self._min_score = (MIN_BEST, MIN_SCORE) if min_score is None else (min_score, min_score)
        if not 0 <= self._min_score <= 1:
            raise InputError("--min-score is a probability from 0 to 1, such as 0.5.")
        self._sources = open_collections(evidence, files, progress)
        searched = " + ".join(source.version for source in self._sources)
        self._versions = {"veracity": version("veracity"), "precision": precision(), "evidence": searched}
        self.fingerprint = [self._versions, self._min_best, self._min_score]

    def downloaded_models(self) -> set[str]:
        return downloaded_models([*ENGLISH_MODELS, MULTILINGUAL_ENCODER, QUICK, MULTILINGUAL])

    def __call__(self, posts: Sequence[Post]) -> list[Matches | Failure]:
        texts = [cleaned(post.text) if len(post.text) <= LONGEST_TEXT else "" for post in posts]
        shortlists = [[each for found in own for each in worth_reading(found)] for own in self.searches(texts)]
        _score(shortlists)
        ranked = list(map(_best_of_each_document, shortlists))
        kept = list(map(self._kept, ranked))
        _mark_opposites([each for own in kept for each in own if _likely(each) or each.review.rating])
        return [
            self._result(post, *own) if terms(text) else _unmatchable(post)
            for post, text, *own in zip(posts, texts, ranked, kept, strict=True)
        ]

    def searches(self, texts: Sequence[str]) -> list[list[list[Candidate]]]:
        """For each cleaned text, what each collection gives for each of its pieces."""
        searches: list[list[list[Candidate]]] = [[] for _ in texts]
        queries = [(at, piece.text) for at, text in enumerate(texts) for piece in pieces(Passage(text))]
        for english, limit in ((True, _SHORTLIST), (False, _FOREIGN_SHORTLIST)):
            asked = [(at, query) for at, query in queries if _is_english(query) == english]
            for source in self._sources:
                for (at, query), found in zip(asked, source.search([query for _, query in asked], limit), strict=True):
                    searches[at].append([Candidate(query, passage, rank) for rank, passage in enumerate(found)])
        _narrow([each for own in searches for found in own for each in found])
        return searches

    def _kept(self, ranked: list[Candidate]) -> list[Candidate]:
        if not ranked or ranked[0].score < self._min_best:
            return []
        return [
            each for at, each in enumerate(ranked) if each.score >= self._min_score and (at < _LISTED or _likely(each))
        ]

    def _result(self, post: Post, ranked: list[Candidate], kept: list[Candidate]) -> Matches:
        matches = tuple(each.match() for each in kept)
        models = {name for each in ranked for name in (ENGLISH_MODELS if each.english else [MULTILINGUAL_ENCODER])}
        models |= {QUICK if each.english else MULTILINGUAL for each in kept if each.opposite is not None}
        return Matches(
            id=post.id,
            text=post.text,
            best_match=headline(matches),
            matches=matches,
            nearest_miss=ranked[0].match() if ranked and not matches else None,
            versions=self._versions | {"models": ", ".join(sorted(map(model_version, models)))},
        )


def _unmatchable(post: Post) -> Failure:
    if len(post.text) > LONGEST_TEXT:
        return Failure(post.id, f"The text is too long to match: the limit is {LONGEST_TEXT:,} characters.")
    return Failure(post.id, "The text has no words to match, apart from links and the commonest words.")


def _likely(candidate: Candidate) -> bool:
    return candidate.score >= LIKELY


def _narrow(candidates: list[Candidate]) -> None:
    """Of a long passage, keeps the sentences that are nearest to the text."""
    cut = [(each, own) for each in candidates if len(own := pieces(each.passage)) > 1]
    for english, model in ((True, ENGLISH_ENCODER), (False, MULTILINGUAL_ENCODER)):
        if chosen := [(each, own) for each, own in cut if each.english == english]:
            found = iter(cosines(model, [(each.text, piece.text) for each, own in chosen for piece in own]))
            for each, own in chosen:
                each.passage = own[int(np.argmax(list(islice(found, len(own)))))]


def readings(shortlist: list[Candidate]) -> list[Candidate]:
    """For each candidate, the one that is read in its place: copies that differ only in punctuation score the same."""
    firsts: dict[tuple[str, ...], Candidate] = {}
    return [firsts.setdefault((each.text, *words(wording(each.passage))), each) for each in shortlist]


def worth_reading(found: list[Candidate], weights: Sequence[float] = QUICK_WEIGHTS) -> list[Candidate]:
    """Close reading of English is slow, so quick signals choose among what one search has found."""
    read = readings(found)
    english = [each for each, reading in zip(found, read, strict=True) if each is reading and each.english]
    if len(english) <= _READ:
        return found
    quick = quick_signals([each.pair for each in english], [each.rank for each in english]) @ weights
    dropped = {english[at].rank for at in np.argsort(-quick, kind="stable")[_READ:]}
    return [each for each, reading in zip(found, read, strict=True) if reading.rank not in dropped]


def _score(shortlists: list[list[Candidate]]) -> None:
    read = [readings(shortlist) for shortlist in shortlists]
    english = {each.pair: each.english for own in read for each in own}
    fit = dict(zip(english, fits(list(english), list(english.values())), strict=True))
    for shortlist, own in zip(shortlists, read, strict=True):
        # A long text may make several claims, so only the passages for one piece are rivals.
        by_piece: dict[str, list[tuple[Candidate, float]]] = {}
        for each, reading in zip(shortlist, own, strict=True):
            by_piece.setdefault(each.text, []).append((each, fit[reading.pair]))
        for rivals in by_piece.values():
            for (each, _), odds in zip(rivals, log_odds(np.array([value for _, value in rivals])), strict=True):
                each.score = float(1 / (1 + np.exp(-odds)))


def _best_of_each_document(shortlist: list[Candidate]) -> list[Candidate]:
    best: dict[Passage, Candidate] = {}
    for each in sorted(shortlist, key=lambda each: -each.score):
        # Two collections may use one id, so a document is known by all that its passages share.
        best.setdefault(replace(each.passage, text="", start=0, page=None), each)
    return list(best.values())


def _mark_opposites(candidates: list[Candidate]) -> None:
    """The entailment model takes many a loose pair for a contradiction, so it must find one in both directions."""
    for english, model in ((True, QUICK), (False, MULTILINGUAL)):
        # A character is at most about one token.
        left = [each for each in candidates if each.english == english and len(each.review.claim) <= LONGEST_STATEMENT]
        for back in (False, True):
            if left:
                pairs = [(each.review.claim, each.text) if back else (each.text, each.review.claim) for each in left]
                for each, (_, against, _) in zip(left, entailment(model).read(pairs), strict=True):
                    each.opposite = bool(against >= _CONTRADICTS)
                left = [each for each in left if each.opposite and len(each.text) <= LONGEST_STATEMENT]
