"""Optical flow between consecutive frames, and what it fails to explain."""

from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

from salcam.core.resize import VIDEO_SIZE, Window, shrink

COARSE = VIDEO_SIZE // 4
"""Side of the thumbnails on which frames are compared."""
CHANGE = 24
"""Difference in any 8-bit channel from which a thumbnail pixel counts as changed."""
_LARGE_STEP, _LARGE_SHARE = 0.006, 0.03  # of the side in one frame, over this share of the picture


@cache
def identity(side: int) -> np.ndarray:
    """The origins of a scene at rest: each pixel's own (x, y)."""
    return np.dstack(np.meshgrid(*[np.arange(side, dtype=np.float32)] * 2))


class DenseFlow:
    """DIS optical flow (Kroeger et al. 2016) over a stream of square grey pictures.

    It works at half their size; after a large motion, which that would smear, at their full size.
    """

    def __init__(self) -> None:
        self._dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._dis.setFinestScale(0)
        self._dis.setGradientDescentIterations(8)
        self._was_large = False

    def back(self, grey: np.ndarray, earlier: np.ndarray) -> np.ndarray:
        """Each place's (x, y) step back to the earlier picture, in pixels of the flow's grid."""
        if not self._was_large:
            grey, earlier = (shrink(each, len(each) // 2) for each in (grey, earlier))
        self._dis.setPatchStride(5 if self._was_large else 6)
        flow = self._dis.calc(grey, earlier, None)  # type: ignore[call-overload]
        large = np.abs(flow) > _LARGE_STEP * len(flow)
        self._was_large = np.count_nonzero(large) > _LARGE_SHARE * large.size
        return flow


def origins_of(flow: np.ndarray, side: int) -> np.ndarray:
    """(x, y) in the earlier picture of each pixel of this one, on a grid of any ``side``."""
    return cv2.scaleAdd(shrink(flow, side), side / len(flow), identity(side))


def warp(values: np.ndarray, origins: np.ndarray) -> np.ndarray:
    """Move a map of an earlier frame to where ``origins`` says each pixel came from."""
    return cv2.remap(values, origins, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)


@dataclass(frozen=True)
class Motion:
    """How one frame follows from the one before."""

    flow: np.ndarray
    """As ``DenseFlow.back`` gives it."""
    coarse_origins: np.ndarray
    """(x, y) in the earlier frame's thumbnail of each pixel of this one's."""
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

    def update(self, half_rgb: np.ndarray, thumbnail: np.ndarray, fresh: bool) -> Motion:
        """Take the next frame, at twice a thumbnail's size and at that; if ``fresh``, a first."""
        grey = cv2.cvtColor(half_rgb, cv2.COLOR_RGB2GRAY)
        previous, self._previous = self._previous, (grey, thumbnail)
        if fresh or previous is None:
            return Motion(0 * identity(COARSE), identity(COARSE), thumbnail, thumbnail)
        flow = self._flow.back(grey, previous[0])
        origins = origins_of(flow, COARSE)
        return Motion(flow, origins, thumbnail, warp(previous[1], origins))


def differs(one: np.ndarray, other: np.ndarray, by: int) -> np.ndarray:
    """Where two ``uint8`` RGB pictures are more than ``by`` apart in any channel."""
    return cv2.inRange(cv2.absdiff(one, other), (0, 0, 0), (by, by, by)) == 0
