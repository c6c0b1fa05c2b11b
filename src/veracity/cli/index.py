"""`veracity index`"""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from veracity.records.rows import to_row


def _column(holds: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(
        metavar="NAME", help=f"The column with {holds}.", rich_help_panel="Columns of tables, if not recognised"
    )
    return option


def index(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Documents, tables, or folders of them.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The index to make or bring up to date.")],
    words_only: Annotated[bool, typer.Option("--words-only", help="Skip embeddings: far quicker to build.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Give the summary as JSON.")] = False,
    text_column: Annotated[str | None, _column("the text")] = None,
    title_column: Annotated[str | None, _column("the title")] = None,
    id_column: Annotated[str | None, _column("the document's id")] = None,
    url_column: Annotated[str | None, _column("the link")] = None,
    site_column: Annotated[str | None, _column("the site")] = None,
    date_column: Annotated[str | None, _column("the date of publication")] = None,
) -> None:
    """Index documents, to check claims against them. Run it again to take in changes."""
    from veracity.evidence.indexing import build_index

    named = {
        "text": text_column,
        "title": title_column,
        "id": id_column,
        "url": url_column,
        "site": site_column,
        "date": date_column,
    }
    columns = {field: column for field, column in named.items() if column is not None}
    with indexing_progress() as progress:
        report = build_index(paths, out, words_only=words_only, columns=columns, progress=progress)
    if as_json:
        print(json.dumps(to_row(report)))
    else:
        if report.skipped:
            print(_printable(report.skipped_note), file=sys.stderr)
        for failure in report.failures:
            print(_printable(f"Left out {failure.id}: {failure.failure}"), file=sys.stderr)
        print(
            f"Documents: {report.added:,} added, {report.updated:,} updated, {report.removed:,} removed, "
            f"{report.unchanged:,} unchanged, {len(report.failures):,} failed.\n"
            f"Passages in {_printable(str(out))}: {report.passages:,}, "
            f"searched by {'words and meaning' if report.encoder else 'words only'}."
        )
    if report.failures:
        raise typer.Exit(1)


@contextmanager
def indexing_progress() -> Iterator[Callable[[str, int, int | None], None]]:
    """Shows the stage that indexing is in, if stderr is a terminal."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as display:
        task = display.add_task("Looking for changes", total=None)
        yield lambda stage, done, total: display.update(task, description=stage, completed=done, total=total)


def _printable(text: str) -> str:
    """A file's name must not steer the terminal."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)
