"""Carries keyframe answers along the optical flow, and blends new ones in."""

import math

import cv2
import numpy as np

from salcam.frame import enlarge
from salcam.tracking.flow import COARSE, COARSE_IDENTITY, IDENTITY, Motion, warp
from salcam.tracking.following import drop_passing
from salcam.tracking.settings import TrackingSettings

_VELOCITY_MEMORY_S = 0.15


class Tracker:
    """The object's map in the present frame of one shot. Maps are at the analysis size."""

    def __init__(self, settings: TrackingSettings) -> None:
        self._settings = settings
        self.answer: np.ndarray | None = None
        """The latest keyframe's answer, moved to the present frame."""
        self._shown: np.ndarray | None = None
        self._since_keyframe: np.ndarray | None = None
        self._doubt = np.zeros((COARSE, COARSE), np.float32)
        self._velocity = np.zeros((COARSE, COARSE, 2), np.float32)

    def advance(self, motion: Motion, elapsed_s: float) -> None:
        """Move everything on to the next frame."""
        self.answer, self._shown, self._since_keyframe = (
            None if carried is None else warp(carried, motion.origins)
            for carried in (self.answer, self._shown, self._since_keyframe)
        )
        np.maximum(self._doubt, motion.changed, out=self._doubt)
        if elapsed_s:
            step = (COARSE_IDENTITY - motion.coarse_origins) / (COARSE * elapsed_s)
            carried = warp(self._velocity, motion.coarse_origins)
            self._velocity = _ease(carried, step, elapsed_s, _VELOCITY_MEMORY_S)

    def expect(self) -> None:
        """Note that the present frame is a keyframe whose answer will come late."""
        self._since_keyframe = IDENTITY

    def accept(self, answer: np.ndarray) -> None:
        """Take a keyframe's answer."""
        if self._since_keyframe is not None:
            answer, self._since_keyframe = warp(answer, self._since_keyframe), None
        if self._settings.favour_followed:
            answer = drop_passing(answer, self._velocity)
        self.answer = answer
        if self._shown is not None:
            # Where the flow lost track, the past is a ghost and not worth blending with.
            doubt = enlarge(cv2.dilate(self._doubt, np.ones((3, 3))), answer)
            self._shown = cv2.blendLinear(answer, self._shown, doubt, 1 - doubt)
        self._doubt[:] = 0

    def blend(self, elapsed_s: float) -> np.ndarray | None:
        """Ease what is shown towards the answer, and return it; None before any answer."""
        if self._shown is None or self.answer is None or not self._settings.smoothing_s:
            self._shown = self.answer
        else:
            self._shown = _ease(self._shown, self.answer, elapsed_s, self._settings.smoothing_s)
        return self._shown


def _ease(past: np.ndarray, goal: np.ndarray, elapsed_s: float, constant_s: float) -> np.ndarray:
    kept = math.exp(-elapsed_s / constant_s)
    return cv2.addWeighted(past, kept, goal, 1 - kept, 0)
