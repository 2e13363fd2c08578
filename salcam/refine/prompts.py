"""What a network is told besides the picture: hints of the subject, or which object is meant."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from salcam.core.patch import Point
from salcam.core.resize import averaged, shrink

PROMPT_SIZE = 64
_POINT_VARIANCE = 2.25  # of a point's bump, in prompt pixels squared


class Hints(NamedTuple):
    """Three guesses at the subject, as maps of the whole picture, each at any size."""

    initial: np.ndarray
    histogram: np.ndarray
    tracked: np.ndarray | None

    def stacked(self, side: int) -> np.ndarray:
        """``float32`` (3, side, side). No tracked mask is one half: 0 says "nothing was here"."""
        planes = np.full((3, side, side), 0.5, np.float32)
        for plane, hint in zip(planes, self, strict=True):
            if hint is not None:
                plane[:] = averaged(hint, side) if len(hint) > side else shrink(hint, side)
        return planes


def stack_prompts(rough: np.ndarray | None, points: Iterable[Point] = ()) -> np.ndarray:
    """A rough mask of any size, and a signed bump at each point, as ``float32`` (2, 64, 64)."""
    prompts = np.zeros((2, PROMPT_SIZE, PROMPT_SIZE), np.float32)
    if rough is not None:
        prompts[0] = averaged(rough, PROMPT_SIZE)
    centres = np.arange(PROMPT_SIZE) + 0.5
    for x, y, on_object in points:
        squared = (centres - x * PROMPT_SIZE) ** 2 + (centres[:, None] - y * PROMPT_SIZE) ** 2
        prompts[1] += (1 if on_object else -1) * np.exp(-squared / (2 * _POINT_VARIANCE))
    return prompts
