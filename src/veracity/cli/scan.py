"""`veracity scan`"""

import sys
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from veracity.cli.common import (
    FIRST,
    FLAG,
    OUT,
    PRECISION,
    WITHIN,
    column_option,
    finish,
    named_columns,
    printable,
    stage_progress,
)
from veracity.cli.prompt_options import DRY_RUN, EXAMPLES, LABELS, with_prompting
from veracity.detect.prompting.choices import Prompting


@with_prompting
def scan(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Tables or exports of posts, or folders.")],
    model_folder: Annotated[
        Path | None, typer.Option("--model", metavar="DIR", help="A folder that `train` saved.")
    ] = None,
    out: Annotated[Path | None, OUT] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON Lines.")] = False,
    flag: Annotated[list[str] | None, FLAG] = None,
    precision: Annotated[float | None, PRECISION] = None,
    within: Annotated[str | None, WITHIN] = None,
    first: Annotated[int | None, FIRST] = None,
    group: Annotated[bool, typer.Option("--group", help="Group near-identical posts into campaigns.")] = False,
    keep: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Copy this column, such as a link, to the result.")
    ] = None,
    no_reasons: Annotated[bool, typer.Option("--no-reasons", help="Leave out the reasons, which is quicker.")] = False,
    evidence: Annotated[
        list[str] | None,
        typer.Option(metavar="WHERE", help="Attach earlier fact-checks from here to flagged posts. Repeatable."),
    ] = None,
    min_score: Annotated[
        float | None, typer.Option(metavar="SHARE", help="With --evidence: leave out weaker matches.  [default: 0.5]")
    ] = None,
    prompting: Prompting | None = None,
    llm_url: str | None = None,
    labels: Annotated[str | None, LABELS] = None,
    examples: Annotated[Path | None, EXAMPLES] = None,
    llm_budget: Annotated[
        str | None,
        typer.Option(metavar="N", help="With --model: how many doubtful posts --llm may get.  [default: 10%]"),
    ] = None,
    dry_run: Annotated[bool, DRY_RUN] = False,
    text_column: Annotated[str | None, column_option("the text")] = None,
    id_column: Annotated[str | None, column_option("the id")] = None,
    parent_column: Annotated[str | None, column_option("the id that a row replies to")] = None,
    time_column: Annotated[str | None, column_option("the time of a row in a thread")] = None,
) -> None:
    """Label posts or threads with a trained model, a language model, or both. Labels rest on no evidence."""
    from veracity.cli.detector_view import finding_printer, queue_html
    from veracity.detect.card import describe_risk, limit
    from veracity.detect.folder import load_model
    from veracity.detect.scanning import Campaigns, Member, Scanner, scan_matcher
    from veracity.detect.team import assemble
    from veracity.detect.threads.window import Window
    from veracity.formats.json_lines import print_json
    from veracity.formats.output import check_output
    from veracity.formats.post_sources import post_files
    from veracity.formats.posts import read_posts
    from veracity.jobs.runner import Process, run_job
    from veracity.records.errors import InputError
    from veracity.records.posts import Post
    from veracity.records.rows import Failure

    as_page = bool(out and out.suffix.lower() == ".html")
    if keep and (as_page or not (out or as_json)):
        raise InputError("--keep is for a table or JSON. Add --out with a name such as flagged.xlsx, or --json.")
    columns = named_columns(text=text_column, id=id_column, parent=parent_column, time=time_column)
    files = post_files(files, _tell, columns)
    if out:
        check_output(out, [*files, *filter(None, [examples, Path(labels) if labels else None])], queue_html)
    saved = load_model(model_folder, None if prompting else llm_url) if model_folder else None
    asked = prompting.rehearsed() if prompting and dry_run else prompting
    with stage_progress("Preparing") as progress:
        window = Window.of(within, first)
        team = assemble(saved, asked, labels, examples, llm_budget, flag or (), precision, window, progress, columns)
    model = team.model
    features = list(dict.fromkeys([*model.card.settings.features, *(keep or ())]))
    read = partial(read_posts, files, columns, features, threads=model.card.threads)
    posts = read(note=_tell)
    triage = None
    if team.adviser:
        with stage_progress("Looking for doubtful posts", log=True):
            triage = team.triage(read())
        assert triage
        _tell(f"Unsure of {triage.doubtful:,} of {triage.posts:,} posts. The language model gets {triage.referred:,}.")
    if dry_run:
        from veracity.cli.bill_view import show_bill

        billed = (post for post in posts if isinstance(post, Post) and (not triage or triage.refers(post)))
        show_bill(team.adviser or model, billed, prompting and replace(prompting, wording=1), as_json)
        return
    for line in (limit(model.card), *describe_risk(model.card, model.decision)):
        _tell(line)
    if model.window != model.card.settings.window:
        _tell(f"The model learned from {model.card.settings.window}. Trained on {model.window}, it may do better.")

    with stage_progress("Looking for changes") as progress:
        matcher = scan_matcher(evidence or (), min_score, [*files, *filter(None, [out])], progress)

    items: Iterable[Post | Member | Failure] = posts
    total = None
    if group:
        with stage_progress("Looking for campaigns", log=True):
            campaigns = Campaigns(posts)
        _tell(f"Campaigns of two or more near-identical posts: {campaigns.count:,}.")
        items, total = campaigns.members(read()), campaigns.posts
    elif out and (sys.stderr.isatty() or out.suffix.lower() == ".xlsx"):  # for the bar, and for a sheet's limit
        with stage_progress("Counting posts"):
            total = sum(1 for _ in read())
    scanner = Scanner(model, not no_reasons, triage, matcher)
    trees = as_page and model.card.threads
    process: Process[Post | Member, Any] = (
        partial(scanner.rows, keep=keep or (), trees=trees) if keep or trees else scanner
    )
    summary = run_job(
        items,
        process,
        sources=files,
        out=out,
        fingerprint=[
            *team.fingerprint,
            columns,
            group,
            keep,
            no_reasons,
            files,
            *(matcher.fingerprint if matcher else ()),
        ],
        uses=matcher.downloaded_models if matcher else set,
        emit=print_json if as_json else finding_printer(),
        html=partial(queue_html, limit=limit(model.card)),
        batch_size=scanner.batch_size,
        total=total,
    )
    if calls := team.calls:
        _tell(f"Calls to the language model: {calls:,}.")
    finish(summary, out)


def _tell(message: str) -> None:
    print(printable(message), file=sys.stderr)
