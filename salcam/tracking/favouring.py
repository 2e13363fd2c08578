"""Makes what moves the subject, ahead of the scenery beside it.

The network sees one picture at a time, so a parked car is as salient to it as the rider whom the
wearer turns to watch. The flow is too coarse to draw an edge, so it only prompts the network.
"""

import cv2
import numpy as np

from salcam.core.masks import FRINGE
from salcam.core.objects import pieces
from salcam.core.patch import Look, Patch
from salcam.core.resize import Window, averaged, enlarge
from salcam.tracking.choosing import window_for
from salcam.tracking.flow import COARSE
from salcam.tracking.movers import Movement, wholly_in_view

_LEAST_SHARE = 0.15  # of all that is lit: a moving speck does not darken the rest
_HARDLY, _MOSTLY, _WHOLLY = 0.3, 0.5, 0.8  # shares of an object that move
_LARGEST_MISSED = 0.1  # of the picture: the network does not overlook more
_SURE = 0.5  # the network's confidence


def favour_movers(
    answer: np.ndarray, movement: Movement, look: Look, rgb: np.ndarray
) -> np.ndarray:
    """A keyframe's answer with what the camera follows, and without what stands still beside it."""
    moving, followed = movement
    if not moving.any():
        return answer
    if _moving_share(answer, moving) <= _LEAST_SHARE:
        answer = _with_missed(answer, movement, look, rgb)
        if _moving_share(answer, moving) <= _LEAST_SHARE:
            return answer

    coarse = averaged(answer, COARSE)
    objects = pieces(coarse >= FRINGE)
    if not objects:
        return answer
    shares = [np.average(moving[each], weights=coarse[each]) for each in objects]
    main = int(np.argmax([coarse[each & moving].sum() for each in objects]))
    touches_scenery = shares[main] < _WHOLLY and followed[objects[main]].mean() > _LEAST_SHARE
    if touches_scenery and (
        found := _outlined(answer * _grown(objects[main] & moving, answer), look, rgb)
    ):
        with_rim = cv2.dilate(found.over(Window(), answer.shape), np.ones((5, 5)))
        answer = answer * np.maximum(1 - _grown(objects[main], answer), with_rim)
        shares[main] = 1
    still = [each for each, share in zip(objects, shares, strict=True) if share < _HARDLY]
    if not still or shares[main] < _MOSTLY:
        return answer
    return answer * (1 - _grown(np.any(still, axis=0), answer))


def _with_missed(answer: np.ndarray, movement: Movement, look: Look, rgb: np.ndarray) -> np.ndarray:
    """Add the small thing that the camera follows, if there is one."""
    cores = pieces(cv2.erode(movement.followed.view(np.uint8), np.ones((3, 3))) > 0)
    if cores and cores[0].mean() < _LARGEST_MISSED:
        found = _outlined(enlarge(wholly_in_view(cores[0]).astype(np.float32), answer), look, rgb)
        missed = found.over(Window(), answer.shape) if found else 0 * answer
        if _moving_share(missed, movement.moving) > _WHOLLY:
            return np.maximum(answer, missed)
    return answer


def _outlined(rough: np.ndarray, look: Look, rgb: np.ndarray) -> Patch | None:
    """The object that a rough mask lies on, if the network is sure of it."""
    prompt = Patch(rough)
    if not prompt.box:
        return None
    sighting = look(window_for(prompt.box, rgb), rough=prompt)
    return sighting.patch if sighting.confidence > _SURE else None


def _moving_share(values: np.ndarray, moving: np.ndarray) -> float:
    coarse = averaged(values, COARSE)
    coarse[coarse < FRINGE] = 0
    return float(coarse[moving].sum() / max(coarse.sum(), 1e-6))


def _grown(cells: np.ndarray, like: np.ndarray) -> np.ndarray:
    """Coarse cells, and the rim around them, as a map of the size of ``like``."""
    return enlarge(cv2.dilate(cells.astype(np.float32), np.ones((3, 3))), like)
