"""Tells the object that the camera follows from the ones that it sweeps past.

The network sees one picture at a time, so a parked car is as salient to it as the rider whom the
wearer turns to watch. In a pan, that rider holds still in the picture while all else streams by.
"""

import cv2
import numpy as np

from salcam.core.masks import FRINGE, suppress

PAN_SPEED = 0.08
"""Picture widths a second from which the scene's motion counts as a pan."""
FOLLOWED, PASSING = 0.6, 0.75
"""An object's speed along the pan, as a share of the scene's, under and over which it is each."""
_FOLLOWED_AREA = 0.15  # of all that is lit: a speck does not put out the rest


def drop_passing(answer: np.ndarray, velocity: np.ndarray) -> np.ndarray:
    """Put out the objects that pass by with the scene, if another is being followed.

    ``velocity`` is a thumbnail (h, w, 2) of how fast each place moves, in pictures a second.
    """
    coarse = cv2.resize(answer, velocity.shape[1::-1], interpolation=cv2.INTER_AREA)
    lit = coarse >= FRINGE
    count, objects = cv2.connectedComponents(lit.view(np.uint8))
    if count < 3:
        return answer
    scene = np.median(velocity[~lit], axis=0)
    if np.hypot(*scene) < PAN_SPEED:
        return answer

    along = velocity @ scene / (scene @ scene)
    area = np.bincount(objects.ravel(), coarse.ravel())[1:]
    pace = np.bincount(objects.ravel(), (coarse * along).ravel())[1:] / area
    if area[pace < FOLLOWED].sum() < _FOLLOWED_AREA * area.sum():
        return answer
    return suppress(answer, np.r_[False, pace > PASSING].take(objects), lit)
