"""Tells what moves of its own accord from the scenery, however the camera moves.

Speeds here are in picture sides a second.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from salcam.core.masks import FRINGE
from salcam.core.resize import averaged
from salcam.tracking.flow import COARSE, Motion, identity, warp

PAN_SPEED = 0.08
"""The scene's speed from which the camera is taken to pan."""
OWN_SPEED = 0.03
"""The speed against the scene from which a place moves of its own accord."""
PASSING = 0.75
"""In a pan, what keeps up this share of the scene's speed is scenery, or is nearer than it."""
_VELOCITY_MEMORY_S, _HISTORY_S = 0.15, 3.0
_LASTING = 0.6  # before a still camera, an object must have moved for this share of late
_FIT_STEP, _FIT_TRIES = 4, 20  # the scene's motion is fitted to every fourth cell


class Movement(NamedTuple):
    """``bool`` maps of a thumbnail's size."""

    moving: np.ndarray
    """What moves against the scene."""
    followed: np.ndarray
    """The part of that which holds still in the picture, while the camera pans."""


class Movers:
    """Each place's velocity, and how much of late it has moved against the scene."""

    def __init__(self) -> None:
        self._velocity: np.ndarray = np.zeros((COARSE, COARSE, 2), np.float32)
        self._history = np.zeros((COARSE, COARSE), np.float32)
        self._age_s = self._judged_s = 0.0

    def advance(self, motion: Motion, elapsed_s: float) -> None:
        if not elapsed_s:
            return
        self._age_s += elapsed_s
        origins = motion.coarse_origins
        self._history = warp(self._history, origins)
        kept = _kept(elapsed_s, self._age_s, _VELOCITY_MEMORY_S)
        carried, step = warp(self._velocity, origins), identity(COARSE) - origins
        self._velocity = cv2.addWeighted(carried, kept, step, (1 - kept) / (COARSE * elapsed_s), 0)

    def judge(self, subject: np.ndarray | None) -> Movement | None:
        """What moves in the present frame, given where the subject was; None in a first frame."""
        if self._age_s == self._judged_s or subject is None:
            return None
        velocity = self._velocity
        lit = averaged(subject, COARSE) >= FRINGE
        scene = _scene_velocity(velocity, ~lit)
        speed = _speed(scene)
        moving = _speed(velocity - scene) > OWN_SPEED
        if panning := bool(speed.mean() > PAN_SPEED):
            moving &= np.einsum("yxc,yxc->yx", velocity, scene) < PASSING * speed**2
        elapsed_s = self._age_s - self._judged_s
        kept = _kept(elapsed_s, self._age_s, _HISTORY_S)
        known = min(2 * _VELOCITY_MEMORY_S / elapsed_s, 1)  # the velocity says nothing of earlier
        self._history = history = kept * self._history + np.float32((1 - kept) * known) * moving
        self._judged_s = self._age_s
        if not panning:
            # An arm that reaches in moves too, but what it reaches for is still the subject.
            moving = (history > _LASTING) & wholly_in_view(lit)
        steady = _speed(velocity) < speed / 2
        followed = moving & steady & (history > _LASTING / 2) & panning
        return Movement(moving, followed)


def wholly_in_view(cells: np.ndarray) -> np.ndarray:
    """The pieces that do not touch the border."""
    framed = cv2.copyMakeBorder(cells.view(np.uint8), 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=1)
    cv2.floodFill(framed, None, (0, 0), 0, flags=8)
    return framed[1:-1, 1:-1].view(bool)


def _speed(velocity: np.ndarray) -> np.ndarray:
    return np.sqrt(velocity[..., 0] ** 2 + velocity[..., 1] ** 2)


def _kept(elapsed_s: float, age_s: float, memory_s: float) -> float:
    """The past's weight in a running mean. Early in a shot there is little past, and it is less."""
    return 1 - math.expm1(-elapsed_s / memory_s) / math.expm1(-age_s / memory_s)


def _scene_velocity(velocity: np.ndarray, background: np.ndarray) -> np.ndarray:
    """The velocity that the camera's motion gives each place, by the background's homography."""
    sampled = np.s_[_FIT_STEP // 2 :: _FIT_STEP, _FIT_STEP // 2 :: _FIT_STEP]
    places, speeds = (each[sampled][background[sampled]] for each in (identity(COARSE), velocity))
    if 2 * np.count_nonzero(_speed(speeds) < OWN_SPEED / 4) > len(speeds):  # the camera is still
        return np.zeros_like(velocity)
    # Any short time will do: in this one, a speed of 1 moves a place by one cell.
    homography = None
    if len(places) > 16:
        homography, _ = cv2.findHomography(places, places + speeds, cv2.LMEDS, maxIters=_FIT_TRIES)
    if homography is None:
        return velocity
    return cv2.perspectiveTransform(identity(COARSE), homography) - identity(COARSE)
