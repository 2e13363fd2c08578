"""Wide-gamut and high dynamic range (BT.2100 PQ and HLG) colour as sRGB."""

from functools import cache

import cv2
import numpy as np

# Transfer characteristics and primaries, as ITU-T H.273 numbers them.
_PQ, _HLG = 16, 18
_BT709, _BT2020, _DCI_P3, _DISPLAY_P3 = 1, 9, 11, 12

_WHITE_NITS = 203  # a white sheet of paper in HDR, by BT.2408
_KNEE = 0.6  # light up to this share of white is kept as it is; the rest rolls off
_TO_BT709 = {
    _BT2020: [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]],
    _DCI_P3: [[1.1575, -0.1550, -0.0025], [-0.0415, 1.0456, -0.0041], [-0.0180, -0.0786, 1.0966]],
    _DISPLAY_P3: [[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0982]],
}
"""For linear light. The primaries of standard definition are near enough to BT.709's to leave."""


def to_srgb(rgb: np.ndarray, primaries: int, transfer: int) -> np.ndarray:
    """Return ``uint8`` RGB with these H.273 tags as ``uint8`` sRGB."""
    if transfer in (_PQ, _HLG):
        matrix = np.eye(3) if primaries == _BT709 else _TO_BT709.get(primaries, _TO_BT709[_BT2020])
        return _root_of_mix(rgb, _squared_levels(transfer), np.array(matrix))
    if primaries not in _TO_BT709:
        return rgb
    light, codes = _srgb_tables()
    return cv2.LUT(_root_of_mix(rgb, light, np.array(_TO_BT709[primaries])), codes)


def _root_of_mix(rgb: np.ndarray, table: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Look each code up in ``table``, mix the channels by ``matrix``, and take the square root."""
    roots = np.empty_like(rgb)
    for top in range(0, len(rgb), 32):  # in strips, so that the floats stay in the cache
        mixed = cv2.transform(cv2.LUT(rgb[top : top + 32], table), matrix)
        roots[top : top + 32] = cv2.convertScaleAbs(np.sqrt(mixed.clip(min=0, out=mixed)))
    return roots


@cache
def _srgb_tables() -> tuple[np.ndarray, np.ndarray]:
    """Each sRGB code's light, from 0 to 255², and the code for each square root of light."""
    codes = np.arange(256)
    signal = codes / 255
    light = 255**2 * np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)
    return light.astype(np.float32), np.interp(codes**2, light, codes).round().astype(np.uint8)


@cache
def _squared_levels(transfer: int) -> np.ndarray:
    """Each code's screen level, squared: near enough to light for the change of primaries."""
    signal = np.arange(256) / 255
    if transfer == _PQ:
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
