"""A drawn view, ready for the page."""

from dataclasses import dataclass

import cv2
import numpy as np

from salcam.config import Config
from salcam.core.result import Result
from salcam.views.layout import Layout, Panel

JPEG_QUALITY = 85


@dataclass(frozen=True)
class Picture:
    pixels: np.ndarray
    """BGR or grey, as OpenCV's encoders take them."""
    jpeg: bytes
    config: Config
    """What it was drawn with, which lags behind a change while a model is built."""
    panels: tuple[Panel, ...]
    """The parts that the page lays out and captions for itself, so that they follow its zoom."""
    taken_at: float
    keyframe_age_s: float | None

    def png(self) -> bytes:
        return cv2.imencode(".png", self.pixels)[1].tobytes()


def make_picture(
    drawn: np.ndarray, config: Config, layout: Layout, result: Result, taken_at: float
) -> Picture:
    pixels = cv2.cvtColor(drawn, cv2.COLOR_RGB2BGR) if drawn.ndim == 3 else drawn
    jpeg = cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))[1].tobytes()
    return Picture(pixels, jpeg, config, layout.panels, taken_at, result.keyframe_age_s)
