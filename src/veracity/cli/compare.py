"""`veracity compare`"""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from veracity.cli.common import OUT, column_option, finish, named_columns
from veracity.records.errors import InputError
from veracity.records.rows import Failure, Row, to_row
from veracity.records.summaries import Pair

# One word with no sentence's end; what starts like a path; or a few words that end like a file's name.
_PATH = re.compile(
    r"[!-~]*[^.!?\s\x80-\U0010ffff]|(\.{0,2}|~|[A-Za-z]:)[/\\].*|(\S+ ){0,4}\S+\.[A-Za-z][A-Za-z\d]{1,3}"
)
_LONGEST_PATH = 500


def compare(
    source: Annotated[str | None, typer.Argument(metavar="[SOURCE]", help="A document's file, or its text.")] = None,
    summary: Annotated[str | None, typer.Argument(metavar="[SUMMARY]", help="A summary's file, or its text.")] = None,
    input_file: Annotated[
        Path | None, typer.Option("--input", metavar="FILE", help="A table with a source and a summary in each row.")
    ] = None,
    out: Annotated[Path | None, OUT] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON Lines.")] = False,
    model: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A model that train fitted to your labelled summaries.")
    ] = None,
    llm: Annotated[
        str | None, typer.Option(metavar="MODEL", help="A language model for a second opinion: a Hugging Face name.")
    ] = None,
    llm_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Ask this OpenAI-compatible server for MODEL instead.")
    ] = None,
    recover_prompt: Annotated[
        bool, typer.Option("--recover-prompt", help="Propose the instruction behind each unfaithful summary.")
    ] = False,
    source_column: Annotated[str | None, column_option("the source's text")] = None,
    summary_column: Annotated[str | None, column_option("the summary")] = None,
    id_column: Annotated[str | None, column_option("the id")] = None,
) -> None:
    """Mark what a summary says that its source does not bear out."""
    from rich.console import Console

    from veracity.cli.compare_view import comparisons_html, for_sheet, for_view, show_comparison
    from veracity.formats.json_lines import print_json
    from veracity.formats.output import check_output
    from veracity.formats.pair_files import read_pair
    from veracity.formats.pairs import read_pairs
    from veracity.jobs.runner import run_job
    from veracity.verify.summaries.api import BATCH, Job

    # Whatever can be refused is refused before a model loads.
    columns = named_columns(source=source_column, summary=summary_column, id=id_column)
    items: Iterable[Pair | Failure]
    if input_file and source is None:
        files, given, total = [input_file], None, sum(1 for _ in read_pairs(input_file, columns))
        items = read_pairs(input_file, columns)
    elif source is not None and summary is not None and not input_file:
        if columns:
            raise InputError(f"--{min(columns)}-column is for a table given with --input.")
        texts = _text_or_file(source), _text_or_file(summary)
        files, given, total = [each for each in texts if isinstance(each, Path)], read_pair(*texts), 1
        items = [given.pair]
    else:
        raise InputError(
            "Give a source and a summary, as in: veracity compare report.pdf summary.txt, or a table with --input."
        )
    if out:
        check_output(out, files, comparisons_html, total)

    job = Job(given.unread if given else "", llm=llm, llm_url=llm_url, model=model, recover_prompt=recover_prompt)
    ending = out.suffix.lower() if out else ".jsonl" if as_json else ""
    shape = {"": for_view, ".html": for_view, ".csv": for_sheet, ".xlsx": for_sheet}.get(ending)

    def process(pairs: Sequence[Pair]) -> list[Row | Failure]:
        return [
            result if isinstance(result, Failure) else shape(result, pair) if shape else to_row(result)
            for pair, result in zip(pairs, job(pairs), strict=True)
        ]

    console = Console()
    outcome = run_job(
        items,
        process,
        sources=[*files, *job.files],
        out=out,
        fingerprint=[job.fingerprint, columns, source, summary, ending],
        uses=job.versions,
        emit=print_json if as_json else lambda row: show_comparison(console, to_row(row), named=not given),
        html=comparisons_html,
        batch_size=BATCH,
        total=total,
    )
    finish(outcome, out, name_failure=bool(input_file or out))


def _text_or_file(argument: str) -> str | Path:
    from veracity.formats.documents import DOCUMENT_ENDINGS

    if os.path.lexists(argument):  # unlike Path's methods, it bears a name that is too long
        return Path(argument)
    name = argument.strip()
    if re.fullmatch(r"(https?://|www\.)\S+", name, re.IGNORECASE):
        raise InputError(f"{name} is a link. Save the page or document, and give its file.")
    if len(name) <= _LONGEST_PATH and (_PATH.fullmatch(name) or name.lower().endswith(DOCUMENT_ENDINGS)):
        raise InputError(f"{name} does not exist. If it is the text itself, put it in a file and give that.")
    return argument
