"""Carries keyframe answers along the optical flow, and blends new ones in."""

import math

import cv2
import numpy as np

from salcam.core.masks import FRINGE, THRESHOLD
from salcam.core.objects import pieces
from salcam.core.resize import VIDEO_SIZE, shrink
from salcam.tracking.flow import COARSE, Motion, identity, origins_of, warp
from salcam.tracking.morphing import morphed
from salcam.tracking.palette import Palette
from salcam.tracking.settings import TrackingSettings

_PEOPLE_FADE_S = 0.8  # a person whom one full keyframe misses stays bright
_PEOPLE_SIZE = 2 * COARSE  # twice as fine as the network finds them


class Tracker:
    """The subject's and people's maps in the present frame of one shot."""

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

    def advance(self, rgb: np.ndarray, motion: Motion, elapsed_s: float) -> None:
        """Move everything on to the next frame, whose picture is of the size for video."""
        self._rgb = rgb
        self._carried_s += elapsed_s
        if self._answer is not None and self._smoothed is not None:
            lags = self._smoothed is not self._answer
            self._answer = self._carried(self._answer, motion.flow)
            self._smoothed = self._carried(self._smoothed, motion.flow) if lags else self._answer
        if self._people is not None and self._has_people:
            self._people = warp(self._people, origins_of(motion.flow, _PEOPLE_SIZE))
        if self._since_asked is not None:
            self._since_asked = warp(self._since_asked, origins_of(motion.flow, 2 * COARSE))

    def expect(self) -> None:
        """Note that the present frame is a keyframe whose answer will come late."""
        self._since_asked = identity(2 * COARSE)

    def accept(
        self, subject: np.ndarray, people: np.ndarray | None, rgb: np.ndarray, levels: np.ndarray
    ) -> np.ndarray:
        """Take a keyframe's answer, with its picture and that picture's colour levels.

        Returns the new ``answer``. If it has not looked for ``people``, those found before stay.
        """
        origins, self._since_asked = self._since_asked, None
        flow = None if origins is None else origins - identity(len(origins))
        subject = shrink(subject, VIDEO_SIZE)
        self._palette = Palette(rgb, levels, subject)
        self._answer = subject if flow is None else self._carried(subject, flow)
        if people is not None:
            self._accept_people(people, flow)
        return self._answer

    def _accept_people(self, people: np.ndarray, flow: np.ndarray | None) -> None:
        people = shrink(people, _PEOPLE_SIZE)
        if flow is not None:
            people = warp(people, origins_of(flow, _PEOPLE_SIZE))
        if self._people is not None:
            kept = math.exp(-self._carried_s / _PEOPLE_FADE_S)
            for person in pieces(self._people >= FRINGE):
                if people[person].max() < THRESHOLD:  # missed: one who is found leaves no trail
                    people = np.maximum(people, self._people * person * kept)
        self._people, self._carried_s, self._has_people = people, 0, people.max() >= FRINGE

    def blend(self, elapsed_s: float) -> np.ndarray | None:
        """Ease what is shown towards the answer, and return it; None before any answer."""
        if self._smoothed is None or self._answer is None or not self._settings.smoothing_s:
            self._smoothed = self._answer
        elif self._smoothed is not self._answer:
            kept = math.exp(-elapsed_s / self._settings.smoothing_s)
            self._smoothed = morphed(self._smoothed, self._answer, kept)
        return self._smoothed

    def _carried(self, subject: np.ndarray, flow: np.ndarray) -> np.ndarray:
        moved = warp(subject, origins_of(flow, VIDEO_SIZE))
        if self._settings.colour_pull and self._palette:
            self._palette.pull(moved, self._rgb, _travel(flow, moved))
        return moved


def _travel(flow: np.ndarray, mask: np.ndarray) -> float:
    """How far the object has moved on average, as a share of the picture's side."""
    step = len(mask) // len(flow)
    lit = (mask[step // 2 :: step, step // 2 :: step] >= THRESHOLD).view(np.uint8)
    return cv2.norm(flow, cv2.NORM_L1, lit) / max(cv2.countNonZero(lit), 1) / len(flow)
