"""When a frame should be a keyframe."""

import math
from collections.abc import Callable
from typing import Literal

import cv2
import numpy as np

from salcam.core.masks import THRESHOLD
from salcam.tracking.flow import COARSE, Motion, differs, identity
from salcam.tracking.settings import TrackingSettings

type Kind = Literal["full", "subject", "glance"]
"""A full keyframe runs every stage and finds people. In the others the network alone looks for the
subject: as finely, or in a glance at a smaller picture."""

CUT_SHARE = 0.4
"""Share of the picture that the flow cannot explain, from which a frame starts a new shot."""
CUT_VARIANCE = 0.3
"""The same, as a share of both frames' variance: 0 for frames alike, 1 for unrelated ones."""
NEWCOMER_SHARE = 0.02
"""Share that is both unexplained and salient, from which a keyframe is taken early."""
CALM_SHARE, CALM_STRETCH = 0.002, 1.75
"""While less than this share has gone unexplained, keyframes are this much further apart."""
CONFIRMED_SHARE = 0.1
"""So they are after one that corrects no more of the carried mask. The next may be a glance."""
FULL_EVERY = 3
"""Intervals after a full keyframe from which the next is full too."""
REST_INTERVAL_S = 1.0
"""Time between keyframes once the picture has not changed over several of them."""
_SETTLING_KEYFRAMES = 3
_REST_CHANGE = 12
_FAST_PIXELS = 1.5  # of a thumbnail, in one frame
_NOISE_VARIANCE = 200  # summed over the channels; a noisy camera stays under it


def is_cut(motion: Motion) -> bool:
    """Whether a frame has nothing to do with the one before it."""
    if np.count_nonzero(motion.changed) > CUT_SHARE * motion.changed.size:
        return True
    # Dim or plain scenes differ by little, however unlike they are.
    miss = cv2.norm(motion.expected, motion.thumbnail, cv2.NORM_L2SQR) / COARSE**2
    return miss > _NOISE_VARIANCE and is_unrelated(motion, _NOISE_VARIANCE)


def is_unrelated(motion: Motion, least_variance: float = 0) -> bool:
    """Whether the flow explains little of a frame, as when it shows only the sensor's noise."""
    pair = motion.expected, motion.thumbnail
    before, now, miss = (
        np.square(cv2.meanStdDev(picture)[1]).sum()
        for picture in (*pair, cv2.subtract(*pair, dtype=cv2.CV_16S))
    )
    return bool(miss > max(CUT_VARIANCE * (before + now), least_variance))


class Schedule:
    """Keyframes of one shot: early for a new object, later while the flow explains all."""

    def __init__(self, settings: TrackingSettings) -> None:
        self._interval_s = settings.keyframe_interval_s
        self._last: tuple[float, np.ndarray] | None = None
        self._resting, self._full_s, self._confirmed = 0, -math.inf, False
        self._newcomer, self._fast, self._unexplained = False, False, 0.0

    def is_due(
        self, time_s: float, motion: Motion, saliency: Callable[[], np.ndarray], stretch: float
    ) -> bool:
        """Whether this frame should be a keyframe, with the interval times ``stretch``.

        ``saliency`` gives a map of the thumbnail. It is asked only if its answer could matter.
        """
        if self._last is None or not self._interval_s:
            return True
        waited = time_s - self._last[0] + 1e-3  # containers round times to a millisecond
        if self._resting >= _SETTLING_KEYFRAMES and self._at_rest(motion):
            return waited >= max(self._interval_s, REST_INTERVAL_S)
        waited /= stretch
        changed = np.count_nonzero(motion.changed) / motion.changed.size
        if changed > NEWCOMER_SHARE and not self._newcomer:
            self._newcomer = bool(np.mean(saliency() * motion.changed) > NEWCOMER_SHARE)
        self._unexplained += changed
        # What leaves the picture fast leaves nothing unexplained, but may leave a ghost.
        self._fast |= cv2.norm(motion.coarse_origins, identity(COARSE), cv2.NORM_INF) > _FAST_PIXELS
        if self._newcomer:
            return waited >= self._interval_s / 2
        calm = not self._fast and (self._confirmed or self._unexplained <= CALM_SHARE)
        return waited >= self._interval_s * (CALM_STRETCH if calm else 1)

    def kind(self, time_s: float) -> Kind:
        """What a keyframe now would be."""
        if time_s - self._full_s + 1e-3 >= FULL_EVERY * self._interval_s:
            return "full"
        return "glance" if self._confirmed else "subject"

    def mark(self, time_s: float, motion: Motion) -> None:
        """Note that this frame was taken as a keyframe."""
        if self.kind(time_s) == "full":
            self._full_s = time_s
        self._resting = self._resting + 1 if self._at_rest(motion) else 0
        self._last = time_s, motion.thumbnail
        self._newcomer, self._fast, self._unexplained = False, False, 0.0

    def compare(self, carried: np.ndarray | None, answer: np.ndarray) -> None:
        """Note how far a keyframe's answer corrected the mask that had been carried to it."""
        if carried is not None:
            was, now = carried >= THRESHOLD, answer >= THRESHOLD
            corrected = np.count_nonzero(was ^ now)
            self._confirmed = bool(corrected <= CONFIRMED_SHARE * np.count_nonzero(was | now))

    def _at_rest(self, motion: Motion) -> bool:
        if self._last is None:
            return False
        return not differs(self._last[1], motion.thumbnail, _REST_CHANGE).any()
