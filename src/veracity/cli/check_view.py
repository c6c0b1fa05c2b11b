"""Checked claims as a person reads them: in the terminal, and as a page."""

import datetime
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from veracity.cli.rendering import hanging, page, percent, plain
from veracity.records.rows import Row


class _Label(NamedTuple):
    symbol: str
    word: str
    colour: str


LABELS = {
    "supported": _Label("✓", "Supported", "green"),
    "refuted": _Label("✗", "Refuted", "red"),
    "conflicting": _Label("±", "Conflicting", "yellow"),
    "not_enough_evidence": _Label("?", "Not enough evidence", "blue"),
    "failure": _Label("!", "Failed", "magenta"),
    "supports": _Label("✓", "Supports", "green"),
    "refutes": _Label("✗", "Refutes", "red"),
    "neutral": _Label("·", "Neutral", "default"),
}
_STEP_KINDS = {"question": "Ask", "verify": "Verify", "predict": "Combine"}
CLOSED_BOOK = "Closed book: this rests on a language model's own knowledge, and on no source."
WEB_LINK = re.compile(r"https?://\S+", re.IGNORECASE)


def show_check(console: Console, row: Row) -> None:
    """Prints the result for one claim, or why there is none."""
    heading = [plain(row["claim"], "bold")] if row.get("claim") else []
    if "failure" in row:
        console.print(*heading, _labelled("failure") + plain(f"  {row['id']}: {row['failure']}"), Text(), sep="\n")
        return
    parts: list[RenderableType] = [
        *heading,
        _labelled(row["verdict"]) + Text(f"  {percent(row['confidence'])} confidence"),
        plain(row["explanation"]),
    ]
    if row["setting"] == "closed_book":
        parts.append(Text(CLOSED_BOOK, "yellow"))
    steps = _shown_steps(row)
    for number, step in enumerate(steps, 1):
        parts += [Text(), hanging(Text(f"{number}."), _step_view(step, row))]
    parts += [plain(note, "italic") for note in _loose_notes(row)]
    parts += [Padding(_quote_view(quote), (1, 0, 0, 0)) for quote in _loose_quotes(row)]
    if row["votes"]:
        parts += [Text(), Text("Votes", "bold")]
    for number, vote in enumerate(row["votes"], 1):
        outcome = _labelled(vote["verdict"]) if vote["verdict"] else plain(f"Left out: {vote['problem']}")
        program = [plain(line, "dim") for line in vote["program"].splitlines()]
        parts.append(hanging(Text(f"{number}."), Group(outcome, *program)))
    console.print(Group(*parts, Text()))


def macro_values() -> dict[str, object]:
    """What the macros of checks.html need, in any page that uses them."""
    return {
        "labels": LABELS,
        "closed_book": CLOSED_BOOK,
        "percent": percent,
        "origin": origin,
        "rated": rated,
        "is_web_link": WEB_LINK.fullmatch,
    }


def checks_html(rows: Iterable[Row]) -> Iterator[str]:
    return page(
        "checks.html",
        rows=rows,
        **macro_values(),
        step_kinds=_STEP_KINDS,
        shown_steps=_shown_steps,
        loose_notes=_loose_notes,
        loose_quotes=_loose_quotes,
        variable=_variable,
    )


def _shown_steps(row: Row) -> list[Row]:
    """None for a program that only verifies the claim as it stands, where steps would repeat the verdict."""
    working = [step for step in row["steps"] if step["kind"] != "predict"]
    plain = len(working) == 1 and working[0]["kind"] == "verify" and working[0]["result"] == row["verdict"]
    return [] if plain and working[0]["text"].strip(" .") == row["claim"].strip(" .") else row["steps"]


def _loose_notes(row: Row) -> list[str]:
    return [] if _shown_steps(row) else [step["note"] for step in row["steps"] if step["note"]]


def _loose_quotes(row: Row) -> list[Row]:
    """The quotes that no shown step holds, those that decided the verdict first."""
    seen = [quote for step in _shown_steps(row) for quote in step["evidence"]]
    loose: list[Row] = []
    for quote in [*row["evidence"], *(quote for step in row["steps"] for quote in step["evidence"])]:
        if quote not in seen and quote not in loose:
            loose.append(quote)
    return loose


def _variable(step: Row, row: Row) -> str | None:
    """The step's name, if a shown expression uses it."""
    used = (re.findall(r"\w+", other["text"]) for other in row["steps"] if other["kind"] == "predict")
    return step["variable"] if any(step["variable"] in names for names in used) else None


def origin(quote: Row) -> list[str]:
    """Where a quote is from, apart from its link."""
    names = (quote["title"], quote["document"], None if quote["url"] else quote["site"])
    parts = [name for name in dict.fromkeys(names) if name and name != quote["url"]]
    if quote["page"] is not None:
        parts.append(f"page {quote['page']}")
    if quote["date"]:
        parts.append(quote["date"])
    if quote["retrieved_at"]:
        parts.append(f"retrieved {datetime.datetime.fromisoformat(quote['retrieved_at']):%Y-%m-%d %H:%M %Z}".strip())
    return parts


def rated(quote: Row) -> str | None:
    """For a quote that is a fact-checked claim, who rated it, and as what."""
    if not (review := quote.get("review")):
        return None
    claimant = f" Claimed by {review['claimant']}." if review["claimant"] else ""
    return f"Rated “{review['rating']}” by {review['publisher'] or 'a fact-checker'}.{claimant}"


def _labelled(key: str) -> Text:
    label = LABELS[key]
    return Text.assemble((f"{label.symbol} {label.word}", f"bold {label.colour}"))


def _step_view(step: Row, row: Row) -> Group:
    name = _variable(step, row)
    task = Text.assemble((f"{_STEP_KINDS[step['kind']]}: ", "bold"), plain(step["text"]))
    if name:
        task += plain(f"  ({name})", "dim")
    if step["kind"] == "question" or step["result"] is None:
        result = plain(f"→ {step['result'] or 'No answer found'}", "bold")
    else:
        result = _labelled(step["result"])
    if step["confidence"] is not None:
        result += Text(f"  {percent(step['confidence'])}", "not bold")
    notes = [plain(step["note"], "italic")] if step["note"] else []
    return Group(task, result, *notes, *(Padding(_quote_view(quote), (0, 0, 0, 2)) for quote in step["evidence"]))


def _quote_view(quote: Row) -> Table:
    lines = [plain(f"“{quote['quote']}”")]
    if rating := rated(quote):
        lines.append(plain(rating, "bold"))
    lines += [plain(line, "dim") for line in (" · ".join(origin(quote)), quote["url"]) if line]
    if quote["note"]:
        lines.append(plain(quote["note"], "italic"))
    stance = _labelled(quote["stance"])
    stance.align("left", len("✓ Supports"))
    return hanging(stance, Group(*lines))
