"""Evidence, and where it comes from."""

import datetime
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol, Self

PAGE_BREAK = "\f"


@dataclass(frozen=True, slots=True)
class Review:
    """What a fact-checker made of a claim. Its date and link are those of the passage that carries it."""

    claim: str
    rating: str  # in the publisher's own words
    publisher: str | None = None
    claimant: str | None = None


@dataclass(frozen=True, slots=True)
class Passage:
    """A verbatim span of a document. A whole document is the passage that starts at 0."""

    text: str
    title: str = ""
    document: str | None = None  # its id; None where the origin is unknown
    start: int = 0  # in characters from the start of the document's text
    page: int | None = None  # on which the passage starts, in a document that has pages
    url: str | None = None
    site: str | None = None
    date: datetime.date | None = None  # of publication
    retrieved_at: datetime.datetime | None = None  # from a live source
    review: Review | None = None  # the text is then a claim that was fact-checked, and not an assertion

    def known_on(self, day: datetime.date) -> bool:
        return self.date is None or self.date <= day

    def part(self, start: int, end: int) -> Self:
        """The passage for `text[start:end]`, with its position in the document."""
        return self.parts([(start, end)])[0]

    def parts(self, spans: Iterable[tuple[int, int]]) -> list[Self]:
        """`part` for each of some spans in order, counting page breaks only once."""
        found, page, counted = [], self.page, 0
        for start, end in spans:
            if page is not None:
                page, counted = page + self.text.count(PAGE_BREAK, counted, start), start
            found.append(replace(self, text=self.text[start:end], start=self.start + start, page=page))
        return found


class Source(Protocol):
    """Somewhere to look for evidence."""

    @property
    def version(self) -> str:
        """Names the source, and changes when its contents do."""

    def search(self, queries: Sequence[str], limit: int) -> list[list[Passage]]:
        """For each query, at most `limit` passages, best first. Raises SourceError when it cannot look."""
