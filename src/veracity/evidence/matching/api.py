"""Finding earlier fact-checks from Python."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from veracity.evidence.matching.matcher import BATCH, Matcher
from veracity.evidence.matching.search import Where
from veracity.formats.posts import PostSource, read_posts
from veracity.jobs.runner import run_batches
from veracity.records.errors import InputError
from veracity.records.matches import Matches
from veracity.records.rows import Failure


def match(text: str, evidence: Where, *, min_score: float | None = None) -> Matches:
    """The earlier fact-checks of one claim or post, among the documents named in `evidence`."""
    [result] = match_many([text], evidence, min_score=min_score)
    if isinstance(result, Failure):
        raise InputError(result.failure)
    return result


def match_many(
    texts: PostSource, evidence: Where, *, min_score: float | None = None, columns: Mapping[str, str] = {}
) -> Iterator[Matches | Failure]:
    """A result for each claim or post, in order, as it is ready. A single string is the path of a file."""
    files = [Path(texts)] if isinstance(texts, str | Path) else []
    return run_batches(read_posts(texts, columns, threads=False), Matcher(evidence, min_score, files), BATCH)
