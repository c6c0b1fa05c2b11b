"""Checking an article, from Python and for the command."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import msgspec

from veracity.evidence.sources import open_sources
from veracity.jobs.runner import run_batches, run_job
from veracity.records.claims import Check, Claim
from veracity.records.errors import InputError
from veracity.records.passages import Source
from veracity.records.rows import Failure
from veracity.verify.api import Settings, Where
from veracity.verify.articles.others import OtherThan
from veracity.verify.articles.reading import read_article
from veracity.verify.articles.records import Article, ArticleReport
from veracity.verify.articles.selection import select
from veracity.verify.checker import Checker
from veracity.verify.options import Options

Progress = Callable[[str, int, int | None], None]


def check_article(
    article: str | Path, evidence: Where = (), *, check_all: bool = False, **settings: Unpack[Settings]
) -> ArticleReport:
    """Check the sentences worth checking in a file, or at an http or https address."""
    wheres = [evidence] if isinstance(evidence, str | Path) else evidence
    options = Options.of(wheres, **settings)
    if not (wheres or options.closed_book):
        raise InputError("Name some evidence: an index, a file or folder of documents, or wikipedia.")
    return report_on(read_article(article), open_sources(wheres) if wheres else None, options, check_all)


def report_on(
    article: Article,
    source: Source | None,
    options: Options,
    check_all: bool = False,
    resume_beside: Path | None = None,
    progress: Progress = lambda stage, done, total: None,
) -> ArticleReport:
    """With `resume_beside`, a file that the report is meant for, a run that was stopped goes on where it was."""
    sentences = select(article, check_all)
    claims = [Claim(each.id, each.claim) for each in sentences if not each.passed_over]
    checker = Checker(source and OtherThan(article.document, source), options)
    if resume_beside:
        fingerprint = [replace(options, as_of=None), checker.versions, article.document, claims]
        return ArticleReport.of(article, sentences, _resumably(claims, checker, resume_beside, fingerprint))
    results: list[Check | Failure] = []
    progress("Checking", 0, len(claims))
    for result in run_batches(claims, checker.check):
        results.append(result)
        progress("Checking", len(results), len(claims))
    return ArticleReport.of(article, sentences, results)


def _resumably(claims: Sequence[Claim], checker: Checker, out: Path, fingerprint: object) -> list[Check | Failure]:
    """The runner writes in the article's order, so its file is only a step toward the sorted report."""
    unsorted = out.with_name(f".{out.name}.jsonl")
    run_job(
        claims,
        checker.check,
        sources=[],
        out=unsorted,
        fingerprint=fingerprint,
        uses=lambda: {f"--as-of {checker.as_of}", *checker.downloaded_models()},
        total=len(claims),
    )
    rows = [msgspec.json.decode(line) for line in unsorted.read_bytes().splitlines()]
    unsorted.unlink()
    return [Failure(**row) if "failure" in row else msgspec.convert(row, Check) for row in rows]
