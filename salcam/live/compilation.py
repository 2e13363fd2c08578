"""Ending numba's compilation early, so that a thread that is compiling can be joined at once."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from numba.core import event


class _Cancelled(BaseException):
    """Not an ``Exception``, which numba would catch to try another way."""


class _Canceller(event.Listener):
    def __init__(self, stopped: threading.Event) -> None:
        self._stopped, self._thread = stopped, threading.current_thread()

    def on_start(self, _: event.Event) -> None:
        if self._stopped.is_set() and threading.current_thread() is self._thread:
            raise _Cancelled

    def on_end(self, _: event.Event) -> None:
        pass


@contextmanager
def cancel_compilation_when(stopped: threading.Event) -> Iterator[None]:
    """Once ``stopped`` is set, leave the block at this thread's next compiler pass."""
    with suppress(_Cancelled), event.install_listener("numba:run_pass", _Canceller(stopped)):
        yield
