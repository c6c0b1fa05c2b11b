"""Fact-checks in JSON, as schema.org's ClaimReview or Google's Fact Check Tools give them, turned into fields."""

import html
from collections.abc import Iterator, Mapping
from typing import Any

from veracity.formats.ratings import rating_text
from veracity.records.rows import Row
from veracity.text.sentences import sentences

_HOLDERS = ("@graph", "dataFeedElement", "itemListElement", "item", "mainEntity", "hasPart", "review", "claims")
_DEEPEST = 20


def holds_reviews(value: Any) -> bool:
    return any(isinstance(entry, dict) for entry in review_entries(value))


def is_empty_reply(value: Any) -> bool:
    """What Google sends when it has found nothing."""
    return isinstance(value, dict) and value.keys() <= {"claims", "nextPageToken"} and not value.get("claims")


def review_entries(value: Any, listed: bool = False, depth: int = 0) -> Iterator[Row | str]:
    """The fields of each fact-check in a JSON value, by role, or what is wrong with it.

    Other things, such as a page's breadcrumbs, are passed over, unless they are `listed` where only fact-checks belong.
    """
    if depth > _DEEPEST:
        yield "It is nested too deeply to be read."
    elif isinstance(value, list):
        for each in value:
            yield from review_entries(each, listed, depth + 1)
    elif isinstance(value, Mapping) and _is_claim_review(value):
        yield _from_schema(value)
    elif isinstance(value, Mapping) and "claimReview" in value:
        reviews = _several(value["claimReview"]) or [None]
        yield from (_from_google(value, each) if isinstance(each, Mapping) else _not_one(value) for each in reviews)
    elif isinstance(value, Mapping) and (holders := [name for name in _HOLDERS if name in value]):
        for name in holders:
            yield from review_entries(value[name], listed or name in ("dataFeedElement", "claims"), depth + 1)
    elif listed:
        yield _not_one(value)


def _not_one(value: Any) -> str:
    return f"Expected a claim with its review, but found {value!r:.80}."


def _is_claim_review(value: Mapping[str, Any]) -> bool:
    typed = any(str(kind).endswith("ClaimReview") for kind in _several(value.get("@type", value.get("type"))))
    # A flat row with a column of that name is a table's.
    return typed or ("claimReviewed" in value and "reviewRating" in value)


def _from_schema(review: Mapping[str, Any]) -> Row:
    item = next((each for each in _several(review.get("itemReviewed")) if isinstance(each, Mapping)), {})
    body = _text(review.get("reviewBody"))
    ratings = dict.fromkeys(filter(None, map(_rating, _several(review.get("reviewRating")))))
    return {
        "claim": _text(review.get("claimReviewed")) or _text(item.get("text")),
        "rating": " / ".join(ratings) or "".join(sentences(body)[:1]),
        "publisher": _names(review.get("author")) or _names(review.get("publisher")),
        "claimant": _names(item.get("author")),
        "title": _text(review.get("headline")) or _text(review.get("name")),
        "url": _text(review.get("url"), unescape=False),
        "date": _text(review.get("datePublished")) or _text(review.get("dateModified")),
        "text": body if ratings else "",
    }


def _from_google(claim: Mapping[str, Any], review: Mapping[str, Any]) -> Row:
    return {
        "claim": _text(claim.get("text")),
        "rating": _text(review.get("textualRating")),
        "publisher": _names(review.get("publisher")),
        "claimant": _names(claim.get("claimant")),
        "title": _text(review.get("title")),
        "url": _text(review.get("url"), unescape=False),
        "date": _text(review.get("reviewDate")),
    }


def _rating(rating: Any) -> str:
    if not isinstance(rating, Mapping):
        return _text(rating)
    name = _text(rating.get("alternateName")) or _text(rating.get("name"))
    return rating_text(name, *(_text(rating.get(part)) for part in ("ratingValue", "worstRating", "bestRating")))


def _names(value: Any) -> str:
    """Where an organisation is named beside its writers, it alone is."""
    everyone = _several(value)
    bodies = [each for each in everyone if isinstance(each, Mapping) and "Organization" in str(each.get("@type"))]
    names = (each.get("name") or each.get("site") if isinstance(each, Mapping) else each for each in bodies or everyone)
    return ", ".join(filter(None, map(_text, names)))


def _several(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _text(value: Any, unescape: bool = True) -> str:
    """JSON-LD lets any value be a list, or an object with a language. Publishers leave HTML entities in them."""
    value = next(iter(_several(value)), None)
    if isinstance(value, Mapping):
        value = value.get("@value")
    text = str(value).strip() if isinstance(value, str | int | float) else ""
    return html.unescape(text) if unescape else text
