"""What a network is told besides the picture: hints of the subject, or which object is meant."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from salcam.core.patch import Point
from salcam.core.resize import averaged

PROMPT_SIZE = 64
_POINT_VARIANCE = 2.25  # of a point's bump, in prompt pixels squared


class Hints(NamedTuple):
    """Three guesses at the subject, as maps of the analysis size."""

    initial: np.ndarray
    histogram: np.ndarray
    tracked: np.ndarray | None

    def stacked(self) -> np.ndarray:
        """``float32`` (3, H, W). No tracked mask is one half, as 0 says that nothing was there."""
        past = np.full_like(self.initial, 0.5) if self.tracked is None else self.tracked
        return np.stack([self.initial, self.histogram, past])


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
