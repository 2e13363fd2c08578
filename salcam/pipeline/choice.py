"""The user's choice: the points that wait for their frame, and the object that they name."""

import math
from dataclasses import replace
from numbers import Real
from typing import Literal, NamedTuple

import numpy as np

from salcam.core.errors import SalcamError
from salcam.core.patch import Point
from salcam.core.result import Result
from salcam.tracking.follower import Follower

type Part = Literal["add", "remove"]
_VIDEO_MAP, _PHOTO_MAP = 640, 2048  # the most pixels along a side of the chosen object's map


class _Request(NamedTuple):
    at_s: float
    point: Point
    is_part: bool


class UserChoice:
    def __init__(self) -> None:
        self._requests: list[_Request] = []
        self._follower: Follower | None = None

    def request(self, x: float, y: float, part: Part | None, at_s: float | None) -> None:
        if not all(isinstance(share, Real) and 0 <= share <= 1 for share in (x, y)):
            raise SalcamError(
                f"Cannot choose at {x!r:.20}, {y!r:.20}. A place is two shares of the picture's "
                "width and height, each from 0 to 1: its centre is 0.5, 0.5."
            )
        if part not in (None, "add", "remove"):
            raise SalcamError(f'part must be "add", "remove" or None, not {part!r:.40}.')
        if at_s is not None and not (isinstance(at_s, Real) and math.isfinite(at_s)):
            raise SalcamError(f"at_s must be a time in seconds, not {at_s!r:.40}.")
        point = Point(float(x), float(y), part != "remove")
        self._requests.append(_Request(-math.inf if at_s is None else at_s, point, bool(part)))
        self._requests.sort(key=lambda request: request.at_s)

    def follower_at(self, time_s: float, after_cut: bool) -> Follower | None:
        """The follower for a frame, once it has been given the points that are due."""
        if self._follower and after_cut:
            self._follower.cut()
        while self._requests and self._requests[0].at_s <= time_s + 1e-3:
            _, point, is_part = self._requests.pop(0)
            if is_part and self._follower:
                self._follower.add_point(point)
            elif point.on_object:
                self._follower = Follower(point)
        return self._follower


def with_choice(unaided: Result, follower: Follower) -> Result:
    """The result in which the chosen object is the subject, once it has been looked for."""
    if not follower.has_begun:
        return unaided
    others = None if unaided.keyframe_age_s is None else unaided.small_saliency
    if follower.patch is None:
        nothing = np.zeros(unaided.small_rgb.shape[:2], np.float32)
        return replace(unaided, small_saliency=nothing, small_others=others, choice="lost")
    frame = unaided.frame
    most = min(_PHOTO_MAP if frame.still else _VIDEO_MAP, max(frame.rgb.shape[:2]))
    subject = follower.patch.whole(most)
    return replace(unaided, small_saliency=subject, small_others=others, choice="following")
