"""A stream's timestamps as times from the first frame."""

import math
from collections.abc import Callable

LONG_GAP_S = 10.0
_JITTER_S = 0.05  # a timestamp may fall back this far without being a restart


class Timeline:
    """Turns a stream's timestamps into times that carry on when they are missing or restart.

    Timestamps restart where recordings were joined end to end. A timeline with a ``leader``
    shares its zero and moves each part as far as the leader did, which keeps sound in step.
    ``clock_jumps`` says whether a long gap between two timestamps is a restart too, not a pause.
    """

    def __init__(
        self,
        leader: Timeline | None = None,
        *,
        clock_jumps: Callable[[float, float], bool] = lambda *_: False,
    ) -> None:
        self.end_s = 0.0
        """When the last thing placed ends."""
        self._last_s = -math.inf
        self._leader = leader or self
        self._clock_jumps: Callable[[float, float], bool] = (
            leader._clock_jumps if leader else clock_jumps
        )
        self._shifts: list[float] = leader._shifts[:1] if leader else []

    def restarts(self, stamp_s: float | None) -> bool:
        if stamp_s is None or self._last_s == -math.inf:
            return False
        step_s = stamp_s + self._shifts[-1] - self._last_s
        if step_s > LONG_GAP_S:
            return self._clock_jumps(stamp_s - step_s, stamp_s)
        return step_s < -_JITTER_S

    def must_wait(self, stamp_s: float | None) -> bool:
        """Whether this starts a part that the leader has yet to reach."""
        return self.restarts(stamp_s) and len(self._leader._shifts) <= len(self._shifts)

    def place(self, stamp_s: float | None, duration_s: float) -> float:
        """Return the time of the next frame or packet, which is always after the last."""
        if not self._shifts or self.restarts(stamp_s):
            own = self.end_s - (stamp_s or 0)
            led = self._leader._shifts[len(self._shifts) :]
            self._shifts.append(led[0] if led and abs(led[0] - own) < LONG_GAP_S else own)
        time_s = self.end_s if stamp_s is None else stamp_s + self._shifts[-1]
        self._last_s = time_s if time_s > self._last_s else self._last_s + 1e-4
        self.end_s = self._last_s + duration_s
        return self._last_s
