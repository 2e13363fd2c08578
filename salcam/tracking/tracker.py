"""Carries keyframe answers along the optical flow, and blends new ones in."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from salcam.core.resize import enlarge
from salcam.tracking.flow import COARSE, COARSE_IDENTITY, IDENTITY, Motion, warp
from salcam.tracking.following import drop_passing
from salcam.tracking.pacing import paced
from salcam.tracking.palette import Palette
from salcam.tracking.settings import TrackingSettings

_VELOCITY_MEMORY_S = 0.15
_PEOPLE_FADE_S = 0.4  # a person whom one keyframe misses stays bright
# Trimming a mask that is about to be replaced anyway would make its area pulse.
_TRAIL_AFTER_S = 0.2


@dataclass
class _LateKeyframe:
    """A keyframe whose answer is late, and what has happened since."""

    thumbnail: np.ndarray
    origins: np.ndarray
    changed: np.ndarray


class Tracker:
    """The object's map in the present frame of one shot. Maps are at the analysis size."""

    def __init__(self, settings: TrackingSettings) -> None:
        self._settings = settings
        self._answer: np.ndarray | None = None
        self._smoothed: np.ndarray | None = None
        self.people: np.ndarray | None = None
        """The people's map, moved to the present frame."""
        self._answered = False
        self._late: _LateKeyframe | None = None
        self._carried_s = 0.0
        self._thumbnail = np.zeros((COARSE, COARSE, 3), np.uint8)
        self._unexplained = np.zeros((COARSE, COARSE), bool)
        self._velocity = np.zeros((COARSE, COARSE, 2), np.float32)

    @property
    def answer(self) -> np.ndarray | None:
        """The latest keyframe's answer, moved to the present frame."""
        return self._answer

    def forget(self) -> None:
        """Drop the answer, as when keyframes have begun to fail."""
        self._answer = self.people = None

    def advance(self, motion: Motion, elapsed_s: float) -> None:
        """Move everything on to the next frame."""
        self._thumbnail = motion.thumbnail
        self._carried_s += elapsed_s
        self._unexplained |= motion.changed
        if self._answer is not None and self._smoothed is not None:
            moved = [warp(carried, motion.origins) for carried in (self._answer, self._smoothed)]
            if self._carried_s > _TRAIL_AFTER_S:
                moved = self._without_trail(self._unexplained, *moved)
            self._answer, self._smoothed = moved
        if self.people is not None:
            self.people = warp(self.people, motion.origins)
        if self._late:
            self._late.origins = warp(self._late.origins, motion.origins)
            self._late.changed |= motion.changed
        if elapsed_s:
            step = (COARSE_IDENTITY - motion.coarse_origins) / (COARSE * elapsed_s)
            carried = warp(self._velocity, motion.coarse_origins)
            self._velocity = _ease(carried, step, elapsed_s, _VELOCITY_MEMORY_S)

    def expect(self) -> None:
        """Note that the present frame is a keyframe whose answer will come late."""
        self._late = _LateKeyframe(self._thumbnail, IDENTITY, np.zeros_like(self._unexplained))

    def accept(self, answer: np.ndarray, people: np.ndarray | None) -> None:
        """Take a keyframe's answer."""
        late, self._late = self._late, None
        self._palette = Palette(late.thumbnail if late else self._thumbnail, answer)
        if late:
            (answer,) = self._without_trail(late.changed, warp(answer, late.origins))
            people = None if people is None else warp(people, late.origins)
        if people is not None and self.people is not None:
            people = np.maximum(people, self.people * math.exp(-self._carried_s / _PEOPLE_FADE_S))
        self.people, self._answered = people, True
        if self._settings.favour_followed:
            answer = drop_passing(answer, self._velocity)
        self._answer, self._carried_s = answer, 0

    def blend(self, elapsed_s: float) -> np.ndarray | None:
        """Ease what is shown towards the answer, and return it; None before any answer."""
        answered, self._answered = self._answered, False
        if self._smoothed is None or self._answer is None or not self._settings.smoothing_s:
            self._smoothed = self._answer
        else:
            eased = _ease(self._smoothed, self._answer, elapsed_s, self._settings.smoothing_s)
            if answered:  # where the flow lost track, the past is not worth blending with
                lost = enlarge(
                    cv2.dilate(self._unexplained.astype(np.float32), np.ones((3, 3))), eased
                )
                eased = cv2.blendLinear(self._answer, eased, lost, 1 - lost)
            self._smoothed = paced(self._smoothed, eased, elapsed_s)
        if answered:
            self._unexplained[:] = False
        return self._smoothed

    def _without_trail(self, changed: np.ndarray, *maps: np.ndarray) -> list[np.ndarray]:
        """Ground that an object uncovers has no past, so the flow leaves the object's on it."""
        kept = ~(changed & self._palette.foreign(self._thumbnail))
        weight = enlarge(kept.astype(np.float32), maps[0])
        return [values * weight for values in maps]


def _ease(past: np.ndarray, goal: np.ndarray, elapsed_s: float, constant_s: float) -> np.ndarray:
    kept = math.exp(-elapsed_s / constant_s)
    return cv2.addWeighted(past, kept, goal, 1 - kept, 0)
