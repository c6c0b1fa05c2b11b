"""Replies kept on disk for a while."""

import datetime
import hashlib
import json
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any


class ExpiringCache:
    def __init__(self, folder: Path, lifetime: datetime.timedelta) -> None:
        self._folder, self._lifetime = folder, lifetime.total_seconds()
        for file in folder.iterdir():
            with suppress(OSError):  # another process may be sweeping too
                if time.time() - file.stat().st_mtime > self._lifetime:
                    file.unlink()

    def get(self, request: Any, fetch: Callable[[], Any]) -> tuple[Any, datetime.datetime]:
        """The JSON value for a request, and when it was fetched."""
        file = self._folder / hashlib.sha256(json.dumps(request).encode()).hexdigest()
        with suppress(OSError, ValueError, TypeError):  # absent or damaged
            fetched, value = json.loads(file.read_bytes())
            if time.time() - fetched < self._lifetime:
                return value, datetime.datetime.fromtimestamp(fetched, datetime.UTC)
        value, fetched = fetch(), int(time.time())
        with suppress(OSError):  # a full disk costs only another request
            draft = file.with_suffix(f".{secrets.token_hex(8)}")
            draft.write_text(json.dumps([fetched, value]))
            draft.replace(file)
        return value, datetime.datetime.fromtimestamp(fetched, datetime.UTC)
