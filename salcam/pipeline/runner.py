"""Runs keyframes: in line, or live on a thread so that the frames never wait."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor


class KeyframeRunner:
    """Runs one keyframe at a time. In line, a failure is raised; live, it is kept in ``error``."""

    def __init__(self, live: bool) -> None:
        self.live = live
        self.error: str | None = None
        self._thread = ThreadPoolExecutor(1, "keyframes") if live else None
        self._last: Future | None = None

    @property
    def busy(self) -> bool:
        return self._last is not None and not self._last.done()

    def start[Answer](self, job: Callable[[], Answer]) -> Future[Answer]:
        if self._thread:
            self._last = self._thread.submit(job)
            return self._last
        done: Future[Answer] = Future()
        done.set_result(job())
        return done

    def outcome[Answer](self, job: Future[Answer]) -> Answer | None:
        """The answer of a finished job, or None if it failed."""
        error = job.exception()
        self.error = (str(error) or type(error).__name__) if error else None
        return None if error else job.result()

    def close(self) -> None:
        """Wait for the keyframe under way, and end the thread."""
        if self._thread:
            self._thread.shutdown()
