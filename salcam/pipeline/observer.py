"""The work of every frame: shrinking it, its motion since the last, and histogram saliency."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from salcam.core.frame import ASSUMED_FPS, Frame, as_rgb
from salcam.core.resize import ANALYSIS_SIZE, VIDEO_SIZE, Window, cropped, shrink
from salcam.refine.exposure import inside_bars, level_table
from salcam.saliency.histogram import colour_levels, histogram_map
from salcam.saliency.maps import working_picture
from salcam.tracking.flow import Motion, MotionEstimator
from salcam.tracking.schedule import is_cut


@dataclass(frozen=True)
class Observation:
    """One frame as the stages see it. What not every frame needs is made when first read."""

    frame: Frame
    small_rgb: np.ndarray
    thumbnail: np.ndarray
    """A quarter as wide as that."""
    motion: Motion | None
    """None where nothing is tracked."""
    elapsed_s: float
    starts_shot: bool

    @cached_property
    def inside_bars(self) -> Window:
        return inside_bars(self.small_rgb)

    @cached_property
    def levels(self) -> np.ndarray:
        """The table that stretches what is inside the bars over the whole range."""
        return level_table(cropped(self.small_rgb, self.inside_bars))

    @cached_property
    def colour_levels(self) -> np.ndarray:
        """The histogram stage's cut of R, G and B into colour regions."""
        return colour_levels(self.thumbnail)

    @cached_property
    def coarse_histogram(self) -> np.ndarray:
        """Of the thumbnail: enough to notice a newcomer, and all that the network takes."""
        return histogram_map(self.thumbnail, self.colour_levels)

    @cached_property
    def histogram(self) -> np.ndarray:
        """Fine enough to show."""
        return histogram_map(working_picture(self.frame.rgb))


class Observer:
    """Looks at the frames of one stream, in order. It needs nothing from the keyframes.

    Unless it is ``live``, a photo is looked at more finely, and is not tracked.
    """

    def __init__(self, tracks: bool, live: bool = False) -> None:
        self._estimator, self._live = MotionEstimator() if tracks else None, live
        self._last: Frame | None = None
        self._was_photo = False

    def observe(self, frame: Frame | np.ndarray) -> Observation:
        last = self._last
        if not isinstance(frame, Frame):
            frame = Frame(as_rgb(frame), last.time_s + 1 / ASSUMED_FPS if last else 0)
        self._last = frame
        elapsed_s = frame.time_s - last.time_s if last else 0
        fresh = not last or frame.still or elapsed_s < 0 or frame.rgb.shape != last.rgb.shape
        fresh |= self._was_photo
        self._was_photo = is_photo = frame.still and not self._live

        side, shape = ANALYSIS_SIZE if is_photo else VIDEO_SIZE, frame.rgb.shape[:2]
        small = shrink(frame.halved if 2.5 <= min(shape) / side < 4 else frame.rgb, side)
        half = shrink(small, len(small) // 2)
        thumbnail = shrink(half, len(half) // 2)
        motion = None
        if self._estimator and not is_photo:
            motion = self._estimator.update(half, thumbnail, fresh)
        starts_shot = fresh or bool(motion and is_cut(motion))
        return Observation(frame, small, thumbnail, motion, max(elapsed_s, 0), starts_shot)
