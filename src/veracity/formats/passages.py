"""A passage from named fields: a table's row, a document's metadata, or evidence given inline."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from veracity.formats.cells import cell_id, cell_text
from veracity.formats.columns import Roles, find_columns
from veracity.formats.dates import read_date
from veracity.formats.reviews import holds_reviews, review_entries
from veracity.records.errors import InputError
from veracity.records.passages import Passage, Review
from veracity.records.rows import Row

DOCUMENT_ROLES: Roles = {
    "text": (
        *("text", "content", "contents", "body", "full text", "article text", "article", "passage", "abstract"),
        *("quote", "snippet", "sentence", "paragraph", "evidence"),
    ),
    "id": ("id", "document id", "doc id", "article id", "passage id", "document"),
    "title": ("title", "headline", "heading"),
    "url": ("url", "link", "source url", "canonical url", "permalink"),
    "site": ("site", "domain", "website", "publisher", "outlet"),
    "date": ("date", "published", "published at", "date published", "publication date", "publish date", "pub date"),
}
REVIEW_ROLES: Roles = {
    "claim": ("claim", "claim reviewed", "reviewed claim", "claim text", "statement"),
    "rating": ("rating", "verdict", "textual rating", "review rating", "ruling", "truth rating", "claim rating"),
    "publisher": ("publisher", "publisher name", "fact checker", "checked by", "reviewer", "organization", "outlet"),
    "claimant": ("claimant", "speaker", "claimed by"),
    **DOCUMENT_ROLES,
    "url": ("review url", "fact check url", *DOCUMENT_ROLES["url"]),
    "date": ("review date", "fact check date", *DOCUMENT_ROLES["date"]),
}

_HOST = re.compile(
    r"(?:(?:[a-z][a-z0-9+.-]*:)?//(?:[^/?#]*@)?|(?=[\w-]+(?:\.[\w-]+)+/|www\.))(?:www\.)?([\w.-]+)", re.I
)


def passages_from(value: Any) -> list[Passage]:
    """A piece of evidence given inline. One that holds fact-checks gives a passage for each."""
    if not (isinstance(value, Mapping) and holds_reviews(value)):
        return [passage_from(value)]
    found = []
    for entry in review_entries(value):
        if isinstance(entry, str):
            raise InputError(entry)
        found.append(review_of(entry))
    return found


def passage_from(value: str | Mapping[str, Any] | Passage) -> Passage:
    """Its text alone, or fields named like the columns of a table of documents or fact-checks."""
    if isinstance(value, Passage):
        return value
    if isinstance(value, str):
        return Passage(cell_text(value))
    if not isinstance(value, Mapping):
        raise InputError(f"Evidence must be text, or an object with a 'text' field, but found {value!r:.60}.")
    # A quote from an earlier result has its review inside it.
    inner = value.get("review")
    fields = role_fields({**value, **inner} if isinstance(inner, Mapping) else value, REVIEW_ROLES)
    if fields.get("claim") and "rating" in fields:
        return review_of(fields)
    fields = role_fields(value, DOCUMENT_ROLES)
    if "text" not in fields:
        raise InputError(f"A piece of evidence has no 'text' field. Its fields are: {list(value)!r:.200}.")
    return passage_of(fields)


def role_fields(value: Mapping[Any, Any], roles: Roles) -> Row:
    columns = find_columns([name for name in value if isinstance(name, str)], roles)
    return {role: value[name] for role, name in columns.items()}


def passage_of(fields: Row, name: str | None = None, day_first: bool | None = None) -> Passage:
    """`fields` go by role, and `name` serves where they hold no id."""
    url = cell_text(fields.get("url")).strip()
    site = cell_text(fields.get("site")).strip()
    host = _HOST.match(site or url)
    return Passage(
        text=cell_text(fields.get("text")),
        title=cell_text(fields.get("title")).strip(),
        document=cell_id(fields.get("id")) or name,
        url=url or None,
        site=host[1].lower() if host else site or None,
        date=read_date(fields.get("date"), day_first),
    )


def review_of(fields: Row, name: str | None = None, day_first: bool | None = None) -> Passage:
    """A fact-check, as the passage whose text is the claim that it rates."""
    claim, rating, publisher, claimant = (
        cell_text(fields.get(role)).strip() for role in ("claim", "rating", "publisher", "claimant")
    )
    if not claim:
        raise InputError("The fact-check has no claim.")
    if not rating:
        raise InputError(f"The fact-check of {claim[:60]!r} has no rating.")
    passage = passage_of({**fields, "text": claim}, name, day_first)
    return replace(passage, review=Review(claim, rating, publisher or passage.site, claimant or None))
