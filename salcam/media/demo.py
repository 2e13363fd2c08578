"""The ``demo`` source: a camera gliding over photos that ship inside scikit-image."""

import math
from collections.abc import Generator
from importlib.resources import files
from pathlib import Path

import cv2
import numpy as np

from salcam.core.frame import Frame
from salcam.media.base import Source
from salcam.media.picture_file import read_picture

WIDTH, HEIGHT = 640, 480
SHOT_FRAMES = 90

# Each shot's photo, and the camera's first and last pose over it:
# centre x, centre y and width of the view in the photo's pixels, and roll in degrees.
SHOTS = (
    ("coffee.png", (330, 200, 530, 0), (285, 200, 500, 3)),  # Rachel Michetti, CC0
    ("astronaut.png", (256, 192, 510, 0), (228, 172, 420, -3)),  # NASA, public domain
    ("camera.png", (256, 230, 510, 0), (232, 215, 440, 2)),  # Lav Varshney, CC0
)


class Demo(Source):
    """Nine seconds at 640×480 and 30 frames per second, the same on every run."""

    count = len(SHOTS) * SHOT_FRAMES

    def _frames(self) -> Generator[Frame]:
        for shot, (name, first, last) in enumerate(SHOTS):
            photo = read_picture(Path(str(files("skimage") / "data" / name)))
            # Enlarged once with a sharp filter, so that the cheap one per frame does not blur.
            photo = cv2.resize(photo, None, fx=2, fy=2, interpolation=cv2.INTER_LANCZOS4)
            for step in range(SHOT_FRAMES):
                progress = (1 - math.cos(math.pi * step / SHOT_FRAMES)) / 2
                x, y, width, roll = np.add(first, progress * np.subtract(last, first))
                view = cv2.getRotationMatrix2D((2 * x, 2 * y), roll, WIDTH / (2 * width))
                view[:, 2] = view[:, 2] + (WIDTH / 2 - 2 * x, HEIGHT / 2 - 2 * y)
                rgb = cv2.warpAffine(photo, view, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REFLECT)
                yield Frame(rgb, (shot * SHOT_FRAMES + step) / self.rate)
