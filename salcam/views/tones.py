"""The highlight's tone curves: a lift for a dark object, and reading colours."""

import functools

import cv2
import numpy as np
from PIL import ImageColor

from salcam.core.resize import Window, fitted, magnified

_LIFTED_TO = 170  # the level to which a dark object's upper quartile is raised
_MOST_GAIN = 6  # more would show the sensor's noise, and little else
_SAMPLE = 128  # the side of the small picture on which the paper's brightness is found
_PAPER = np.ones((21, 21), np.uint8)  # print up to this thick, on that picture, is told from shade
_LEAST_DEPTH = 0.2  # ink is taken to be at least this much darker than paper, so noise is no print


def lift_gain(rgb: np.ndarray, mask: np.ndarray) -> float:
    """The gain that would make the object light: 1 if it is so already, or there is none."""
    if not mask.any():
        return 1.0
    red, green, blue = cv2.split(magnified(rgb, Window(), mask.shape[::-1]))
    quartile = np.percentile(cv2.max(cv2.max(red, green), blue)[mask], 75)
    return float(np.clip(_LIFTED_TO / max(quartile, 1), 1, _MOST_GAIN))


def lifted(rgb: np.ndarray, gain: float) -> np.ndarray:
    """Multiply the dark levels by ``gain``, and press the light ones into what is left."""
    if gain <= 1:
        return rgb
    curve = np.interp(np.arange(256), (0, _LIFTED_TO / gain, 255), (0, _LIFTED_TO, 255))
    return cv2.LUT(rgb, np.rint(curve).astype(np.uint8))


def against_paper(rgb: np.ndarray) -> np.ndarray:
    """The picture in grey with uneven light taken out, so that paper is about 255 all over."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    small = cv2.blur(fitted(grey, _SAMPLE, _SAMPLE), (3, 3))
    rim = len(_PAPER) // 2  # without it, shade that deepens into a corner would count as print
    closed = cv2.morphologyEx(np.pad(small, rim, "edge"), cv2.MORPH_CLOSE, _PAPER)
    paper = cv2.blur(closed[rim:-rim, rim:-rim], (5, 5))
    paper = cv2.max(paper, np.full_like(paper, max(paper.max() // 4, 16)))  # black is no shade
    return cv2.divide(grey, magnified(paper, Window(), grey.shape[::-1]), scale=255)


def ink_depth(page: np.ndarray) -> float:
    """How much darker than the paper the print of ``against_paper`` is, from 0 to 1."""
    counts = cv2.calcHist([page], [0], None, [256], [0, 256]).ravel()
    ink = np.searchsorted(counts.cumsum(), 0.005 * page.size)
    return max(1 - float(ink) / 255, _LEAST_DEPTH)


def in_reading_colours(page: np.ndarray, depth: float, colours: str) -> np.ndarray:
    """Print in the first colour of ``ink-on-paper``, and paper in the second."""
    return cv2.applyColorMap(page, _reading_table(round(depth, 2), colours))


@functools.lru_cache(maxsize=128)
def _reading_table(depth: float, colours: str) -> np.ndarray:
    ink, paper = (np.array(ImageColor.getrgb(name)) for name in colours.split("-on-"))
    # A ramp, not a threshold: it keeps letters' edges smooth, and grey print still shows.
    inked = np.interp(1 - np.arange(256) / 255, (0.05 + 0.1 * depth, 0.7 * depth), (0, 1))
    return np.rint(paper + inked.reshape(256, 1, 1) * (ink - paper)).astype(np.uint8)
