"""High dynamic range video (BT.2100 PQ and HLG) as an ordinary screen should show it."""

from functools import cache

import cv2
import numpy as np

PQ, HLG = 16, 18
"""Transfer characteristics, as ITU-T H.273 numbers them."""

_WHITE_NITS = 203  # a white sheet of paper in HDR, by BT.2408
_KNEE = 0.6  # light up to this share of white is kept as it is; the rest rolls off
_BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)


def tone_map(rgb: np.ndarray, transfer: int) -> np.ndarray:
    """Return ``uint8`` BT.2020 RGB with a PQ or HLG transfer as ``uint8`` sRGB."""
    shown = np.empty_like(rgb)
    for top in range(0, len(rgb), 32):  # in strips, so that the floats stay in the cache
        squares = cv2.LUT(rgb[top : top + 32], _squared_levels(transfer))
        squares = cv2.transform(squares, _BT2020_TO_BT709)
        shown[top : top + 32] = cv2.convertScaleAbs(np.sqrt(squares.clip(min=0, out=squares)))
    return shown


@cache
def _squared_levels(transfer: int) -> np.ndarray:
    """Each code's screen level, squared: near enough to light for the change of primaries."""
    signal = np.arange(256) / 255
    if transfer == PQ:
        root = signal ** (1 / 78.84375)
        ratio = (root - 0.8359375).clip(min=0) / (18.8515625 - 18.6875 * root)
        nits = 10_000 * ratio ** (1 / 0.1593017578125)
    else:
        upper = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        scene = np.where(signal <= 0.5, signal**2 / 3, upper)
        # HLG's display gamma is 1.2 at 1000 nits, and about 1.1 on a screen half as bright.
        nits = _WHITE_NITS * (scene / 0.265) ** 1.1  # white is at 75% of the signal
    light = nits / _WHITE_NITS
    excess = (light - _KNEE).clip(min=0)
    light = light - excess + excess / (1 + excess / (1 - _KNEE))
    return ((255 * light ** (1 / 2.2)) ** 2).astype(np.float32)
