"""Searching Wikipedia and reading its pages, through the MediaWiki API."""

import datetime
import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from veracity.records.cache import cache_folder
from veracity.records.errors import InputError, SourceError
from veracity.records.passages import Passage
from veracity.remote.expiring import ExpiringCache
from veracity.remote.polite import PoliteClient

LONGEST_QUERY = 300  # characters
LIFETIME = datetime.timedelta(days=1)

_ENDPOINT = "https://{language}.wikipedia.org/w/api.php"
_LANGUAGE = re.compile(r"simple|[a-z]{2,3}(-[a-z]{1,12}){0,2}")
_PER_MINUTE, _PER_MINUTE_UNIDENTIFIED = 200, 10
_MAX_LAG = 5  # seconds
_CONTINUATIONS = 20

_log = logging.getLogger(__name__)


class WikipediaClient:
    def __init__(self, language: str) -> None:
        if not _LANGUAGE.fullmatch(language):
            raise InputError(f"{language!r} is not a Wikipedia language code. Write, for example, wikipedia:de.")
        contact = " ".join(os.environ.get("VERACITY_CONTACT", "").split())
        if not contact.isprintable():
            raise InputError("VERACITY_CONTACT must be an email address or a link.")
        if not contact:
            _log.warning(
                "Wikipedia allows %d requests a minute without a contact. Set VERACITY_CONTACT to your email address "
                "to get %d.",
                _PER_MINUTE_UNIDENTIFIED,
                _PER_MINUTE,
            )
        self.site = f"{language}.wikipedia.org"
        self._url = (os.environ.get("VERACITY_WIKIPEDIA_URL") or _ENDPOINT).replace("{language}", language)
        self._cache = ExpiringCache(cache_folder("wikipedia"), LIFETIME)
        self._http = PoliteClient(
            f"Wikipedia ({language})",
            self._url,
            f"veracity/{version('veracity')}" + (f" ({contact})" if contact else ""),
            _PER_MINUTE if contact else _PER_MINUTE_UNIDENTIFIED,
            busy=lambda reply: _MAX_LAG if reply.get("error", {}).get("code") in ("maxlag", "ratelimited") else None,
        )

    def titles(self, query: str, limit: int) -> list[str]:
        """The best pages for a query in MediaWiki's search syntax."""

        def fetch() -> list[str]:
            titles = []
            for part in self._query(list="search", srsearch=query, srlimit=limit, srnamespace=0, srprop=""):
                titles += [str(hit["title"]) for hit in part["search"]]
                if len(titles) >= limit:
                    break
            return titles[:limit]

        with self._understanding():
            return list(self._cache.get([self._url, self.site, "search", query, limit], fetch)[0])

    def page(self, title: str) -> Passage | None:
        """The whole text of a page; None if it has been deleted."""

        def fetch() -> dict[str, str] | None:
            page: dict[str, Any] = {}
            # One title at a time: a request gives only one full extract.
            for part in self._query(
                prop="extracts|info", titles=title, explaintext=1, exsectionformat="plain", inprop="url", redirects=1
            ):
                page.update(*part["pages"].values())
            if "missing" in page:
                return None
            url = page.get("fullurl") or f"https://{self.site}/wiki/{quote(page['title'].replace(' ', '_'))}"
            return {"title": page["title"], "text": page["extract"].rstrip(), "url": url}

        with self._understanding():
            page, retrieved_at = self._cache.get([self._url, self.site, "page", title], fetch)
            if page is None:
                return None
            return Passage(**page, document=page["url"], site=self.site, retrieved_at=retrieved_at)

    def _query(self, **parameters: str | int) -> Iterator[Any]:
        request = {"action": "query", "format": "json", "maxlag": _MAX_LAG, **parameters}
        resume: dict[str, Any] = {}
        for _ in range(_CONTINUATIONS):
            reply = self._http.get(request | resume)
            if error := reply.get("error"):
                raise SourceError(f"{self.site} refused a request: {error.get('info')!r} ({error['code']!r}).")
            yield reply["query"]
            if not (resume := reply.get("continue")):
                return
        raise SourceError(f"{self.site} never finished its reply.")

    @contextmanager
    def _understanding(self) -> Iterator[None]:
        try:
            yield
        except (KeyError, TypeError, AttributeError) as error:
            raise SourceError(f"{self.site} gave a reply that is not MediaWiki's.") from error
