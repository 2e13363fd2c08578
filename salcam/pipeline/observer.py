"""The work of every frame: shrinking it, histogram saliency, and its motion since the last."""

from dataclasses import dataclass

import numpy as np

from salcam.core.frame import ASSUMED_FPS, Frame, as_rgb
from salcam.core.resize import shrink
from salcam.saliency.histogram import colour_levels, histogram_map
from salcam.saliency.maps import SIZE
from salcam.tracking.flow import Motion, MotionEstimator
from salcam.tracking.schedule import is_cut


@dataclass(frozen=True)
class Observation:
    frame: Frame
    small_rgb: np.ndarray
    colour_levels: np.ndarray
    """The histogram stage's cut of R, G and B into colour regions."""
    histogram: np.ndarray
    motion: Motion | None
    """None where nothing is tracked."""
    elapsed_s: float
    starts_shot: bool


class Observer:
    """Looks at the frames of one stream, in order. It needs nothing from the keyframes."""

    def __init__(self, tracks: bool) -> None:
        self._estimator = MotionEstimator() if tracks else None
        self._last: Frame | None = None

    def observe(self, frame: Frame | np.ndarray) -> Observation:
        last = self._last
        if not isinstance(frame, Frame):
            frame = Frame(as_rgb(frame), last.time_s + 1 / ASSUMED_FPS if last else 0)
        self._last = frame
        elapsed_s = frame.time_s - last.time_s if last else 0
        fresh = not last or frame.still or elapsed_s < 0 or frame.rgb.shape != last.rgb.shape

        small = shrink(frame.rgb)
        half = shrink(small, SIZE)
        motion = self._estimator.update(small, half, fresh) if self._estimator else None
        starts_shot = fresh or bool(motion and is_cut(motion))
        levels = colour_levels(half)
        histogram = histogram_map(half, levels)
        return Observation(frame, small, levels, histogram, motion, max(elapsed_s, 0), starts_shot)
