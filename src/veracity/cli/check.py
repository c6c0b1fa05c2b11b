"""`veracity check`"""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from veracity.cli.common import column_option, finish, named_columns, stage_progress
from veracity.records.errors import InputError

_WHERE_TO_LOOK = "Say where to look: --evidence with a folder of documents, an index, or wikipedia."


def check(
    claim: Annotated[str | None, typer.Argument(metavar="[CLAIM]", help="The claim, in quotation marks.")] = None,
    input_file: Annotated[
        Path | None, typer.Option("--input", metavar="FILE", help="A table of claims, or a text file with one a line.")
    ] = None,
    article: Annotated[
        str | None, typer.Option(metavar="FILE_OR_URL", help="An article: check the sentences worth checking.")
    ] = None,
    check_all: Annotated[bool, typer.Option("--all", help="Check every sentence of the article.")] = False,
    show_skipped: Annotated[
        bool, typer.Option("--show-skipped", help="Also list the article's sentences that were passed over.")
    ] = False,
    evidence: Annotated[
        list[str] | None,
        typer.Option(metavar="WHERE", help="An index, a file or folder of documents, or wikipedia[:LANG]. Repeatable."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write .jsonl, .csv, .xlsx, .parquet, .html or .jsonld. Resumes if stopped."),
    ] = None,
    publisher: Annotated[str | None, typer.Option(metavar="NAME", help="For .jsonld (ClaimReview): your name.")] = None,
    review_url: Annotated[
        str | None, typer.Option(metavar="URL", help="For .jsonld: where you will publish. {id} is the claim's id.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON Lines.")] = False,
    as_of: Annotated[
        str | None, typer.Option(metavar="DATE", help="Judge on what was published by then.  [default: today]")
    ] = None,
    program: Annotated[Path | None, typer.Option(metavar="FILE", help="Run this reasoning program for CLAIM.")] = None,
    direct: Annotated[bool, typer.Option("--direct", help="Judge each claim whole, with no program.")] = False,
    llm: Annotated[
        str | None, typer.Option(metavar="MODEL", help="A language model to write the programs: a Hugging Face name.")
    ] = None,
    llm_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Ask this OpenAI-compatible server for MODEL instead.")
    ] = None,
    programs: Annotated[int, typer.Option(metavar="N", help="Let N programs from --llm vote.")] = 1,
    solver: Annotated[Literal["judge", "flan-t5", "llm"], typer.Option(help="What carries out the steps.")] = "judge",
    closed_book: Annotated[
        bool, typer.Option("--closed-book", help="Use no evidence, only what --llm (or else FLAN-T5) knows.")
    ] = False,
    claim_column: Annotated[str | None, column_option("the claim")] = None,
    id_column: Annotated[str | None, column_option("the id")] = None,
    evidence_column: Annotated[str | None, column_option("each claim's own evidence")] = None,
    program_column: Annotated[str | None, column_option("each claim's own program")] = None,
) -> None:
    """Check a claim, a file of claims or an article against evidence."""
    from veracity.cli.check_view import checks_html
    from veracity.formats.claim_review import claim_review_rendering
    from veracity.formats.claims import read_claims
    from veracity.formats.files import open_text
    from veracity.formats.output import check_output
    from veracity.jobs.runner import run_job
    from veracity.records.claims import Claim
    from veracity.records.rows import Failure
    from veracity.verify.options import Options
    from veracity.verify.parser import parse_program

    # Whatever can be refused is refused before a model loads.
    if sum(map(bool, (claim and claim.strip(), input_file, article))) != 1:
        raise InputError(
            'Give one claim, as in: veracity check "The bridge opened in 1932.", or a file with --input, or --article.'
        )
    if (check_all or show_skipped) and not article:
        raise InputError("--all and --show-skipped are for an article, named with --article.")
    if claim and os.path.isfile(claim):  # noqa: PTH113 - unlike Path's, it bears a name that is too long
        raise InputError(f"{claim} is a file. To check the claims in it, write --input before it, or --article.")
    if program and input_file:
        raise InputError("--program is for one claim. In a file of claims, put each program in a column named program.")
    wheres = evidence or []
    options = Options.of(
        wheres,
        as_of,
        direct=direct,
        llm=llm,
        llm_url=llm_url,
        programs=programs,
        solver=solver,
        closed_book=closed_book,
    )
    columns = named_columns(claim=claim_column, id=id_column, evidence=evidence_column, program=program_column)
    claim_review = claim_review_rendering(out, publisher, review_url)
    if article:
        if program or columns:
            raise InputError("--program and the column options are for claims, and cannot be combined with --article.")
        if not (wheres or closed_book):
            raise InputError(_WHERE_TO_LOOK)

        from veracity.cli.check_article import check_article

        check_article(
            article,
            wheres,
            options,
            out=out,
            claim_review=claim_review,
            as_json=as_json,
            check_all=check_all,
            show_skipped=show_skipped,
        )
        return
    own_program = None
    if program:
        with open_text(program) as text:
            own_program = str(parse_program(text.read()))
    single = [Claim("1", (claim or "").strip(), program=own_program)]
    total, has_evidence = 0, False
    for item in read_claims(input_file, columns) if input_file else single:
        total += 1
        has_evidence |= isinstance(item, Failure) or item.evidence is not None
    if not (wheres or has_evidence or closed_book):
        raise InputError(_WHERE_TO_LOOK)
    rendering = claim_review or checks_html
    if out:
        check_output(out, list(filter(None, (input_file, program))), rendering, total)

    from veracity.evidence.sources import keep_apart, open_sources

    for file in filter(None, (input_file, out)):
        keep_apart(file, wheres)
    with stage_progress("Looking for changes") as progress:
        source = open_sources(wheres, progress=progress) if wheres else None

    from veracity.verify.checker import Checker

    checker = Checker(source, options)
    summary = run_job(
        read_claims(input_file, columns) if input_file else single,
        checker.check,
        sources=[input_file] if input_file else [],
        out=out,
        fingerprint=[replace(options, as_of=None), columns, checker.versions, single],
        # With the date here, a run on a later day names the option that would resume the earlier one.
        uses=lambda: {f"--as-of {checker.as_of}", *checker.downloaded_models()},
        emit=_printer(as_json),
        html=rendering,
        total=total,
    )
    finish(summary, out, name_failure=bool(input_file or out))


def _printer(as_json: bool) -> Callable[[object], None]:
    from rich.console import Console

    from veracity.cli.check_view import show_check
    from veracity.formats.json_lines import print_json
    from veracity.records.rows import to_row

    if as_json:
        return print_json
    console = Console()
    return lambda result: show_check(console, to_row(result))
