"""`veracity index`"""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from veracity.cli.common import column_option, named_columns, printable, stage_progress
from veracity.records.rows import to_row


def index(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Documents, tables, fact-checks, or folders.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The index to make or bring up to date.")],
    words_only: Annotated[bool, typer.Option("--words-only", help="Skip embeddings: far quicker to build.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Give the summary as JSON.")] = False,
    text_column: Annotated[str | None, column_option("the text")] = None,
    title_column: Annotated[str | None, column_option("the title")] = None,
    id_column: Annotated[str | None, column_option("the document's id")] = None,
    url_column: Annotated[str | None, column_option("the link")] = None,
    site_column: Annotated[str | None, column_option("the site")] = None,
    date_column: Annotated[str | None, column_option("the date of publication")] = None,
    claim_column: Annotated[str | None, column_option("the claim that a fact-check rates")] = None,
    rating_column: Annotated[str | None, column_option("a fact-check's rating")] = None,
    publisher_column: Annotated[str | None, column_option("a fact-check's publisher")] = None,
) -> None:
    """Index documents, to check claims against them. Run it again to take in changes."""
    from veracity.evidence.indexing import build_index

    columns = named_columns(
        text=text_column, title=title_column, id=id_column, url=url_column, site=site_column, date=date_column
    ) | named_columns(claim=claim_column, rating=rating_column, publisher=publisher_column)
    with stage_progress("Looking for changes") as progress:
        report = build_index(paths, out, words_only=words_only, columns=columns, progress=progress)
    if as_json:
        print(json.dumps(to_row(report)))
    else:
        if report.skipped:
            print(printable(report.skipped_note), file=sys.stderr)
        for failure in report.failures:
            print(printable(f"Left out {failure.id}: {failure.failure}"), file=sys.stderr)
        print(
            f"Documents: {report.added:,} added, {report.updated:,} updated, {report.removed:,} removed, "
            f"{report.unchanged:,} unchanged, {len(report.failures):,} failed.\n"
            f"Passages in {printable(str(out))}: {report.passages:,}, "
            f"searched by {'words and meaning' if report.encoder else 'words only'}."
        )
    if report.failures:
        raise typer.Exit(1)
