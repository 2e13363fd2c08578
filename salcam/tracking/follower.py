"""Follows the object that the user chose, in a window of its own, and knows when it is lost."""

import itertools
import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from salcam.core.frame import Frame
from salcam.core.patch import Look, Patch, Point, Sighting
from salcam.core.resize import Window, cropped, shrink, window_around
from salcam.tracking.choosing import (
    amend,
    define,
    follow,
    pick,
    search,
    side_of,
    whole_of,
    window_for,
)
from salcam.tracking.flow import DenseFlow, Motion, origins_of, warp
from salcam.tracking.memory import KEPT_FROM, REAPPEARS_FROM, Memory

_OPEN_S = 0.6  # one point is ambiguous: for this long, motion may show it to be on a part
_JUST_S, _NEAR, _BORDER = 1.0, 0.2, 0.02  # seconds, and shares of the picture
_SEARCHED = [Window(), *(Window(x, y, x + 0.6, y + 0.6) for y in (0, 0.4) for x in (0, 0.4))]


class Task(NamedTuple):
    """What a keyframe is to do for the follower. ``run`` changes nothing, and suits any thread."""

    run: Callable[[Look], Sighting]
    frame: Frame
    points: int
    """How many of the user's points it deals with."""


class Follower:
    """One choice, from its first point until it is let go. It outlives cuts."""

    def __init__(self, point: Point) -> None:
        self.patch: Patch | None = None
        """The object in the present frame; None until it is found, and while it is lost."""
        self.id = 0
        """The object's id among the others in view; 0 until it has one."""
        self._waiting = [point]
        self._memory: Memory | None = None
        self._looked_s = self._patch_s = self._open_until_s = -math.inf
        self._last_place: Window | None = None
        self._searched = itertools.cycle(_SEARCHED)
        self._velocity = np.zeros(2)
        self._off_centre = np.zeros(2)
        """From the object to its window's centre. The flow would take a jump for motion."""
        self._flow, self._grey = DenseFlow(), np.empty(0, np.uint8)

    @property
    def has_begun(self) -> bool:
        """Whether its first point has been looked at."""
        return self._memory is not None

    def add_point(self, point: Point) -> None:
        if point.on_object or self.patch or self._waiting:  # else there is nothing to take from
            self._waiting.append(point)

    def cut(self) -> None:
        """The next frame has nothing to do with the last."""
        self.patch, self._last_place, self._looked_s = None, None, -math.inf
        self._searched = itertools.cycle(_SEARCHED)

    def advance(self, frame: Frame, motion: Motion) -> None:
        """Carry the object on to this frame, by the flow in a window that moves with it."""
        if self.patch is None:
            if (place := self._last_place) and not self._is_just_hidden(frame.time_s):
                self._last_place = place.moved(*motion.shift(place))
            return
        before, elapsed_s = self.patch, frame.time_s - self._patch_s
        start = np.array((before.box or before.window).centre)
        side = side_of(before.window, frame.rgb)
        centre = start + self._off_centre + self._velocity * elapsed_s
        window = window_around(tuple(centre), side, frame.rgb)
        grey = _grey(frame, window)
        origins = origins_of(self._flow.back(grey, self._grey), len(before.values))
        self.patch = Patch(warp(before.values, origins), window)
        self._grey, self._patch_s = grey, frame.time_s
        if self.patch.box and elapsed_s > 0:
            self._velocity = (self._velocity + (self.patch.box.centre - start) / elapsed_s) / 2

    def is_due(self, time_s: float, interval_s: float) -> bool:
        return bool(self._waiting) or time_s - self._looked_s + 1e-3 >= interval_s

    def task(
        self, frame: Frame, moving: np.ndarray | None = None, standing_out: np.ndarray | None = None
    ) -> Task:
        """What to look for in this frame, given what moves in it and what stands out."""
        rgb, patch, self._looked_s = frame.rgb, self.patch, frame.time_s
        memory = self._memory.appearances if self._memory else []
        if self._waiting:
            run = partial(_take_points, rgb=rgb, patch=patch, points=tuple(self._waiting))
        elif not patch:
            windows = [next(self._searched)]
            if self._last_place:
                windows.append(window_for(self._last_place, rgb))
            run = partial(search, rgb=rgb, windows=windows, memory=memory)
        elif (
            frame.time_s < self._open_until_s
            and self._memory
            and moving is not None
            and standing_out is not None
            and (whole := whole_of(patch, standing_out, moving, self._memory.first_confidence))
        ):
            run = partial(define, rgb=rgb, patch=whole)
        else:
            run = partial(follow, rgb=rgb, carried=patch, memory=memory, moving=moving)
        return Task(run, frame, len(self._waiting))

    def accept(self, task: Task, sighting: Sighting) -> None:
        """Take what the task found. If that is late, the next ``advance`` brings it up to date."""
        time_s, patch = task.frame.time_s, sighting.patch
        del self._waiting[: task.points]
        if sighting.defining or not self._memory:
            is_one_point = task.points == 1 and not self._memory
            self._open_until_s = time_s + _OPEN_S if is_one_point else -math.inf
            self._memory = Memory(sighting, time_s)
        elif patch.box and self._memory.recognises(
            sighting, self._least_confidence(patch.box, time_s)
        ):
            self._memory.add(sighting, time_s)
        else:
            self.patch = None
            return
        if self.patch is None:
            self._velocity = np.zeros(2)
        self.patch, self._last_place = patch if patch.box else None, patch.box
        self._off_centre = np.subtract(patch.window.centre, (patch.box or patch.window).centre)
        self._grey, self._patch_s = _grey(task.frame, patch.window), time_s

    def _is_just_hidden(self, time_s: float) -> bool:
        """Whether it was lost a moment ago, and not by leaving the picture."""
        place = self._last_place
        inside = place is not None and min(place) > _BORDER and max(place) < 1 - _BORDER
        return inside and time_s - self._patch_s < _JUST_S

    def _least_confidence(self, box: Window, time_s: float) -> float | None:
        if self.patch:
            return KEPT_FROM
        near = self._last_place and math.dist(box.centre, self._last_place.centre) < _NEAR
        return REAPPEARS_FROM if near and self._is_just_hidden(time_s) else None


def _take_points(
    look: Look, rgb: np.ndarray, patch: Patch | None, points: tuple[Point, ...]
) -> Sighting:
    """The first point of an object that is not in view names it afresh; the others change it."""
    for point in points:
        sighting = amend(look, rgb, patch, point) if patch else pick(look, rgb, point)
        patch = sighting.patch
    return sighting


def _grey(frame: Frame, window: Window) -> np.ndarray:
    small = shrink(cropped(frame.rgb, window))
    return shrink(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY), len(small) // 2)
