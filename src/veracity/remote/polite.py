"""JSON over HTTP, within a service's rate limit and with bounded retries."""

import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from email.utils import parsedate_to_datetime
from typing import Any

import httpx2

from veracity.records.errors import SourceError

ATTEMPTS = 4
_LONGEST_WAIT = 120  # seconds; a service that asks for more is reported instead
_TIMEOUT = 20


class PoliteClient:
    def __init__(
        self, service: str, url: str, user_agent: str, per_minute: int, busy: Callable[[Any], float | None]
    ) -> None:
        """`busy` gives the seconds to wait for a reply that has status 200 but means "try later"."""
        self._service, self._url, self._busy = service, url, busy
        self._http = httpx2.Client(headers={b"User-Agent": user_agent.encode()}, timeout=_TIMEOUT)
        self._sent: deque[float] = deque(maxlen=per_minute)
        self._turn = threading.Lock()

    def get(self, parameters: Mapping[str, Any]) -> Any:
        attempt = 0
        with self._turn:
            while True:
                attempt += 1
                try:
                    return self._request(parameters)
                except TryLater as later:
                    wait = max(later.seconds, 2 ** (attempt - 1))
                    if attempt == ATTEMPTS or wait > _LONGEST_WAIT:
                        asked = f" It asks for a wait of {later.seconds:.0f} s." if later.seconds else ""
                        raise SourceError(f"{self._service} {later.cause}.{asked}") from later
                    time.sleep(wait)

    def _request(self, parameters: Mapping[str, Any]) -> Any:
        if len(self._sent) == self._sent.maxlen:
            time.sleep(max(0, self._sent[0] + 60 - time.monotonic()))
        try:
            response = self._http.get(self._url, params=parameters)
        except (httpx2.InvalidURL, httpx2.UnsupportedProtocol) as error:
            raise SourceError(f"The address of {self._service} is not valid ({error}).") from error
        except httpx2.RequestError as error:
            raise TryLater(f"could not be reached ({error or type(error).__name__})") from error
        self._sent.append(time.monotonic())
        status = f"answered HTTP {response.status_code} {response.reason_phrase}"
        if response.status_code in (408, 429) or response.is_server_error:
            raise TryLater(status, retry_after(response))
        if not response.is_success:
            raise SourceError(f"{self._service} {status}.")
        try:
            reply = response.json()
        except ValueError as error:
            raise SourceError(f"{self._service} answered with something other than JSON.") from error
        if (wait := self._busy(reply)) is not None:
            raise TryLater("is too busy to answer", max(wait, retry_after(response)))
        return reply


class TryLater(Exception):
    def __init__(self, cause: str, seconds: float = 0) -> None:
        self.cause, self.seconds = cause, seconds


def retry_after(response: httpx2.Response) -> float:
    stated = response.headers.get("Retry-After", "")
    try:
        return int(stated) if stated.isdigit() else max(0, parsedate_to_datetime(stated).timestamp() - time.time())
    except ValueError:
        return 0
