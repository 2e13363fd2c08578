"""Optical flow between consecutive frames, and what it fails to explain."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np

from salcam.core.resize import ANALYSIS_SIZE, Window, shrink

COARSE = ANALYSIS_SIZE // 4
"""Side of the thumbnails on which frames are compared."""
CHANGE = 24
"""Difference in any 8-bit channel from which a thumbnail pixel counts as changed."""

IDENTITY = np.dstack(np.meshgrid(*[np.arange(ANALYSIS_SIZE, dtype=np.float32)] * 2))
"""The motion of a scene at rest."""
COARSE_IDENTITY = IDENTITY[:COARSE, :COARSE].copy()


def dense_flow() -> Any:
    """DIS optical flow (Kroeger et al. 2016), at its fastest."""
    return cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)


def origins_of(flow: np.ndarray) -> np.ndarray:
    """Where each pixel came from, given the flow back to the earlier frame."""
    return cv2.add(flow, IDENTITY)


def warp(values: np.ndarray, origins: np.ndarray) -> np.ndarray:
    """Move a map of an earlier frame to where ``origins`` says each pixel came from."""
    return cv2.remap(values, origins, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)  # type: ignore[call-overload]


@dataclass(frozen=True)
class Motion:
    """How one frame follows from the one before."""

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
        self._dis = dense_flow()
        self._previous: tuple[np.ndarray, np.ndarray] | None = None

    def update(self, small_rgb: np.ndarray, half_rgb: np.ndarray, fresh: bool) -> Motion:
        """Take the next frame, at the analysis size and at half of it; if ``fresh``, a first."""
        grey = cv2.cvtColor(small_rgb, cv2.COLOR_RGB2GRAY)
        thumbnail = shrink(half_rgb, COARSE)
        previous, self._previous = self._previous, (grey, thumbnail)
        if fresh or previous is None:
            return Motion(IDENTITY, COARSE_IDENTITY, thumbnail, thumbnail)

        flow = self._dis.calc(grey, previous[0], None)
        coarse = cv2.resize(flow, (COARSE, COARSE)) * (COARSE / ANALYSIS_SIZE) + COARSE_IDENTITY
        return Motion(origins_of(flow), coarse, thumbnail, warp(previous[1], coarse))


def differs(one: np.ndarray, other: np.ndarray, by: int) -> np.ndarray:
    """Where two ``uint8`` RGB pictures are more than ``by`` apart in any channel."""
    return cv2.inRange(cv2.absdiff(one, other), (0, 0, 0), (by, by, by)) == 0
