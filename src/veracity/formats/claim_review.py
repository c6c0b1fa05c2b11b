"""Verdicts as schema.org's ClaimReview, in JSON-LD."""

import datetime
import json
import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from veracity.formats.output import Rendering, check_path, write_rows
from veracity.records.claims import Check, Verdict
from veracity.records.errors import InputError
from veracity.records.rows import Failure, Row

ENDING = ".jsonld"

_log = logging.getLogger(__name__)
_WEB_LINK = re.compile(r"https?://[^\s/?#]+\S*", re.IGNORECASE)
_RATINGS: dict[str, Row] = {
    Verdict.SUPPORTED: {"alternateName": "True", "ratingValue": 5},
    Verdict.CONFLICTING: {"alternateName": "Disputed", "ratingValue": 3},
    Verdict.REFUTED: {"alternateName": "False", "ratingValue": 1},
    Verdict.NOT_ENOUGH_EVIDENCE: {"alternateName": "Unproven"},  # which has no place between false and true
}
_SCRIPT_SAFE = {ord(mark): f"\\u{ord(mark):04x}" for mark in "<>&"}


def save_claim_reviews(results: Iterable[Check | Failure], path: str | Path, *, publisher: str, url: str) -> None:
    """Writes a ClaimReview for each verdict. `url` is where it will be published; `{id}` in it is the claim's id."""
    check_path(Path(path), (), [ENDING])
    write_rows(Path(path), results, claim_review_rendering(Path(path), publisher, url))


def claim_review_rendering(out: Path | None, publisher: str | None, url: str | None) -> Rendering | None:
    """What writes `out`, if it is a file of ClaimReviews."""
    if not out or out.suffix.lower() != ENDING:
        if publisher or url:
            raise InputError(f"--publisher and --review-url are for ClaimReview output: add --out verdicts{ENDING}.")
        return None
    if not (publisher and publisher.strip() and url):
        raise InputError(
            'A ClaimReview says who publishes it, and where. Add --publisher "NAME" and --review-url URL, '
            "in which {id} may stand for each claim's id."
        )
    if not _WEB_LINK.fullmatch(url):
        raise InputError(f"--review-url must be a whole link, like https://example.org/checks/{{id}}, not {url!r:.80}.")
    return Rendering(ENDING, _Publication(publisher.strip(), url, datetime.date.today()).render)


@dataclass(frozen=True, slots=True)
class _Publication:
    publisher: str
    url: str
    date: datetime.date

    def render(self, rows: Iterable[Row]) -> Iterator[str]:
        written = failed = 0
        yield "["
        for row in rows:
            if "failure" in row:
                failed += 1
                continue
            yield ",\n" if written else "\n"
            yield json.dumps(self._review(row), indent=2).translate(_SCRIPT_SAFE)
            written += 1
        yield "\n]\n"
        if failed:
            _log.warning("Rows that failed have no verdict, and were left out of the ClaimReview file: %d.", failed)

    def _review(self, row: Row) -> Row:
        links = dict.fromkeys(each["url"] for each in row["evidence"] if _WEB_LINK.fullmatch(each["url"] or ""))
        explanation = f"An automatic verdict by veracity {row['versions']['veracity']}. {row['explanation']}"
        return {
            "@context": "https://schema.org",
            "@type": "ClaimReview",
            "identifier": row["id"],
            "url": self.url.replace("{id}", quote(row["id"], safe="", errors="replace")),
            "datePublished": self.date.isoformat(),
            "author": {"@type": "Organization", "name": self.publisher},
            "claimReviewed": row["claim"],
            "itemReviewed": {"@type": "Claim", "text": row["claim"]},
            "reviewRating": {
                "@type": "Rating",
                **_RATINGS[row["verdict"]],
                "worstRating": 1,
                "bestRating": 5,
                "ratingExplanation": explanation,
            },
        } | ({"citation": list(links)} if links else {})
