"""The pictures that are timed: the video named by SALCAM_BENCHMARK_VIDEO, or else the demo."""

import os
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np

from salcam.media.source import open_source


def pictures(count: int, video: Path | None = None) -> list[np.ndarray]:
    """The first ``count`` frames at most."""
    own = video or os.environ.get("SALCAM_BENCHMARK_VIDEO")
    with open_source(own or "demo") as source:
        frames = [frame.rgb for frame in islice(source, count)]
    if own:
        return frames
    # A clean picture would flatter the encoders, so the demo gets a sensor's noise.
    grain = np.random.default_rng(0).integers(0, 7, (7, *frames[0].shape), np.uint8)
    return [cv2.add(*pair) for pair in zip(frames, cycle(grain))]
