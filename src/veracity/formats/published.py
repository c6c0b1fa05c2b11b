"""Research data sets as they are distributed, recognised by their content."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from veracity.formats.cells import cell_id, cell_string
from veracity.formats.class_names import class_word
from veracity.formats.columns import first_named, plain_name
from veracity.formats.files import text_lines
from veracity.formats.labels import MISSING
from veracity.formats.post_table import POST_ROLES, Entry, PostTable
from veracity.records.errors import InputError
from veracity.records.rows import Failure, Row

CLASS_FILE = "class.txt"  # beside LTCR's files: line n names the label n, from 0
SUMMARY_COLUMNS = ("correct summary", "incorrect summary", "incorrectness type")

_LIAR_LINE = re.compile(r"\d+\.json\t[a-zA-Z -]+\t")
_LIAR_COLUMNS = (
    *("id", "label", "statement", "subject", "speaker", "job", "state", "party", "barely_true_count", "false_count"),
    *("half_true_count", "mostly_true_count", "pants_on_fire_count", "context"),
)
_LTCR_LINE = re.compile(r" *(\d\d?)(?:\.0)? *\t[^\t]*\t*$")
# As the authors give them in https://github.com/entitize/Fakeddit/issues/14
_FAKEDDIT_LABELS = {
    "2_way_label": ("fake", "true"),
    "3_way_label": ("true", "fake with true text", "fake with false text"),
    "6_way_label": (
        "true",
        "satire",
        "false connection",
        "imposter content",
        "manipulated content",
        "misleading content",
    ),
}


def headerless_table(path: Path, top: Sequence[str]) -> PostTable | None:
    """LIAR or LTCR, if the first lines are theirs. Neither quotes its cells, so a quotation mark is only text."""
    if _openings(_LIAR_LINE, top):
        return PostTable(str(path), _tabbed(path, _LIAR_COLUMNS), path, notes=["The columns are read as LIAR's."])
    numbers = [int(found[1]) for found in _openings(_LTCR_LINE, top)]
    class_file = path.with_name(CLASS_FILE)
    if not numbers:
        return None
    if not class_file.is_file() and numbers == sorted(set(numbers)):  # the numbers of a list only rise
        note = "Each line is read as a number, a tab and a text. The numbers only rise, so they are not labels."
        return PostTable(str(path), _tabbed(path, ("number", "text")), path, notes=[note])
    table = PostTable(str(path), _tabbed(path, ("label", "text")), path)
    table.notes.append("Each line is read as a label's number, a tab and a text.")
    if class_file.is_file():
        table.label_names = {"label": _numbered(text_lines(class_file))}
        table.notes.append(f"The labels' names come from {class_file}.")
    return table


def recognised(table: PostTable, chosen: Mapping[str, str]) -> PostTable:
    """The table with what is known of it, if its columns are those of Fakeddit, FakeNewsNet or PROMID's summaries."""
    columns = table.columns
    ways = {column: names for way, names in _FAKEDDIT_LABELS.items() if (column := first_named(columns, [way]))}
    if ways:
        roles = {"text": ("clean title", *POST_ROLES["text"]), "label": tuple(ways)}
        return replace(table, roles={**POST_ROLES, **roles}, label_names={way: _numbered(ways[way]) for way in ways})
    if table.path and {"id", "newsurl", "title"} <= set(map(plain_name, columns)):
        return replace(table, label=class_word(table.path.name) or "")
    correct, incorrect, kind = (first_named(columns, [name]) for name in SUMMARY_COLUMNS)
    if not (correct and incorrect and kind):
        return table
    if "text" in chosen:
        return replace(table, roles={**POST_ROLES, "label": (kind,)})
    # Names that no file uses, so that the file's own columns stay for the user to name.
    roles = {"text": ("each summary",), "id": ("summary id",), "label": ("summary label",), "event": ("summary row",)}
    summaries = replace(
        table,
        rows=_summaries(table, table.column("id", chosen), correct, incorrect, kind),
        roles={**POST_ROLES, **roles},
        label_names={"summary label": {}},
        fixed={"id"},
    )
    summaries.notes.append(f"Each summary is a post, labelled 'correct' or by its {kind!r}. A row is one event.")
    summaries.peek()
    return summaries


def _openings(pattern: re.Pattern[str], top: Sequence[str]) -> list[re.Match[str]]:
    """The matches, if most lines have one, and the first line with a tab is not a header."""
    tabbed = [line for line in top if "\t" in line]
    found = list(filter(None, map(pattern.match, tabbed)))
    return found if 2 * len(found) > len(top) and pattern.match(tabbed[0]) else []


def _numbered(names: Iterable[str]) -> dict[str, str]:
    return {str(number): name for number, name in enumerate(names)}


def _tabbed(path: Path, columns: Sequence[str]) -> Iterator[Entry]:
    for line in text_lines(path):
        if "\t" in line:
            yield dict(zip(columns, line.split("\t", len(columns) - 1), strict=False))
        else:
            yield f"The line that starts {line[:40]!r} has no tab."


def _summaries(table: PostTable, id_column: str | None, correct: str, incorrect: str, kind: str) -> Iterator[Entry]:
    def posts(row: Row, name: str) -> list[Entry]:
        summaries = [(row.get(correct), "correct"), (row.get(incorrect), row.get(kind))]
        rest = {column: cell for column, cell in row.items() if column not in (correct, incorrect, kind)}
        return [
            rest | {"each summary": text, "summary id": f"{name}/{at}", "summary label": label, "summary row": name}
            for at, (text, label) in enumerate(summaries, 1)
            if cell_string(text).lower() not in MISSING
        ] or [Failure(name, "The row has no summary.")]

    for number, row in enumerate(table.rows, 1):
        name = f"{table.prefix}{number}"
        if not isinstance(row, dict):
            yield Failure(name, row) if isinstance(row, str) else row
            continue
        try:
            name = cell_id(row.get(id_column or "")) or name
            yield from posts(row, name)
        except InputError as error:
            yield Failure(name, str(error))
