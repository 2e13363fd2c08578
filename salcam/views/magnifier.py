"""Which part of the frame the highlight magnifies.

Following has two parts. The window moves with the picture under it, which takes out the shake of
the hand and of the object. It is also drawn slowly towards the object, but only once that is well
off centre or has clearly changed size, so the jitter of the mask never reaches the screen.
"""

import math

import cv2
import numpy as np

from salcam.core.masks import THRESHOLD, box_of, centroid
from salcam.core.objects import pieces
from salcam.core.resize import VIDEO_SIZE, Window, shrink
from salcam.core.result import Result
from salcam.views.settings import MOST_MAGNIFICATION, ViewSettings

_MARGIN = 1.4  # the side of a fitted window, over the object's
_PLAY = 0.1  # the object may be this share of the window off centre, or off size, unheeded
_FOLLOW_S = 0.4  # the time constant with which the window is drawn to the object
_WAIT_S = 1.0  # how long a fitted window waits for an object that has gone, before it widens
_POINTS = 24  # how many places on the object are tracked


class Magnifier:
    """Gives the window of each result of a stream."""

    def __init__(self) -> None:
        self._last: Result | None = None
        self._asked: tuple[str, float] | None = None
        self._centre, self._side = np.array([0.5, 0.5]), 1.0
        self._seen_s = -math.inf

    def window(self, result: Result, settings: ViewSettings) -> Window:
        """The part of the frame to show. It has the frame's shape, and lies inside it."""
        asked = settings.magnifier, settings.magnification
        if settings.magnifier == "hand":
            self._centre = np.array([settings.centre_x, settings.centre_y])
            self._side = 1 / settings.magnification
        elif asked != self._asked or result is not self._last:
            self._follow(result, settings, self._last if asked == self._asked else None)
        self._last, self._asked = result, asked
        left, top = (
            min(max(at - self._side / 2, 0), 1 - self._side) for at in self._centre.tolist()
        )
        return Window(left, top, left + self._side, top + self._side)

    def _follow(self, result: Result, settings: ViewSettings, last: Result | None) -> None:
        now, mask = result.frame.time_s, shrink(result.small_saliency, VIDEO_SIZE) >= THRESHOLD
        elapsed_s = now - last.frame.time_s if last and not result.frame.still else 0
        fits, box = settings.magnifier == "fit", box_of(mask)
        centre, side = self._centre, self._side if fits else 1 / settings.magnification
        if box.area:
            self._seen_s, centre = now, np.array(box.centre)
            if fits:
                longer = max(box.right - box.left, box.bottom - box.top)
                side = min(max(_MARGIN * longer, 1 / MOST_MAGNIFICATION), 1)
            else:  # the middle of two pieces would be the gap between
                centre = np.array(centroid(pieces(mask)[0]))
        elif fits and (elapsed_s <= 0 or now - self._seen_s > _WAIT_S):
            side = 1
        if last is None or elapsed_s <= 0:
            self._centre, self._side = centre, side
            return
        if box.area:
            self._centre = self._centre + _movement(last.small_rgb, result.small_rgb, mask)
        pull = 1 - math.exp(-elapsed_s / _FOLLOW_S)
        self._centre = self._centre + pull * _beyond(centre - self._centre, _PLAY * self._side)
        growth = _beyond(np.log(side / self._side), _PLAY if side < 1 else 0)
        self._side = min(self._side * math.exp(pull * growth), 1)


def _beyond(error: np.ndarray, play: float) -> np.ndarray:
    return error - np.clip(error, -play, play)


def _movement(before: np.ndarray, after: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """How far the picture under ``mask`` has come, in shares of the frame."""
    places = cv2.findNonZero(mask.view(np.uint8)).reshape(-1, 2)
    places = places[np.linspace(0, len(places) - 1, _POINTS).astype(int)].astype(np.float32)
    new, old = (cv2.cvtColor(shrink(rgb, len(mask)), cv2.COLOR_RGB2GRAY) for rgb in (after, before))
    were, found, _ = cv2.calcOpticalFlowPyrLK(new, old, places, places.copy(), maxLevel=2)
    moved = (places - were)[found.ravel() > 0]
    return np.median(moved, axis=0) / mask.shape[::-1] if len(moved) else np.zeros(2)
