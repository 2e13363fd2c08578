"""The clock and the table row that every benchmark shares."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass


def median_ms(function: Callable[[], object], repeats: int = 30) -> float:
    """Median wall time of ``function()`` in milliseconds, after one call to warm up."""
    function()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


@dataclass(frozen=True)
class Row:
    """One measurement, with its peer's from the same run."""

    what: str
    ms: float | None
    peer: str = ""
    peer_ms: float | None = None
    note: str = ""
