"""The fact-checks in a JSON file or a page, and the articles that come with them."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from veracity.formats.json_rows import json_values
from veracity.formats.passages import passage_from, review_of
from veracity.formats.reviews import holds_reviews, is_empty_reply, review_entries
from veracity.records.errors import InputError
from veracity.records.passages import Passage
from veracity.records.rows import Failure, Row
from veracity.text.sentences import sentence_spans
from veracity.text.words import words


def is_review_file(path: Path) -> bool:
    """Whether a JSON file has a fact-check anywhere, or is nothing but replies that found none."""
    empty = set()
    with suppress(InputError):  # reading it will report the cause
        for value in json_values(path):
            if holds_reviews(value):
                return True
            empty.add(is_empty_reply(value))
    return empty == {True}


def json_reviews(path: Path, name: str) -> Iterator[Passage | Failure]:
    """A row that is no fact-check is read as an ordinary document."""
    places = (f"{name}:{number}" for number in count(1))
    for value in json_values(path):
        if isinstance(value, Failure):
            yield Failure(next(places), value.failure)
        elif holds_reviews(value):
            for entry in review_entries(value):
                yield from _reported(entry, next(places))
        elif not is_empty_reply(value):
            place = next(places)
            try:
                if not isinstance(value, dict):
                    raise InputError(f"Found {value!r:.40}.")
                document = passage_from(value)
                yield replace(document, document=document.document or place)
            except InputError as error:
                yield Failure(place, f"It is neither a fact-check nor a document. {error}")


def page_reviews(page: Passage, scripts: Iterable[str]) -> Iterator[Passage | Failure]:
    """Those in a page's JSON-LD. The page gives what they leave out."""
    defaults = {"title": page.title, "url": page.url, "date": page.date}
    places = (f"{page.document}#review-{number}" for number in count(1))
    for script in scripts:
        try:
            entries = list(review_entries(json.loads(script, strict=False)))
        except (ValueError, RecursionError) as error:
            entries = [f"Its ClaimReview is not valid JSON: {error}."]
        for entry in entries:
            if isinstance(entry, dict):
                entry = defaults | {role: value for role, value in entry.items() if value and role != "text"}
            yield from _reported(entry, next(places))


def review_with_article(fields: Row, name: str, day_first: bool | None = None) -> list[Passage]:
    review = review_of(fields, name, day_first)
    text = fields["text"] if isinstance(fields.get("text"), str) else ""
    article = replace(review, text=text, document=f"{review.document}#article", review=None)
    return [review, *around_claims(article, [review.text])]


def around_claims(article: Passage, claims: Sequence[str]) -> list[Passage]:
    """An article without the title or sentences that only repeat a claim under review: they would seem to assert it."""
    repeats = [words(claim) for claim in claims]
    if words(article.title) in repeats:
        article = replace(article, title="")
    cuts = [0]
    for start, end in sentence_spans(article.text) if claims else ():
        if words(article.text[start:end]) in repeats:
            cuts += [start, end]
    cuts.append(len(article.text))
    return [part for part in article.parts(zip(cuts[::2], cuts[1::2], strict=True)) if part.text.strip()]


def _reported(entry: Row | str, place: str) -> Sequence[Passage | Failure]:
    try:
        return [Failure(place, entry)] if isinstance(entry, str) else review_with_article(entry, place)
    except InputError as error:
        return [Failure(place, str(error))]
