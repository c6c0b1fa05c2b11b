"""A passage from named fields: a table's row, a document's metadata, or evidence given inline."""

import re
from collections.abc import Mapping
from typing import Any

from veracity.formats.cells import cell_id, cell_text
from veracity.formats.columns import Roles, find_columns
from veracity.formats.dates import read_date
from veracity.records.errors import InputError
from veracity.records.passages import Passage
from veracity.records.rows import Row

DOCUMENT_ROLES: Roles = {
    "text": (
        *("text", "content", "contents", "body", "full text", "article text", "article", "passage", "abstract"),
        *("quote", "snippet", "sentence", "paragraph", "evidence"),
    ),
    "id": ("id", "document id", "doc id", "article id", "passage id", "document"),
    "title": ("title", "headline", "heading"),
    "url": ("url", "link", "source url", "canonical url", "permalink"),
    "site": ("site", "domain", "website", "publisher", "outlet"),
    "date": ("date", "published", "published at", "date published", "publication date", "publish date", "pub date"),
}

_HOST = re.compile(
    r"(?:(?:[a-z][a-z0-9+.-]*:)?//(?:[^/?#]*@)?|(?=[\w-]+(?:\.[\w-]+)+/|www\.))(?:www\.)?([\w.-]+)", re.I
)


def passage_from(value: str | Mapping[str, Any] | Passage) -> Passage:
    """Evidence given inline: its text alone, or fields named like the columns of a table of documents."""
    if isinstance(value, Passage):
        return value
    if isinstance(value, str):
        return Passage(cell_text(value))
    if not isinstance(value, Mapping):
        raise InputError(f"Evidence must be text, or an object with a 'text' field, but found {value!r:.60}.")
    fields = role_fields(value, DOCUMENT_ROLES)
    if "text" not in fields:
        raise InputError(f"A piece of evidence has no 'text' field. Its fields are: {list(value)!r:.200}.")
    return passage_of(fields)


def role_fields(value: Mapping[Any, Any], roles: Roles) -> Row:
    columns = find_columns([name for name in value if isinstance(name, str)], roles)
    return {role: value[name] for role, name in columns.items()}


def passage_of(fields: Row, name: str | None = None, day_first: bool | None = None) -> Passage:
    """`fields` go by role, and `name` serves where they hold no id."""
    url = cell_text(fields.get("url")).strip()
    site = cell_text(fields.get("site")).strip()
    host = _HOST.match(site or url)
    return Passage(
        text=cell_text(fields.get("text")),
        title=cell_text(fields.get("title")).strip(),
        document=cell_id(fields.get("id")) or name,
        url=url or None,
        site=host[1].lower() if host else site or None,
        date=read_date(fields.get("date"), day_first),
    )
