"""Language models' replies, kept on disk so that none is paid or waited for twice."""

import functools
import hashlib
import json
import sqlite3
from collections.abc import Iterable
from typing import Any, Self

from filelock import FileLock

from veracity.models.prompts import Prompt
from veracity.records.cache import cache_folder
from veracity.records.errors import ModelError, UnusableReplyError


def reply_key(*request: object) -> bytes:
    return hashlib.sha256(json.dumps(request).encode()).digest()


def prompt_keys(prompts: Iterable[Prompt], *settings: object) -> list[bytes]:
    """The instruction and examples that prompts share are hashed once."""
    shared = functools.lru_cache(256)(lambda *start: reply_key(settings, start).hex())
    return [reply_key(shared(prompt.instruction, *prompt.examples), prompt.text) for prompt in prompts]


class ReplyCache:
    """A context manager. Each reply is committed at once, and several processes may share the file."""

    def __enter__(self) -> Self:
        self._path = cache_folder("replies") / "replies-1.sqlite"
        try:
            self._database = sqlite3.connect(self._path, timeout=60, isolation_level=None)
            with FileLock(self._path.with_suffix(".lock")):  # SQLite does not wait its turn to change the mode
                self._database.execute("PRAGMA journal_mode = WAL")  # a commit need not wait for the disk
            self._database.execute("PRAGMA synchronous = NORMAL")
            self._database.execute("CREATE TABLE IF NOT EXISTS replies (key BLOB PRIMARY KEY, reply TEXT)")
        except sqlite3.Error as error:
            raise self._unusable(error) from error
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._database.close()
        if isinstance(error, sqlite3.Error):
            raise self._unusable(error) from error

    def find(self, keys: Iterable[bytes]) -> dict[bytes, Any]:
        query = "SELECT reply FROM replies WHERE key = ?"
        return {key: _revived(reply) for key in keys for (reply,) in self._database.execute(query, (key,))}

    def keep(self, key: bytes, reply: object) -> None:
        kept = {"failure": str(reply)} if isinstance(reply, UnusableReplyError) else reply
        self._database.execute("INSERT OR REPLACE INTO replies VALUES (?, ?)", (key, json.dumps(kept)))

    def _unusable(self, error: sqlite3.Error) -> ModelError:
        return ModelError(f"Could not use the cache of replies ({error}). It is safe to delete {self._path}.")


def _revived(kept: str) -> Any:
    reply = json.loads(kept)
    return UnusableReplyError(reply["failure"]) if isinstance(reply, dict) else reply
