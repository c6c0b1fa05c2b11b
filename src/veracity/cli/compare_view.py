"""A summary beside its source, as a person reads them: in the terminal, as a page, and in a spreadsheet."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import regex
from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from veracity.cli.common import printable
from veracity.cli.compare_marks import Piece, excerpts, numbered, source_pieces, summary_pieces
from veracity.cli.rendering import hanging, page, percent, plain
from veracity.records.rows import Row, to_row
from veracity.records.summaries import Comparison, Error, Pair

_OUTCOMES = {"unfaithful": ("✗", "Unfaithful"), "failure": ("!", "Failed"), "faithful": ("✓", "Faithful")}
_COLOURS = {
    "unfaithful": "red",
    "failure": "magenta",
    "faithful": "green",
    Error.FABRICATION: "red",
    Error.FALSE_ATTRIBUTION: "magenta",
    Error.INCORRECT_QUANTITIES: "yellow",
    Error.MISREPRESENTATION: "blue",
}
_HYPOTHESIS = "A guess from the errors found. It does not show that anyone gave this instruction."
_NOTHING = "The source has nothing on this."

_SIDE_BY_SIDE, _WIDEST = 76, 140  # columns of a terminal
# Terminals reorder right-to-left lines and disagree on the width of Indic letters, so that columns would not hold.
_UNALIGNABLE = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}\u0900-\u0dff]")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def for_view(result: Comparison, pair: Pair) -> Row:
    return {**to_row(result), "excerpts": excerpts(pair.source, result.findings)}


def for_sheet(result: Comparison, pair: Pair) -> Row:
    """With the findings and the likeliest prompt in words too, since an editor does not read JSON."""
    row: Row = to_row(result)
    problems = [
        f"{number}. {_kind(flaw['kind'])}: “{flaw['text']}”. "
        + (f"Source{_on_page(flaw)}: “{flaw['quote']}”" if flaw["quote"] else _NOTHING)
        for number, flaw in numbered(row)
    ]
    row["problems"] = "\n".join(" ".join(line.split()) for line in problems) or None
    row["prompt_hypothesis"] = result.prompts[0].instruction if result.prompts else None
    return row


def show_comparison(console: Console, row: Row, named: bool = False) -> None:
    """Prints a row from `for_view`, or why there is none. `named` adds its id."""
    outcome, width = _outcome(row), min(console.width, _WIDEST)
    heading = Text.assemble((" ".join(_OUTCOMES[outcome]), f"bold {_COLOURS[outcome]}"))
    if outcome == "failure":
        console.print(heading + plain(f"  {row['id']}: {row['failure']}" if named else f"  {row['failure']}"), "\n")
        return
    if row["error"] != Error.NONE:
        heading += plain(f"  {_kind(row['error'])}", "bold")
    heading += Text(f"  {percent(row['confidence'])} confidence")
    if named:
        heading += plain(f"  {row['id']}", "dim")
    remark = _beyond_findings(row)
    parts: list[RenderableType] = [heading, *[plain(remark)] * bool(remark), Text(), *_texts(row, width)]
    for number, flaw in numbered(row):
        parts += [Text(), hanging(Text(f"{number}."), _finding(flaw))]
    if row["prompts"]:
        parts += [Text(), Text("Hypothesis: the prompt behind it", "bold"), Text(_HYPOTHESIS, "italic")]
        parts += [hanging(Text(f"{percent(p['probability']):>4}"), plain(p["instruction"])) for p in row["prompts"]]
    console.print(Group(*parts, Text()), width=width)


def comparisons_html(rows: Iterable[Row]) -> Iterator[str]:
    """The surely unfaithful first, and the surely faithful last."""

    def rank(row: Row) -> tuple[int, float]:
        outcome = _outcome(row)
        return list(_OUTCOMES).index(outcome), row.get("confidence", 0) * (1 if outcome == "faithful" else -1)

    ranked = sorted(rows, key=rank)
    return page(
        "comparisons.html",
        rows=ranked,
        totals=Counter(map(_outcome, ranked)),
        outcomes=_OUTCOMES,
        outcome_of=_outcome,
        kind=_kind,
        percent=percent,
        summary_pieces=summary_pieces,
        source_pieces=source_pieces,
        source_title=_source_title,
        kind_of=_kind_of,
        hypothesis=_HYPOTHESIS,
        nothing=_NOTHING,
        says_all=_says_all,
        unquoted=_unquoted,
        around_quoted=re.compile("(?<=“)([^“”]*)(?=”)").split,
    )


def _outcome(row: Row) -> str:
    return "failure" if "failure" in row else str(row["label"])


def _kind(name: str) -> str:
    words = name.replace("_", " ")
    return words[:1].upper() + words[1:]


def _kind_of(piece: Piece, row: Row) -> str:
    """That of the narrowest mark over it."""
    mark = min(piece.under, key=lambda mark: (mark.is_quote, mark.end - mark.start))
    return str(row["findings"][mark.numbers[0] - 1]["kind"])


def _on_page(flaw: Row) -> str:
    return f", page {flaw['page']}" if flaw["page"] else ""


def _source_title(row: Row) -> str:
    if not any(excerpt["skips"] or excerpt["more"] for excerpt in row["excerpts"]):
        return "Source"
    return "Source, around the quotes" if any(flaw["quote"] for flaw in row["findings"]) else "Source, its opening"


def _texts(row: Row, width: int) -> list[Table]:
    source: list[Text] = []
    for excerpt in row["excerpts"]:
        place = " ".join(filter(None, ["…" * excerpt["skips"], excerpt["page"] and f"page {excerpt['page']}"]))
        source += [Text(place, "dim italic")] * bool(place)
        source += [_marked(source_pieces(row, excerpt), row), *[Text("…", "dim")] * excerpt["more"]]
    columns = [("Summary", Group(_marked(summary_pieces(row), row))), (_source_title(row), Group(*source))]
    texts = [row["summary"], *(excerpt["text"] for excerpt in row["excerpts"])]
    beside = width >= _SIDE_BY_SIDE and not any(map(_UNALIGNABLE.search, texts))
    tables = []
    for shown in [columns] if beside else [columns[:1], columns[1:]]:
        table = Table(box=box.ROUNDED if beside else box.SIMPLE_HEAD, border_style="dim", expand=True, pad_edge=beside)
        for title, _ in shown:
            table.add_column(title, ratio=1, overflow="fold")
        table.add_row(*(body for _, body in shown))
        tables.append(table)
    return tables


def _marked(pieces: Sequence[Piece], row: Row) -> Text:
    """Brackets and numbers carry the meaning, so that it survives a pipe or a terminal with no colour."""
    text = Text(overflow="fold")
    quoted = any(mark.is_quote for piece in pieces for mark in piece.opens)
    for piece in pieces:
        exact = any(not mark.is_quote for mark in piece.under)
        style = f"bold underline {_COLOURS.get(_kind_of(piece, row), '')}" if exact else ""
        for mark in piece.opens:
            text.append("«" if quoted and not mark.is_quote else "[", "bold")
        words = re.sub(r"[^\S\n ]+", " ", printable(piece.text).replace("\r\n", "\n"))
        text.append(words, "dim" if quoted and not piece.under else style)
        for mark in piece.closes:
            numbers = ",".join(map(str, mark.numbers)).translate(_RAISED)
            text.append("»" if quoted and not mark.is_quote else f"]{numbers}", "bold")
    return text


def _finding(flaw: Row) -> Group:
    title = Text.assemble(
        plain(_kind(flaw["kind"]), f"bold {_COLOURS.get(flaw['kind'], '')}"), f"  {percent(flaw['confidence'])}"
    )
    said = plain(f"“{flaw['text']}”")
    if flaw["instead"]:
        said += plain(f" where the source has “{flaw['instead']}”")
    if flaw["page"]:
        title += Text(f"  page {flaw['page']}", "dim")
    lines = [plain(flaw["explanation"])] if _says_all(flaw) else [said, plain(flaw["explanation"], "italic")]
    return Group(title, *lines, *[Text(_NOTHING, "dim")] * _unquoted(flaw))


def _unquoted(flaw: Row) -> bool:
    """Whether the lack of a quote needs a word. A fabrication's explanation has said it."""
    return not flaw["quote"] and flaw["kind"] != Error.FABRICATION


def _says_all(flaw: Row) -> bool:
    """Whether its explanation already quotes its words, and the source's in their place."""
    return all(f"“{' '.join(text.split())}”" in flaw["explanation"] for text in (flaw["text"], flaw["instead"]) if text)


def _beyond_findings(row: Row) -> str:
    """What the explanation adds to the list of findings, such as that some pages were not read."""
    rest = str(row["explanation"])
    ends = [at + len(flaw["explanation"]) for flaw in row["findings"] if (at := rest.find(flaw["explanation"])) >= 0]
    return re.sub(r"^ Other findings: \d+\.", "", rest[max(ends, default=0) :]).strip()
