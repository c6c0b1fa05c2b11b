"""BM25 over passages, on tantivy. Passages are known by the keys of their document and of their wording."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Self

import tantivy
from pydantic import TypeAdapter
from tantivy import Filter, Occur, Query

from veracity.evidence.copies import set_copies_apart
from veracity.records.passages import Passage
from veracity.text.words import STOP_WORDS, words

_PASSAGE = TypeAdapter(Passage)

_TITLE_WEIGHT = 0.25  # beyond what its words earn as part of the text
_NAME_WEIGHT = 1.5  # of a title that the query spells out in full
_LONGEST_NAME = 12  # words
_QUALIFIER = re.compile(r"(?<=\S) \([^()]*\)\s*$")  # as in "Mercury (planet)"

# The steps of `terms`, which tantivy takes several times faster, and on another thread.
_ANALYZER = (
    tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    .filter(Filter.lowercase())
    .filter(Filter.custom_stopword(sorted(STOP_WORDS)))
    .filter(Filter.stemmer("english"))
    .build()
)
_SCHEMA = (
    tantivy.SchemaBuilder()
    .add_text_field("text", tokenizer_name="terms", index_option="freq")
    .add_text_field("title", tokenizer_name="terms", index_option="freq")
    .add_text_field("name", tokenizer_name="raw", index_option="freq")
    .add_integer_field("document", indexed=True)
    .add_integer_field("wording", indexed=True, fast=True)
    .add_bytes_field("passage", stored=True)
    .build()
)


def passage_json(passage: Passage) -> bytes:
    """A document's key is made from this, so a field that older indexes lack is left out unless it is set."""
    return _PASSAGE.dump_json(passage, exclude=None if passage.review else {"review"})


class WordWriter:
    def __init__(self, writer: tantivy.IndexWriter) -> None:
        self._writer = writer

    def add(self, passage: Passage, document: int, wording: int) -> None:
        entry = tantivy.Document()
        entry.add_text("text", _spaced(f"{passage.title} {passage.text}"))
        entry.add_text("title", _spaced(passage.title))
        entry.add_text("name", " ".join(words(_QUALIFIER.sub("", passage.title))))
        entry.add_integer("document", document)
        entry.add_integer("wording", wording)
        entry.add_bytes("passage", passage_json(passage))
        with _disk_errors():
            self._writer.add_document(entry)

    def remove(self, documents: Sequence[int]) -> None:
        self._writer.delete_documents_by_query(Query.term_set_query(_SCHEMA, "document", documents))


@contextmanager
def writing(folder: Path) -> Iterator[WordWriter]:
    """Changes the word index in the folder, or starts one there."""
    folder.mkdir(exist_ok=True)
    with _disk_errors():
        index = tantivy.Index(_SCHEMA, str(folder))
    with _writing(index) as writer:
        yield writer


@contextmanager
def _writing(index: tantivy.Index) -> Iterator[WordWriter]:
    with _disk_errors():
        index.config_reader("manual")
        index.register_tokenizer("terms", _ANALYZER)
        writer = index.writer(heap_size=256_000_000, num_threads=1)
    try:
        yield WordWriter(writer)
        with _disk_errors():
            writer.commit()
    finally:
        with _disk_errors():
            writer.wait_merging_threads()


class WordIndex:
    def __init__(self, searcher: tantivy.Searcher) -> None:
        self._searcher = searcher

    @classmethod
    def open(cls, folder: Path) -> Self:
        index = tantivy.Index.open(str(folder))
        index.config_reader("manual")
        return cls(index.searcher())

    def query(self, text: str) -> Query:
        """Any of the text's terms. It is built from them, never parsed, so nothing in the text is syntax."""
        terms = dict.fromkeys(_ANALYZER.analyze(_spaced(text)))
        parts = [("text", term, 1.0) for term in terms] + [("title", term, _TITLE_WEIGHT) for term in terms]
        parts += [("name", name, _NAME_WEIGHT * self._specificity(name)) for name in self._names(text)]
        return Query.boolean_query(
            [
                (Occur.Should, Query.boost_query(Query.term_query(_SCHEMA, field, term, "freq"), weight))
                for field, term, weight in parts
            ]
        )

    def best(self, query: Query, depth: int) -> tuple[dict[int, float], bool]:
        """The score of each wording among the best `depth` passages, and whether more passages may match."""
        hits = self._searcher.search(query, depth, count=False).hits
        wordings = self._searcher.fast_field_values("wording", [address for _, address in hits])
        scores = {int(wording or 0): score for wording, (score, _) in zip(wordings, hits, strict=True)}
        return scores, len(hits) == depth

    def scores(self, query: Query, wordings: Sequence[int], depth: int) -> dict[int, float]:
        among = Query.const_score_query(Query.term_set_query(_SCHEMA, "wording", wordings), 0)
        return self.best(Query.boolean_query([(Occur.Must, among), (Occur.Must, query)]), depth)[0]

    def passages(self, wording: int, limit: int = 1) -> list[Passage]:
        """Passages with this title and text."""
        hits = self._searcher.search(Query.term_query(_SCHEMA, "wording", wording, "basic"), limit, count=False).hits
        return [_PASSAGE.validate_json(self._searcher.doc(address)["passage"][0]) for _, address in hits]

    def _names(self, text: str) -> Iterable[str]:
        """The titles that the text spells out in full, other than within a longer one."""
        found = words(text)
        names: dict[str, None] = {}
        covered = 0
        for start in range(len(found)):
            for end in range(min(len(found), start + _LONGEST_NAME), max(start, covered), -1):
                if self._searcher.doc_freq("name", name := " ".join(found[start:end])):
                    names[name], covered = None, end
                    break
        return names

    def _specificity(self, name: str) -> float:
        """From 0, for a title that is everyday words, to 1, for one that few passages could hold by chance."""
        total = self._searcher.num_docs + 1
        rarity = sum(
            math.log(total / max(1, self._searcher.doc_freq("text", term))) for term in _ANALYZER.analyze(name)
        )
        return min(1.0, max(0.0, rarity / math.log(total)))


def rank(query: str, passages: Sequence[Passage], limit: int) -> list[Passage]:
    """The best of a few passages that are in no index. One that shares no term with the query is left out."""
    if not passages:
        return []
    index = tantivy.Index(_SCHEMA)
    with _writing(index) as writer:
        for position, passage in enumerate(passages):
            writer.add(passage, position, position)
    index.reload()
    word_index = WordIndex(index.searcher())
    scores, _ = word_index.best(word_index.query(query), len(passages))
    distinct, copies = set_copies_apart(query, (passages[position] for position in scores), limit)
    return (distinct + copies)[:limit]


def _spaced(text: str) -> str:
    """Tantivy's tokenizer is right for ASCII only: it keeps accents, and finds no words in Chinese."""
    return text if text.isascii() else " ".join(words(text))


@contextmanager
def _disk_errors() -> Iterator[None]:
    try:
        yield
    except ValueError as error:  # how tantivy reports a full disk
        raise OSError(f"check that the disk has room ({error})") from error
