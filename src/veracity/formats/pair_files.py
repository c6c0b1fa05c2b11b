"""One source and one summary, each given as text or as a file."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from veracity.formats.documents import find_files, read_documents
from veracity.formats.files import require_file
from veracity.formats.pairs import pair_of
from veracity.records.errors import InputError
from veracity.records.passages import Passage
from veracity.records.rows import Failure
from veracity.records.summaries import Pair

_ID = "1"


@dataclass(frozen=True, slots=True)
class Given:
    pair: Pair | Failure
    unread: str = ""  # a sentence on the pages of the source that could not be read


def read_pair(source: str | Path, summary: str | Path) -> Given:
    """A path that is missing or of the wrong kind raises InputError. A file with no text gives a Failure."""
    paths = [each for each in (source, summary) if isinstance(each, Path)]
    for path in paths:
        require_file(path)
    find_files(paths)
    (source_text, source_problem), (summary_text, summary_problem) = _text(source), _text(summary)
    if source_problem and not source_text:
        return Given(Failure(_ID, source_problem))
    if summary_problem:  # a summary that was read only in part could pass for faithful
        return Given(Failure(_ID, summary_problem))
    return Given(pair_of(_ID, source_text, summary_text), source_problem)


def _text(given: str | Path) -> tuple[str, str]:
    """The text, and what kept any of it from being read."""
    if not isinstance(given, Path):
        return given, ""
    found = list(islice(read_documents(given, given.name), 3))
    documents = [item for item in found if isinstance(item, Passage)]
    if len(documents) > 1:
        raise InputError(f"{given} is a table of several texts. For a table of sources and summaries, use --input.")
    # A failure that comes before the document is about its date, which plays no part here.
    return documents[0].text if documents else "", found[-1].failure if isinstance(found[-1], Failure) else ""
