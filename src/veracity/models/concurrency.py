"""Several prompts on their way to a server at once."""

import os
import queue
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TypeVar

from veracity.models.prompts import Prompt
from veracity.records.errors import InputError, ReplyError

CONCURRENCY, MOST_CONCURRENCY = 8, 256
GRACE = 5  # seconds to wait, after Ctrl-C, for the next reply that is on its way

T = TypeVar("T")


def concurrency() -> int:
    value = os.environ.get("VERACITY_LLM_CONCURRENCY", "").strip() or str(CONCURRENCY)
    if not (value.isdecimal() and 1 <= int(value) <= MOST_CONCURRENCY):
        raise InputError(f"VERACITY_LLM_CONCURRENCY must be a whole number from 1 to {MOST_CONCURRENCY}.")
    return int(value)


class Turns:
    """Lets requests run together, or one of them wait until it has the server to itself."""

    def __init__(self, most: int) -> None:
        self._most, self._places, self._door = most, threading.Semaphore(most), threading.Lock()

    @contextmanager
    def take(self, *, alone: bool) -> Iterator[None]:
        with ExitStack() as taken:
            with self._door:
                for _ in range(self._most if alone else 1):
                    taken.enter_context(self._places)
            yield


def concurrently(
    ask: Callable[[Prompt], T], prompts: Sequence[Prompt], most: int
) -> Iterator[tuple[int, T | ReplyError]]:
    """After Ctrl-C or an error that ends the run nothing more is sent, but replies on their way are still given."""
    waiting = list(enumerate(prompts))[::-1]
    arrived: queue.SimpleQueue[tuple[int, T | Exception]] = queue.SimpleQueue()
    running = 0
    ending: BaseException | None = None

    def send(at: int, prompt: Prompt) -> None:
        try:
            arrived.put((at, ask(prompt)))
        except Exception as error:
            arrived.put((at, error))

    while running or (waiting and not ending):
        try:
            while waiting and not ending and running < most:
                running += 1
                # A daemon, unlike a pool's thread, does not keep an interrupted program waiting for a stalled server.
                threading.Thread(target=send, args=waiting.pop(), daemon=True).start()
            at, reply = arrived.get(timeout=GRACE if isinstance(ending, KeyboardInterrupt) else None)
        except queue.Empty:
            break
        except KeyboardInterrupt as interrupt:
            if isinstance(ending, KeyboardInterrupt):
                raise
            ending = interrupt
            continue
        running -= 1
        if isinstance(reply, ReplyError) or not isinstance(reply, Exception):
            yield at, reply
        else:
            ending = ending or reply
    if ending:
        raise ending
