"""A model's card and a scan's findings, as a person reads them."""

from collections.abc import Callable, Iterable, Iterator

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from veracity.cli import tree_view
from veracity.cli.match_view import WORDING, match_lines
from veracity.cli.rendering import page, plain
from veracity.detect.card import limit, sections
from veracity.detect.model import Model
from veracity.detect.reasons import shorten
from veracity.records.posts import Finding, MatchedFinding
from veracity.records.rows import Failure, Row

_LONGEST = 400  # characters of a post in the terminal


def show_card(model: Model) -> None:
    console = Console()
    for heading, parts in sections(model.card, model.decision):
        console.print(Text(heading, "bold"))
        for part in parts:
            if isinstance(part, str):
                console.print(Padding(plain(part), (0, 0, 0, 2), expand=False))
            else:
                columns = (Column(name, justify="right" if at else "left") for at, name in enumerate(part[0]))
                table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
                for row in part[1:]:
                    table.add_row(*map(plain, row))
                console.print(Padding(table, (0, 0, 1, 2), expand=False))
        console.print()
    console.print(plain(limit(model.card), "italic"))


def finding_printer() -> Callable[[Finding | Failure], None]:
    console = Console()
    return lambda found: console.print(*_lines(found), Text(), sep="\n", soft_wrap=True)


def queue_html(rows: Iterable[Row], limit: str = "") -> Iterator[str]:
    return page("queue.html", rows=rows, limit=limit, trees=tree_view, matching=WORDING)


def _lines(found: Finding | Failure) -> Iterator[Text]:
    if isinstance(found, Failure):
        yield Text("! Failed", "bold magenta") + plain(f"  {found.id}: {found.failure}", "not bold default")
        return
    yield plain(shorten(found.text, _LONGEST), "bold")
    facts = [f"{found.confidence:.0%} confidence" if found.risk is None else f"{found.risk:.0%} risk"]
    facts += ["unsure"] * found.unsure
    if found.replies is not None:
        facts.append(tree_view.replies_considered(found.replies))
    if found.campaign_size and found.campaign_size > 1:
        facts.append(f"one of {found.campaign_size:,} like {found.campaign}")
    label = plain(f"{'⚑' if found.flagged else '·'} {found.label}", "bold red" if found.flagged else "bold")
    yield Text.assemble(label, plain(f"  {', '.join(facts)}"), plain(f"  {found.id}", "dim"))
    yield plain(found.explanation)
    for reason in found.reasons:
        if reason.kind == "example":
            yield plain(f"  {reason.weight:.0%} like one labelled {reason.label}: {reason.text}", "dim")
        elif reason.kind in ("statement", "spread"):
            yield plain(f"  {reason.text}") + plain(f"  {reason.weight:+.2f} toward {reason.label}", "dim")
        elif reason.kind == "reasoning":
            yield plain(f"  Its reasoning toward {reason.label}: {reason.text}", "dim")
        elif reason.kind == "reply":
            said = plain(shorten(reason.text, _LONGEST))
            yield Text.assemble((f"  ↳ {tree_view.LOOKS[reason.label].verb}: ", "yellow"), said)
    if isinstance(found, MatchedFinding) and found.matches is not None:
        yield Text("Earlier fact-checks")
        yield from match_lines(found.matches)
    elif isinstance(found, MatchedFinding) and found.best_match:
        yield plain(found.best_match, "italic")
