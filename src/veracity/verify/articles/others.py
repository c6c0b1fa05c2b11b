"""The evidence, less the article that is being checked."""

from collections.abc import Sequence

from veracity.evidence.splitting import split
from veracity.records.passages import Passage, Source
from veracity.text.words import words


class OtherThan:
    """Knows the article by its text or address rather than its path, which an index may have under another name."""

    def __init__(self, article: Passage, source: Source) -> None:
        self._article, self._source = article, source
        self._own = {(passage.start, passage.text) for passage in split(article)}
        self._wording = " ".join(words(article.text))

    @property
    def version(self) -> str:
        return self._source.version

    def search(self, queries: Sequence[str], limit: int) -> list[list[Passage]]:
        found: dict[str, list[Passage]] = {}
        waiting, depth = list(dict.fromkeys(queries)), limit
        while waiting:
            deeper = []
            for query, passages in zip(waiting, self._source.search(waiting, depth), strict=True):
                found[query] = [passage for passage in passages if not self._is_own(passage)][:limit]
                if len(found[query]) < limit and len(passages) == depth:
                    deeper.append(query)
            waiting, depth = deeper, 4 * depth
        return [list(found[query]) for query in queries]

    def _is_own(self, passage: Passage) -> bool:
        article = self._article
        if (passage.start, passage.text) in self._own or (article.url and passage.url == article.url):
            return True
        # The same article saved in another format.
        return bool(article.title) and passage.title == article.title and " ".join(words(passage.text)) in self._wording
