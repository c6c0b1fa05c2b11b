"""Earlier fact-checks as a person reads them: in the terminal, and as a page."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from rich.console import Console
from rich.text import Text

from veracity.cli.rendering import page, plain
from veracity.records.matches import LIKELY, NO_LIKELY_MATCH, NO_MATCH, Match, Matches
from veracity.records.rows import Failure, Row, to_row


def _strength(match: Row) -> str:
    kind = "Likely" if match["score"] >= LIKELY else "Possible"
    if match["score"] < 0.01:
        return f"{kind} match, under 1%"
    return f"{kind} match, {min(match['score'], 0.99):.0%}"  # rounding must not make it certain


def _origin(match: Row) -> list[str]:
    said = match["claimant"] and f"claimed by {match['claimant']}"
    parts = (match["title"], match["publisher"], match["date"], said, match["id"])
    return [part for part in dict.fromkeys(parts) if part and part not in (match["url"], match["claim"])]


def _warning(match: Row) -> str:
    if not match["opposite"]:
        return ""
    return "The text seems to contradict this claim" + (
        ", so the rating is not the text's." if match["rating"] else "."
    )


# What matches_list.html needs.
WORDING = {
    "strength": _strength,
    "origin": _origin,
    "warning": _warning,
    "none": NO_MATCH,
    "weak": NO_LIKELY_MATCH,
    "likely": LIKELY,
}


def matches_html(rows: Iterable[Row]) -> Iterator[str]:
    return page("matches.html", rows=rows, matching=WORDING)


def matches_printer() -> Callable[[Matches | Failure], None]:
    console = Console()
    return lambda found: console.print(*_lines(found), Text(), sep="\n", soft_wrap=True)


def match_lines(matches: Sequence[Match]) -> Iterator[Text]:
    if not matches:
        yield Text(f"  {NO_MATCH}")
    elif matches[0].score < LIKELY:
        yield Text(f"  {NO_LIKELY_MATCH}")
    for match in map(to_row, matches):
        heading = Text(f"  {_strength(match)}", "bold green" if match["score"] >= LIKELY else "yellow")
        yield Text.assemble(heading, plain(f"  Rated: {match['rating']}" if match["rating"] else "", "bold"))
        yield plain(f"    “{match['claim']}”")
        if warning := _warning(match):
            yield Text(f"    {warning}", "bold yellow")
        yield from (plain(f"    {line}", "dim") for line in (" · ".join(_origin(match)), match["url"]) if line)


def _lines(found: Matches | Failure) -> Iterator[Text]:
    if isinstance(found, Failure):
        yield Text("! Failed", "bold magenta") + plain(f"  {found.id}: {found.failure}", "not bold default")
        return
    yield Text.assemble(plain(found.text, "bold"), plain(f"  {found.id}", "dim"))
    yield from match_lines(found.matches)
    if found.nearest_miss:
        yield plain(f"  Nearest miss: “{found.nearest_miss.claim}”  {found.nearest_miss.id or ''}", "dim")
