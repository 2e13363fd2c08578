"""Carries keyframe answers along the optical flow, and blends new ones in."""

import math

import cv2
import numpy as np

from salcam.core.masks import FRINGE, THRESHOLD
from salcam.tracking.flow import IDENTITY, Motion, warp
from salcam.tracking.morphing import morphed
from salcam.tracking.palette import Palette
from salcam.tracking.settings import TrackingSettings

_PEOPLE_FADE_S = 0.4  # a person whom one keyframe misses stays bright
_SAMPLED = np.s_[3::6, 3::6]
_SAMPLED_IDENTITY = IDENTITY[_SAMPLED].copy()


class Tracker:
    """The subject's and people's maps in the present frame of one shot, at the analysis size."""

    def __init__(self, settings: TrackingSettings) -> None:
        self._settings = settings
        self._answer: np.ndarray | None = None
        self._people: np.ndarray | None = None
        self._smoothed: np.ndarray | None = None
        self._palette: Palette | None = None
        self._since_asked: np.ndarray | None = None
        """While an answer is awaited: where each pixel was in its keyframe."""
        self._carried_s, self._has_people = 0.0, False
        self._rgb = np.empty(0, np.uint8)

    @property
    def answer(self) -> np.ndarray | None:
        """The latest keyframe's subject, moved to the present frame."""
        return self._answer

    @property
    def people(self) -> np.ndarray | None:
        return self._people

    def forget(self) -> None:
        """Drop the answer, as when keyframes have begun to fail."""
        self._answer = self._people = None

    def advance(self, motion: Motion, elapsed_s: float) -> None:
        """Move everything on to the next frame."""
        self._rgb = motion.rgb
        self._carried_s += elapsed_s
        if self._answer is not None and self._smoothed is not None:
            lags = self._smoothed is not self._answer
            self._answer = self._carried(self._answer, motion.origins)
            self._smoothed = self._carried(self._smoothed, motion.origins) if lags else self._answer
        if self._people is not None and self._has_people:
            self._people = warp(self._people, motion.origins)
        if self._since_asked is not None:
            self._since_asked = warp(self._since_asked, motion.origins)

    def expect(self) -> None:
        """Note that the present frame is a keyframe whose answer will come late."""
        self._since_asked = IDENTITY

    def accept(
        self, subject: np.ndarray, people: np.ndarray | None, rgb: np.ndarray, levels: np.ndarray
    ) -> None:
        """Take a keyframe's answer, with its picture and that picture's colour levels."""
        origins, self._since_asked = self._since_asked, None
        self._palette = Palette(rgb, levels, subject)
        if origins is not None:
            subject = self._carried(subject, origins)
            people = None if people is None else warp(people, origins)
        if people is not None and self._people is not None:
            people = np.maximum(people, self._people * math.exp(-self._carried_s / _PEOPLE_FADE_S))
        self._answer, self._people, self._carried_s = subject, people, 0
        self._has_people = people is not None and people.max() >= FRINGE

    def blend(self, elapsed_s: float) -> np.ndarray | None:
        """Ease what is shown towards the answer, and return it; None before any answer."""
        if self._smoothed is None or self._answer is None or not self._settings.smoothing_s:
            self._smoothed = self._answer
        elif self._smoothed is not self._answer:
            kept = math.exp(-elapsed_s / self._settings.smoothing_s)
            self._smoothed = morphed(self._smoothed, self._answer, kept)
        return self._smoothed

    def _carried(self, subject: np.ndarray, origins: np.ndarray) -> np.ndarray:
        moved = warp(subject, origins)
        if not self._settings.colour_pull or self._palette is None:
            return moved
        return self._palette.pull(moved, self._rgb, _travel(origins, moved))


def _travel(origins: np.ndarray, mask: np.ndarray) -> float:
    """How many pixels the object has moved, on average."""
    lit = (mask[_SAMPLED] >= THRESHOLD).view(np.uint8)
    steps = cv2.norm(origins[_SAMPLED].copy(), _SAMPLED_IDENTITY, cv2.NORM_L1, lit)
    return steps / max(cv2.countNonZero(lit), 1)
