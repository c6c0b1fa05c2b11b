"""Wikipedia as a source: its search finds pages, and their passages are ranked here."""

from collections.abc import Iterable, Sequence
from itertools import groupby

import regex

from veracity.evidence.splitting import split
from veracity.evidence.word_index import rank
from veracity.records.passages import Passage
from veracity.remote.wikipedia import LONGEST_QUERY, WikipediaClient
from veracity.text.words import terms, words

_PAGES = 3  # read for the query as a whole
_NAMES = 3  # in a query that get a page of their own
_TOKEN = regex.compile(r"(?P<word>[\p{L}\p{M}\p{N}]+(?:(?<=\d)[.,]\d+)*)|[^\s-]")


class Wikipedia:
    def __init__(self, language: str = "en") -> None:
        self._client = WikipediaClient(language)

    @property
    def version(self) -> str:
        """It changes all the time, so each passage says when it was retrieved."""
        return self._client.site

    def search(self, queries: Sequence[str], limit: int) -> list[list[Passage]]:
        return [self._search(query, limit) if limit > 0 and terms(query) else [] for query in queries]

    def _search(self, query: str, limit: int) -> list[Passage]:
        pages = filter(None, map(self._client.page, self._titles(query)))
        return rank(query, [passage for page in pages for passage in split(page)], limit)

    def _titles(self, query: str) -> Iterable[str]:
        """MediaWiki wants every word on the page, and the page that refutes a claim lacks some of its words."""
        keywords = _keywords(query)
        titles = self._find(keywords, " ", _PAGES)
        if len(titles) < _PAGES:
            # A run of a script without spaces is a whole clause, so its pairs of characters stand in for words.
            pieces = [piece for word in keywords for piece in (words(word) if _is_run(word) else [word])]
            if len(pieces) > 1:
                titles = [*dict.fromkeys(titles + self._find(pieces, " OR ", _PAGES))][:_PAGES]
        for name in _names(query)[:_NAMES]:
            if all(terms(name) != terms(title) for title in titles):
                titles += self._find(_keywords(name), " ", 1)
        return dict.fromkeys(titles)

    def _find(self, keywords: list[str], joint: str, limit: int) -> list[str]:
        """Searches for as many of the keywords as fit. The whole query still ranks what is found."""
        fitting: list[str] = []
        for word in dict.fromkeys(keywords):
            if len(joint.join([*fitting, word])) <= LONGEST_QUERY:
                fitting.append(word)
        return self._client.titles(joint.join(fitting), limit) if fitting else []


def _keywords(text: str) -> list[str]:
    """In lower case and without punctuation, so that none is an operator such as NOT, -word or intitle:."""
    return [word.lower() for word in _TOKEN.findall(text) if terms(word)]


def _names(text: str) -> list[str]:
    """Runs of capitalised words, those of several words first."""
    runs = groupby(_TOKEN.findall(text), lambda word: word[:1].isupper() and bool(terms(word)))
    names = dict.fromkeys(" ".join(run) for is_name, run in runs if is_name)
    return sorted(names, key=lambda name: " " not in name)


def _is_run(word: str) -> bool:
    return not word.isascii() and len(words(word)) > 1
