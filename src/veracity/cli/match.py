"""`veracity match`"""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from veracity.cli.common import OUT, column_option, finish, named_columns, printable, stage_progress
from veracity.records.errors import InputError


def match(
    text: Annotated[str | None, typer.Argument(metavar="[TEXT]", help="A claim or post, in quotation marks.")] = None,
    input_file: Annotated[
        Path | None,
        typer.Option("--input", metavar="FILE", help="A table or export of posts, or a text file with one a line."),
    ] = None,
    evidence: Annotated[
        list[str] | None,
        typer.Option(metavar="WHERE", help="An index, or a file or folder of fact-checks. Repeatable."),
    ] = None,
    out: Annotated[Path | None, OUT] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON Lines.")] = False,
    min_score: Annotated[
        float | None, typer.Option(metavar="SHARE", help="Leave out weaker matches. 0.5 keeps only the likely ones.")
    ] = None,
    text_column: Annotated[str | None, column_option("the text")] = None,
    id_column: Annotated[str | None, column_option("the id")] = None,
) -> None:
    """Find earlier fact-checks of a claim or post."""
    from veracity.cli.match_view import matches_html, matches_printer
    from veracity.formats.json_lines import print_json
    from veracity.formats.output import check_output
    from veracity.formats.posts import read_posts
    from veracity.jobs.runner import run_job

    if bool(text and text.strip()) == bool(input_file):
        raise InputError('Give one text, as in: veracity match "The bridge is closed.", or a file with --input.')
    if text and os.path.isfile(text):  # noqa: PTH113 - unlike Path's, it bears a name that is too long
        raise InputError(f"{text} is a file. To match the texts in it, write --input before it.")
    if input_file and input_file.is_dir():
        raise InputError(f"{input_file} is a folder. --input takes one file.")
    columns = named_columns(text=text_column, id=id_column)
    texts, files = input_file or [text or ""], [input_file] if input_file else []
    total = sum(1 for _ in read_posts(texts, columns, note=_tell, threads=False))
    if out:
        check_output(out, files, matches_html, total)

    from veracity.evidence.matching.matcher import BATCH, Matcher

    with stage_progress("Looking for changes") as progress:
        matcher = Matcher(evidence or [], min_score, filter(None, (input_file, out)), progress)
    summary = run_job(
        read_posts(texts, columns, threads=False),
        matcher,
        sources=files,
        out=out,
        fingerprint=[matcher.fingerprint, columns, text],
        uses=matcher.downloaded_models,
        emit=print_json if as_json else matches_printer(),
        html=matches_html,
        batch_size=BATCH,
        total=total,
    )
    finish(summary, out, name_failure=bool(input_file or out))


def _tell(message: str) -> None:
    print(printable(message), file=sys.stderr)
