"""An article from a file or an address."""

import logging
import re
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from veracity.formats.documents import read_documents
from veracity.formats.files import ending, require_file
from veracity.records.errors import InputError
from veracity.records.passages import Passage
from veracity.records.rows import Failure
from veracity.remote.pages import SAVE_IT, fetch_page, is_address
from veracity.verify.articles.records import Article

LONGEST = 2_000_000  # characters
_TEASER = 1500  # characters; a page that declares a paywall and has more may have been sent whole
_DECLARED_PAYWALL = re.compile(rb'"isAccessibleForFree"\s*:\s*"?false', re.IGNORECASE)
_PAYWALL = re.compile(
    r"(?:subscribe|sign in|log in|register)\b[^.\n]{0,40}\bto (?:continue|keep) reading|to read the (?:full|rest)\b"
    r"|(?:article|story|content) is (?:\w+ ){0,3}(?:for|to) (?:paying )?subscribers",
    re.IGNORECASE,
)
_log = logging.getLogger(__name__)


def read_article(where: str | Path) -> Article:
    """A Path is always a path."""
    if isinstance(where, str) and is_address(where.strip()):
        return _fetched(where.strip())
    if str(where).lower().startswith("www.") and not Path(where).exists():
        raise InputError(f"{where} does not exist. For a web page, write https:// before it.")
    require_file(Path(where))
    return _read(Path(where), str(where))


def _fetched(url: str) -> Article:
    page = fetch_page(url)
    with TemporaryDirectory() as folder:
        path = Path(folder, f"page{page.ending}")
        path.write_bytes(page.content)
        paywall = InputError(f"{url} is behind a paywall, and sent only part of the article or none. {SAVE_IT}")
        declared = _DECLARED_PAYWALL.search(page.content)
        try:
            article = _read(path, url)
        except InputError as error:
            hint = f" It may need JavaScript. {SAVE_IT}" * (page.ending == ".html" and "has no text" in str(error))
            raise paywall if declared else InputError(f"{error}{hint}") from None
    text = article.document.text
    if len(text) < _TEASER and (declared or _PAYWALL.search(text)):
        raise paywall
    if declared:
        _log.warning("%s declares a paywall, so this may not be the whole article.", url)
    return replace(article, document=replace(article.document, url=page.url))


def _read(path: Path, name: str) -> Article:
    document: Passage | None = None
    problems: list[Failure] = []
    for found in read_documents(path, name):
        if isinstance(found, Failure):
            problems.append(Failure(found.id, found.failure.replace(str(path), name)))
        elif document:
            raise InputError(f"{name} holds several documents, and --article takes one. For claims, use --input.")
        else:
            for problem in problems:  # what came before the document did not keep it from being read
                _log.warning("%s", problem.failure)
            document, problems = found, []
    if not document:
        raise InputError(problems[0].failure if problems else f"{name} has no text.")
    if len(document.text) > LONGEST:
        raise InputError(f"{name} has {len(document.text):,} characters; the limit is {LONGEST:,}. Check it in parts.")
    return Article(document, ending(path) not in (".html", ".htm", ".docx"), tuple(problems))
