"""The text and metadata of a file that is one document. Each reader gives fields by role."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from veracity.formats.files import open_text, read_bytes
from veracity.formats.passages import DOCUMENT_ROLES, role_fields
from veracity.records.errors import InputError
from veracity.records.passages import PAGE_BREAK
from veracity.records.rows import Row

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?=[\w\"'#])(.*?\n)(?:---|\.\.\.)[ \t]*(?:\n+|\Z)", re.S)
_HEADING = re.compile(r"^```.*?(?:^```|\Z)|^#{1,6}[ \t]+([^\n]+)|^(\S[^\n]*)\n=+[ \t]*$", re.M | re.S)
_DECLARED_DATE = (
    "//meta[@property='article:published_time' or @name='article:published_time' or @name='date'"
    " or @name='pubdate' or @name='DC.date.issued' or @name='dcterms.issued' or @name='citation_publication_date']"
    "/@content | //*[@itemprop='datePublished']/@content | //time[@itemprop='datePublished' or @pubdate]/@datetime"
)
_LINKED_DATA_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]+)"')


def plain_text(path: Path) -> Row:
    with open_text(path) as stream:
        return {"text": stream.read()}


def markdown(path: Path) -> Row:
    import yaml

    text, fields = plain_text(path)["text"], {}
    if found := _FRONT_MATTER.match(text):
        try:
            matter = yaml.load(found[1], yaml.BaseLoader)  # builds nothing but strings, lists and dicts
        except yaml.YAMLError as error:
            raise InputError(f"The front matter is not valid YAML: {' '.join(str(error).split())}") from None
        if isinstance(matter, dict):
            fields = role_fields(matter, {role: DOCUMENT_ROLES[role] for role in ("title", "url", "site", "date")})
            text = text[found.end() :]
    heading = next(filter(None, (found[1] or found[2] for found in _HEADING.finditer(text))), "")
    return fields | {"text": text, "title": fields.get("title") or heading.rstrip().removesuffix(" #")}


def html(path: Path) -> Row:
    """Also gives "scripts": the text of each block of JSON-LD."""
    import trafilatura
    from trafilatura.utils import decode_file

    # Without an opening tag trafilatura refuses a fragment; a second one does no harm.
    tree = trafilatura.load_html("<html>" + decode_file(read_bytes(path)).removeprefix("\ufeff"))
    if tree is None:
        return {}
    # Only a date that the page declares: trafilatura's own search also takes copyright years and dates in the text.
    scripts = [str(script) for script in tree.xpath("//script[contains(@type, 'application/ld+json')]/text()")]
    dates = [*tree.xpath(_DECLARED_DATE), *_LINKED_DATA_DATE.findall(" ".join(scripts))]
    about = trafilatura.extract_metadata(tree, extensive=False)
    text = trafilatura.extract(tree, include_comments=False, favor_recall=True)
    date = str(dates[0]) if dates else None
    return {"text": text, "title": about.title, "url": about.url, "date": date, "scripts": scripts}


def pdf(path: Path) -> Row:
    """Also gives "scanned": the numbers of the pages that have a picture and no text."""
    import pypdfium2

    pages, scanned = [], []
    with pypdfium2.PdfDocument(read_bytes(path)) as document:
        for number, page in enumerate(document, 1):
            text = page.get_textpage().get_text_range()
            # PDFium marks the hyphen of a word that is broken across lines as U+FFFE.
            pages.append(text.replace("\r\n", "\n").replace("\ufffe", "").replace(PAGE_BREAK, "\n"))
            if not text.strip() and any(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])):
                scanned.append(number)
            page.close()
        return {"text": PAGE_BREAK.join(pages), "title": document.get_metadata_value("Title"), "scanned": scanned}


def docx(path: Path) -> Row:
    from docx import Document

    document = Document(io.BytesIO(read_bytes(path)))
    heading = next((p.text for p in document.paragraphs[:10] if p.style and p.style.name in ("Title", "Heading 1")), "")
    return {"text": "\n\n".join(_blocks(document.element.body)), "title": heading or document.core_properties.title}


def _blocks(parent: Any) -> Iterator[str]:
    """Paragraphs and table rows in order, as they read with tracked changes accepted."""
    for element in parent:
        match str(element.tag).rpartition("}")[2]:
            case "p":
                runs = element.xpath(
                    ".//w:r[not(ancestor::w:del or ancestor::w:moveFrom or ancestor::*[local-name()='Fallback'])]"
                )
                if (text := "".join(run.text for run in runs)).strip():
                    yield text
            case "tr":
                if any(cells := [" ".join(_blocks(cell)) for cell in element.xpath("./w:tc | ./w:sdt")]):
                    yield " | ".join(cells)
            case _:
                yield from _blocks(element)
