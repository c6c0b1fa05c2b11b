"""`veracity check --article`"""

import sys
from pathlib import Path

from rich.console import Console

from veracity.cli.article_view import article_html, show_article, summary_line
from veracity.cli.common import finish, stage_progress
from veracity.formats.json_lines import print_json
from veracity.formats.output import Rendering, check_output, write_rows
from veracity.jobs.runner import Summary
from veracity.records.rows import Failure
from veracity.remote.pages import is_address
from veracity.verify.articles.reading import read_article
from veracity.verify.options import Options


def check_article(
    where: str,
    wheres: list[str],
    options: Options,
    *,
    out: Path | None,
    claim_review: Rendering | None,
    as_json: bool,
    check_all: bool,
    show_skipped: bool,
) -> None:
    if out:
        check_output(out, [] if is_address(where) else [Path(where)], claim_review or (lambda rows: ()))
    article = read_article(where)

    from veracity.evidence.sources import keep_apart, open_sources

    if out:
        keep_apart(out, wheres)
    with stage_progress("Looking for changes") as progress:
        source = open_sources(wheres, progress=progress) if wheres else None

    from veracity.verify.articles.api import report_on

    if out:  # the job runner shows its own progress
        report = report_on(article, source, options, check_all, resume_beside=out)
    else:
        with stage_progress("Choosing sentences") as progress:
            report = report_on(article, source, options, check_all, progress=progress)
    rows = report.rows(show_skipped and not claim_review)
    if out:
        write_rows(out, rows, claim_review or (lambda _: article_html(report)))
    elif as_json:
        for row in rows:
            print_json(row)
    else:
        show_article(Console(), report, show_skipped)
    hint = " --show-skipped lists them, and --all checks them." * bool(report.passed_over and not show_skipped)
    print(summary_line(report) + hint, file=sys.stderr if out or as_json else sys.stdout)
    failures = [Failure(row["id"], row["failure"]) for row in rows if "failure" in row]
    finish(Summary(len(rows) - len(failures), len(failures), first_failure=next(iter(failures), None)), out)
