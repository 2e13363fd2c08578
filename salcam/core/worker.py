"""A thread that runs one job at a time, for callers who must never wait for it."""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

_GRACE_S = 0.5


class Worker:
    """Unlike a ``ThreadPoolExecutor``, it lets the program exit in the middle of a slow job."""

    def __init__(self) -> None:
        self._jobs: queue.SimpleQueue[tuple[Future, Callable[[], Any]] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._work, name="keyframes", daemon=True)
        self._thread.start()

    def submit(self, job: Callable[[], Any]) -> Future:
        """Start ``job``; its result or its error arrives in the future."""
        future: Future = Future()
        self._jobs.put((future, job))
        return future

    def close(self) -> None:
        """Stop, waiting briefly for a job under way."""
        self._jobs.put(None)
        self._thread.join(_GRACE_S)

    def _work(self) -> None:
        for future, job in iter(self._jobs.get, None):
            try:
                future.set_result(job())
            except Exception as error:
                future.set_exception(error)
