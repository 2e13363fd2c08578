"""Carries keyframe answers along the optical flow, and blends new ones in."""

import math

import cv2
import numpy as np

from salcam.tracking.flow import COARSE, IDENTITY, Motion, warp
from salcam.tracking.settings import TrackingSettings


class Tracker:
    """The object's map in the present frame of one shot. Maps are at the analysis size."""

    def __init__(self, settings: TrackingSettings) -> None:
        self._settings = settings
        self.answer: np.ndarray | None = None
        """The latest keyframe's answer, moved to the present frame."""
        self._shown: np.ndarray | None = None
        self._since_keyframe: np.ndarray | None = None
        self._doubt = np.zeros((COARSE, COARSE), np.float32)

    def advance(self, motion: Motion) -> None:
        """Move everything on to the next frame."""
        self.answer, self._shown, self._since_keyframe = (
            None if carried is None else warp(carried, motion.origins)
            for carried in (self.answer, self._shown, self._since_keyframe)
        )
        np.maximum(self._doubt, motion.changed, out=self._doubt)

    def expect(self) -> None:
        """Note that the present frame is a keyframe whose answer will come late."""
        self._since_keyframe = IDENTITY

    def accept(self, answer: np.ndarray) -> None:
        """Take a keyframe's answer."""
        if self._since_keyframe is not None:
            answer, self._since_keyframe = warp(answer, self._since_keyframe), None
        self.answer = answer
        self._doubt[:] = 0

    def blend(self, elapsed_s: float) -> np.ndarray | None:
        """Ease what is shown towards the answer, and return it; None before any answer."""
        if self._shown is None or self.answer is None or not self._settings.smoothing_s:
            self._shown = self.answer
        else:
            kept = math.exp(-elapsed_s / self._settings.smoothing_s)
            self._shown = cv2.addWeighted(self._shown, kept, self.answer, 1 - kept, 0)
        return self._shown
