"""Changing how a picture is drawn without making it flash."""

import math

from salcam.core.frame import Frame

_TURN_S = 0.35  # a change is not undone sooner, so there are fewer than three turns a second


class Eased:
    """A number that follows its target on frame time, by at most ``per_second``."""

    def __init__(self, per_second: float = math.inf) -> None:
        self._per_second = per_second
        self._time_s, self._turned_s = math.inf, -math.inf
        self._value = self._target = 0.0
        self._rising: bool | None = None

    def follow(self, target: float, frame: Frame) -> float:
        """The value at ``frame``. A photo, or a new target in a frozen picture, is met at once."""
        now, gap = frame.time_s, target - self._value
        elapsed_s = now - self._time_s
        if frame.still or elapsed_s < 0 or (elapsed_s == 0 and target != self._target):
            self._value, self._rising, self._turned_s = target, None, -math.inf
        elif elapsed_s and gap:
            if (gap > 0) != self._rising and now - self._turned_s >= _TURN_S:
                self._rising, self._turned_s = gap > 0, now
            if (gap > 0) == self._rising:
                step = self._per_second * elapsed_s
                self._value = min(max(target, self._value - step), self._value + step)
        self._time_s, self._target = now, target
        return self._value
