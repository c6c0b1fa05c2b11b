"""Scanning from Python."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from veracity.detect.model import Model
from veracity.detect.prompting.choices import Prompting
from veracity.detect.prompting.label_sets import LabelSource
from veracity.detect.scanning import Campaigns, Member, Scanner, scan_matcher
from veracity.detect.team import assemble
from veracity.detect.threads.window import Window
from veracity.formats.posts import PostSource, read_posts
from veracity.jobs.runner import run_batches
from veracity.records.posts import Finding, Post
from veracity.records.rows import Failure


def scan(
    posts: PostSource,
    model: Model | str | os.PathLike[str] | None = None,
    *,
    llm: str | Prompting | None = None,
    labels: LabelSource | None = None,
    examples: PostSource | None = None,
    llm_budget: str | int | None = None,
    flag: str | Sequence[str] = (),
    precision: float | None = None,
    reasons: bool = True,
    group: bool = False,
    within: str | float | None = None,
    first: int | None = None,
    evidence: str | Path | Sequence[str | Path] = (),
    min_score: float | None = None,
    columns: Mapping[str, str] = {},
) -> Iterator[Finding | Failure]:
    """A result for each post, in order, as it is ready. A single string is the path of a file; a list holds texts.

    It uses a trained `model`, or asks `llm` to choose among `labels`. With both, `llm` gets only the doubtful posts.
    With `evidence`, each finding is a MatchedFinding, and flagged posts get their earlier fact-checks.
    """
    matcher = scan_matcher(evidence, min_score, [Path(posts)] if isinstance(posts, str | os.PathLike) else [])
    team = assemble(
        model,
        Prompting.of(llm) if llm else None,
        labels,
        examples,
        llm_budget,
        flag,
        precision,
        Window.of(within, first),
        columns=columns,
    )
    stream = read_posts(posts, columns, team.model.card.settings.features, threads=team.model.card.threads)
    held = list(stream) if group or team.adviser else []
    items: Iterable[Post | Member | Failure] = Campaigns(held).members(held) if group else held or stream
    scanner = Scanner(team.model, reasons, team.triage(held), matcher)
    return run_batches(items, scanner, scanner.batch_size)
