"""Earlier fact-checks of a claim or post."""

import datetime
from dataclasses import dataclass

NO_MATCH = "No good match."
NO_LIKELY_MATCH = "No likely match, only weaker leads."
LIKELY = 0.5  # the score from which a match is more than a lead


@dataclass(frozen=True, slots=True)
class Match:
    id: str | None  # of the document
    score: float  # the probability that it is about the same claim
    claim: str  # the reviewed claim; of any other document, the nearest sentences, verbatim
    title: str
    rating: str | None
    publisher: str | None
    claimant: str | None
    date: datetime.date | None
    url: str | None
    opposite: bool | None = None  # whether the text contradicts `claim`; None where that was not read

    def __str__(self) -> str:
        rated = self.rating and f"rated {self.rating}"
        warning = self.opposite and "the text seems to say the opposite"
        facts = (f"{self.score:.0%} match", rated, warning, self.publisher, self.date, self.url or self.id)
        return f"{self.claim} ({', '.join(map(str, filter(None, facts)))})"


def headline(matches: tuple[Match, ...]) -> str:
    if not matches:
        return NO_MATCH
    return str(matches[0]) if matches[0].score >= LIKELY else f"{NO_LIKELY_MATCH} {matches[0]}"


@dataclass(frozen=True, slots=True)
class Matches:
    id: str
    text: str
    best_match: str  # in one line, for a table
    matches: tuple[Match, ...]  # best first
    nearest_miss: Match | None  # only where there is no match
    versions: dict[str, str]
