"""Tells what moves of its own accord from the scenery, however the camera moves.

The network sees one picture at a time, so a parked car is as salient to it as the rider whom the
wearer turns to watch. Speeds here are in picture sides a second.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from salcam.core.masks import FRINGE
from salcam.core.objects import pieces
from salcam.core.patch import Look, Patch
from salcam.core.resize import Window, averaged, enlarge
from salcam.tracking.choosing import window_for
from salcam.tracking.flow import COARSE, COARSE_IDENTITY, Motion, warp

PAN_SPEED = 0.08
"""The scene's speed from which the camera is taken to pan."""
OWN_SPEED = 0.03
"""The speed against the scene from which a place moves of its own accord."""
PASSING = 0.75
"""In a pan, what keeps up this share of the scene's speed is scenery, or is nearer than it."""
_VELOCITY_MEMORY_S, _HABIT_MEMORY_S = 0.15, 3.0
_LASTING = 0.6  # before a still camera, an object must have moved for this share of late
_LEAST_SHARE = 0.15  # of all that is lit: a moving speck does not darken the rest
_HARDLY, _MOSTLY, _WHOLLY = 0.3, 0.5, 0.8  # shares of an object that move
_LARGEST_MISSED = 0.1  # of the picture: the network does not overlook more
_SURE = 0.5
_FIT_STEP = 4  # the scene's motion is fitted to every fourth cell


class Movement(NamedTuple):
    """``bool`` maps of a thumbnail's size."""

    moving: np.ndarray
    """What moves against the scene."""
    followed: np.ndarray
    """The part of that which holds still in the picture, while the camera pans."""


class Movers:
    """Each place's velocity, and how much of late it has moved against the scene."""

    def __init__(self) -> None:
        self._state = np.zeros((COARSE, COARSE, 3), np.float32)
        self._age_s = self._judged_s = 0.0

    def advance(self, motion: Motion, elapsed_s: float) -> None:
        if not elapsed_s:
            return
        self._age_s += elapsed_s
        self._state = warp(self._state, motion.coarse_origins)
        step = (COARSE_IDENTITY - motion.coarse_origins) / (COARSE * elapsed_s)
        kept = _kept(elapsed_s, self._age_s, _VELOCITY_MEMORY_S)
        self._state[..., :2] = kept * self._state[..., :2] + (1 - kept) * step

    def judge(self, subject: np.ndarray | None) -> Movement | None:
        """What moves in the present frame, given where the subject was; None in a first frame."""
        if self._age_s == self._judged_s or subject is None:
            return None
        velocity = self._state[..., :2]
        lit = averaged(subject, COARSE) >= FRINGE
        scene = _scene_velocity(velocity, ~lit)
        speed = np.linalg.norm(scene, axis=2)
        moving = np.linalg.norm(velocity - scene, axis=2) > OWN_SPEED
        if panning := bool(np.median(speed) > PAN_SPEED):
            moving &= np.sum(velocity * scene, axis=2) < PASSING * speed**2
        elapsed_s = self._age_s - self._judged_s
        kept = _kept(elapsed_s, self._age_s, _HABIT_MEMORY_S)
        known = min(2 * _VELOCITY_MEMORY_S / elapsed_s, 1)  # the velocity says nothing of earlier
        self._state[..., 2] = habit = kept * self._state[..., 2] + (1 - kept) * known * moving
        self._judged_s = self._age_s
        if not panning:
            # An arm that reaches in moves too, but what it reaches for is still the subject.
            moving &= (habit > _LASTING) & _wholly_in_view(lit)
        steady = np.linalg.norm(velocity, axis=2) < speed / 2
        followed = moving & steady & (habit > _HARDLY) & panning
        return Movement(moving, followed)


def favour_movers(
    answer: np.ndarray, movement: Movement, look: Look, rgb: np.ndarray
) -> np.ndarray:
    """A keyframe's answer with what the camera follows, and without what stands still beside it."""
    moving, followed = movement

    def outlined(rough: np.ndarray) -> np.ndarray | None:
        """The flow is too coarse to draw an edge, so it only prompts the network."""
        if not (box := Patch(rough).box):
            return None
        sighting = look(window_for(box, rgb), rough=Patch(rough))
        return sighting.patch.over(Window()) if sighting.confidence > _SURE else None

    coarse = averaged(answer, COARSE)
    if (
        coarse[moving].sum() <= _LEAST_SHARE * coarse.sum()
        and (missed := _lone_piece(followed)).any()
    ):
        found = outlined(enlarge(missed.astype(np.float32), answer))
        if (
            found is not None
            and np.average(moving, weights=averaged(found, COARSE) + 1e-9) > _WHOLLY
        ):
            answer = np.maximum(answer, found)
            coarse = averaged(answer, COARSE)

    objects = pieces(coarse >= FRINGE)
    if not objects or coarse[moving].sum() <= _LEAST_SHARE * coarse.sum():
        return answer
    shares = [np.average(moving[each], weights=coarse[each]) for each in objects]
    main = int(np.argmax([coarse[each & moving].sum() for each in objects]))
    if shares[main] < _WHOLLY and followed[objects[main]].mean() > _LEAST_SHARE:
        found = outlined(answer * _grown(objects[main] & moving, answer))  # it touches scenery
        if found is not None:
            elsewhere = 1 - _grown(objects[main], answer)
            answer = answer * np.maximum(elsewhere, cv2.dilate(found, np.ones((5, 5))))
            shares[main] = 1
    still = [each for each, share in zip(objects, shares, strict=True) if share < _HARDLY]
    if not still or shares[main] < _MOSTLY:
        return answer
    return answer * (1 - _grown(np.any(still, axis=0), answer))


def _lone_piece(cells: np.ndarray) -> np.ndarray:
    """The core of the largest piece, if it is small and wholly in view; else nothing."""
    for core in pieces(cv2.erode(cells.view(np.uint8), np.ones((3, 3))) > 0)[:1]:
        if core.mean() < _LARGEST_MISSED:
            return _wholly_in_view(core)
    return np.zeros_like(cells)


def _wholly_in_view(cells: np.ndarray) -> np.ndarray:
    """The pieces that do not touch the border."""
    _, labels = cv2.connectedComponents(cells.view(np.uint8))
    return ~np.isin(labels, np.r_[0, labels[0], labels[-1], labels[:, 0], labels[:, -1]])


def _grown(cells: np.ndarray, like: np.ndarray) -> np.ndarray:
    """Coarse cells, and the rim around them, as a map of the size of ``like``."""
    return enlarge(cv2.dilate(cells.astype(np.float32), np.ones((3, 3))), like)


def _kept(elapsed_s: float, age_s: float, memory_s: float) -> float:
    """The past's weight in a running mean. Early in a shot there is little past, and it is less."""
    return 1 - math.expm1(-elapsed_s / memory_s) / math.expm1(-age_s / memory_s)


def _scene_velocity(velocity: np.ndarray, background: np.ndarray) -> np.ndarray:
    """The velocity that the camera's motion gives each place, by the background's homography."""
    sampled = np.s_[_FIT_STEP // 2 :: _FIT_STEP, _FIT_STEP // 2 :: _FIT_STEP]
    places, speeds = (each[sampled][background[sampled]] for each in (COARSE_IDENTITY, velocity))
    # Any short time will do: in this one, a speed of 1 moves a place by one cell.
    homography = (
        cv2.findHomography(places, places + speeds, cv2.LMEDS)[0] if len(places) > 16 else None
    )
    if homography is None:
        return velocity
    return cv2.perspectiveTransform(COARSE_IDENTITY, homography) - COARSE_IDENTITY
