"""How a chosen object has looked, and whether a new sighting is that object."""

import math
from collections import deque

import numpy as np

from salcam.core.patch import Sighting

KEPT_FROM, REAPPEARS_FROM = 0.3, 0.6
"""The network's confidence that keeps an object, and that takes it up when it was just hidden."""
_CLEAR_SHARE, _CLEAR_AT_LEAST = 0.94, 0.55  # a clear view has this share of the usual confidence
_USUAL_WEIGHTS = 0.02, 0.2  # in that running mean: of a new view that is not clear, and that is
_LANDMARKS, _LANDMARK_EVERY_S = 2, 1.0  # older views, kept besides the first and the latest
_OTHER_COLOUR = 90  # between mean 8-bit RGB colours. The network is taught to overlook colour.


class Memory:
    """The view that defined the object, the latest clear view, and two from between."""

    def __init__(self, defining: Sighting, time_s: float) -> None:
        self._first = defining
        self._views: deque[Sighting] = deque(maxlen=_LANDMARKS + 1)
        self._landmark_s = time_s
        self._usual: float | None = None

    @property
    def first_confidence(self) -> float:
        return self._first.confidence

    @property
    def appearances(self) -> list[np.ndarray]:
        return [view.appearance for view in (self._first, *self._views)]

    def recognises(self, sighting: Sighting, least: float | None) -> bool:
        """Without a ``least`` confidence it takes a clear view, so that no stranger is taken up."""
        colours = (view.colour for view in (self._first, *self._views))
        if min(math.dist(colour, sighting.colour) for colour in colours) > _OTHER_COLOUR:
            return False
        return self._is_clear(sighting) if least is None else sighting.confidence >= least

    def add(self, sighting: Sighting, time_s: float) -> None:
        """Take a sighting of the object. One that is not clear may be of a sliver or a stranger."""
        if self._usual is None:
            self._usual = sighting.confidence
        if is_clear := self._is_clear(sighting):
            if time_s - self._landmark_s >= _LANDMARK_EVERY_S:
                self._landmark_s = time_s
            elif self._views:
                self._views.pop()
            self._views.append(sighting)
        self._usual += _USUAL_WEIGHTS[is_clear] * (sighting.confidence - self._usual)

    def _is_clear(self, sighting: Sighting) -> bool:
        return sighting.confidence >= max(_CLEAR_SHARE * (self._usual or 0.9), _CLEAR_AT_LEAST)
