"""Explaining the wait on a first run."""

from collections.abc import Callable

from numba.core import event


class CompileNotice(event.Listener):
    """Says so, once, if numba has to compile rather than load from its cache."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self._say, self._said = say, False

    def on_start(self, _: event.Event) -> None:
        if not self._said:
            self._said = True
            self._say("First run: compiling for this machine, which takes some seconds.")

    def on_end(self, _: event.Event) -> None:
        pass
