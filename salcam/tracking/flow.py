"""Optical flow between consecutive frames, and what it fails to explain."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from salcam.core.resize import ANALYSIS_SIZE, Window, magnified, shrink

COARSE = ANALYSIS_SIZE // 4
"""Side of the thumbnails on which frames are compared."""
CHANGE = 24
"""Difference in any 8-bit channel from which a thumbnail pixel counts as changed."""
_LARGE_STEP, _LARGE_SHARE = 1.5, 0.03  # pixels in one frame, over this share of the picture

IDENTITY = np.dstack(np.meshgrid(*[np.arange(ANALYSIS_SIZE, dtype=np.float32)] * 2))
"""The motion of a scene at rest."""
COARSE_IDENTITY = IDENTITY[:COARSE, :COARSE].copy()


class DenseFlow:
    """DIS optical flow (Kroeger et al. 2016) over a stream of grey pictures of the analysis size.

    After a large motion, which the coarse flow would smear, it works twice as finely.
    """

    def __init__(self) -> None:
        self._coarse, self._fine = (
            cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST) for _ in range(2)
        )
        self._fine.setFinestScale(1)
        self._fine.setPatchStride(6)
        self._fine.setGradientDescentIterations(8)
        self._was_large = False

    def back(self, grey: np.ndarray, earlier: np.ndarray) -> np.ndarray:
        """Each pixel's (x, y) step back to the earlier picture."""
        flow = (self._fine if self._was_large else self._coarse).calc(grey, earlier, None)  # type: ignore[call-overload]
        large = np.abs(flow[4::8, 4::8]) > _LARGE_STEP
        self._was_large = np.count_nonzero(large) > _LARGE_SHARE * large.size
        return flow


def warp(values: np.ndarray, origins: np.ndarray) -> np.ndarray:
    """Move a map of an earlier frame to where ``origins`` says each pixel came from."""
    return cv2.remap(values, origins, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)  # type: ignore[call-overload]


@dataclass(frozen=True)
class Motion:
    """How one frame follows from the one before."""

    rgb: np.ndarray
    """This frame, at the analysis size."""
    origins: np.ndarray
    """(x, y) in the earlier frame of each pixel of this one, at the analysis size."""
    coarse_origins: np.ndarray
    """The same between thumbnails."""
    thumbnail: np.ndarray
    """This frame, ``uint8`` RGB."""
    expected: np.ndarray
    """The earlier frame's thumbnail, moved."""

    @cached_property
    def changed(self) -> np.ndarray:
        """``bool`` thumbnail: True where the moved earlier frame does not look like this one."""
        return differs(self.expected, self.thumbnail, CHANGE)

    def shift(self, box: Window) -> tuple[float, float]:
        """How far the middle of ``box`` has moved since the earlier frame, in picture sides."""
        x, y = (min(max(int(share * COARSE), 0), COARSE - 1) for share in box.centre)
        from_x, from_y = self.coarse_origins[y, x].tolist()
        return (x - from_x) / COARSE, (y - from_y) / COARSE


class MotionEstimator:
    """The flow from each frame back to the one before it."""

    def __init__(self) -> None:
        self._flow = DenseFlow()
        self._previous: tuple[np.ndarray, np.ndarray] | None = None

    def update(self, small_rgb: np.ndarray, half_rgb: np.ndarray, fresh: bool) -> Motion:
        """Take the next frame, at the analysis size and at half of it; if ``fresh``, a first."""
        grey = cv2.cvtColor(small_rgb, cv2.COLOR_RGB2GRAY)
        thumbnail = shrink(half_rgb, COARSE)
        previous, self._previous = self._previous, (grey, thumbnail)
        if fresh or previous is None:
            return Motion(small_rgb, IDENTITY, COARSE_IDENTITY, thumbnail, thumbnail)

        flow = self._flow.back(grey, previous[0])
        coarse = magnified(flow, Window(), (COARSE, COARSE)) * (COARSE / ANALYSIS_SIZE)
        coarse += COARSE_IDENTITY
        origins, expected = cv2.add(flow, IDENTITY), warp(previous[1], coarse)
        return Motion(small_rgb, origins, coarse, thumbnail, expected)


def differs(one: np.ndarray, other: np.ndarray, by: int) -> np.ndarray:
    """Where two ``uint8`` RGB pictures are more than ``by`` apart in any channel."""
    return cv2.inRange(cv2.absdiff(one, other), (0, 0, 0), (by, by, by)) == 0
