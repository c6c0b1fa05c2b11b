"""One document from the web."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import httpx2

from veracity.records.errors import InputError, SourceError
from veracity.remote.polite import PoliteClient, TryLater, retry_after

LARGEST = 20_000_000  # bytes, once unpacked
SLOWEST = 60  # seconds for one attempt, with its redirects
_REDIRECTS = 10
_ENDINGS = {
    "text/html": ".html",
    "application/xhtml+xml": ".html",
    "application/pdf": ".pdf",
    "text/plain": ".txt",
    "text/markdown": ".md",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": ".docx",
}
_UNDECLARED = ("", "application/octet-stream", "binary/octet-stream")
_ADDRESS = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
SAVE_IT = "Save it from your browser and give the file."


@dataclass(frozen=True, slots=True)
class Page:
    url: str  # after redirects
    ending: str  # that a file of its kind would have
    content: bytes


def is_address(where: str) -> bool:
    return bool(_ADDRESS.match(where))


def fetch_page(url: str) -> Page:
    page: Page = _PageClient(url).get({})
    return page


class _PageClient(PoliteClient):
    def __init__(self, url: str) -> None:
        super().__init__(url, url, f"veracity/{version('veracity')}", per_minute=1, busy=lambda reply: None)

    def _request(self, parameters: Mapping[str, Any]) -> Page:
        deadline = time.monotonic() + SLOWEST
        try:
            url = httpx2.URL(self._url)
            for _ in range(_REDIRECTS + 1):
                if url.scheme not in ("http", "https") or not url.host:
                    raise InputError(f"{url} cannot be fetched: it is not an http or https address.")
                with self._http.stream("GET", url) as response:
                    self._keep(deadline)
                    if not response.next_request:
                        return self._page(response, deadline)
                    url = response.next_request.url
        except (httpx2.InvalidURL, UnicodeError) as error:
            raise InputError(f"{self._url} is not a valid address ({error}).") from error
        except httpx2.RequestError as error:
            raise TryLater(f"could not be reached ({error or type(error).__name__})") from error
        raise SourceError(f"{self._url} redirects more than {_REDIRECTS} times. {SAVE_IT}")

    def _page(self, response: httpx2.Response, deadline: float) -> Page:
        status = f"answered HTTP {response.status_code} {response.reason_phrase}"
        if response.status_code in (408, 429) or response.is_server_error:
            raise TryLater(status, retry_after(response))
        if response.status_code in (401, 402, 403):
            raise SourceError(f"{self._url} {status}: it is behind a paywall or login, or refuses programs. {SAVE_IT}")
        if not response.is_success:
            raise SourceError(f"{self._url} {status}.")
        kind = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
        if kind not in _ENDINGS and kind not in _UNDECLARED:
            raise InputError(f"{self._url} is {kind}, not a page, PDF, Word document or text.")
        content = bytearray()
        for chunk in response.iter_bytes():
            content += chunk
            if len(content) > LARGEST:
                raise InputError(f"{self._url} is larger than the limit of {LARGEST:,} bytes. {SAVE_IT}")
            self._keep(deadline)
        ending = ".pdf" if content.startswith(b"%PDF-") else _ENDINGS.get(kind, ".html")
        if response.charset_encoding and ending not in (".pdf", ".docx"):  # the header outranks the page's own word
            return Page(str(response.url), ending, content.decode(response.encoding or "utf-8", "replace").encode())
        return Page(str(response.url), ending, bytes(content))

    def _keep(self, deadline: float) -> None:
        if time.monotonic() > deadline:
            raise SourceError(f"{self._url} took more than {SLOWEST} s to arrive. {SAVE_IT}")
