"""What the views share: pasting pictures, colours, and labels."""

import functools

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont


@functools.cache
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def paste(picture: np.ndarray, panel: np.ndarray) -> None:
    """Copy a grey or RGB picture into the middle of an RGB panel."""
    height, width = picture.shape[:2]
    top, left = (panel.shape[0] - height) // 2, (panel.shape[1] - width) // 2
    rgb = cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB) if picture.ndim == 2 else picture
    panel[top : top + height, left : left + width] = rgb


@functools.lru_cache(maxsize=64)
def label(text: str, width: int, height: int, colour: str, background: str) -> np.ndarray:
    """A read-only RGB bar with ``text`` in its middle, made smaller if it would not fit."""
    size = max(round(0.6 * height), 1)
    size = max(min(size, int(0.96 * size * width / max(font(size).getlength(text), 1))), 1)
    bar = Image.new("RGB", (width, height), background)
    ImageDraw.Draw(bar).text((width / 2, height / 2), text, colour, font(size), anchor="mm")
    return np.asarray(bar)


def as_levels(colour: str) -> np.ndarray:
    """R, G and B of ``#rrggbb``, from 0 to 255."""
    return np.array(list(bytes.fromhex(colour[1:])), np.float32)


def as_rows(picture: np.ndarray) -> np.ndarray:
    """A picture as the kernels read it: contiguous, and (H, 3 W) if it is RGB."""
    rows = np.ascontiguousarray(picture).reshape(len(picture), -1).view()
    rows.flags.writeable = False  # numba would compile a second time for the other kind
    return rows


@functools.lru_cache(maxsize=16)
def cell_places(pixels: int, cells: int) -> np.ndarray:
    """Each pixel's place on a grid, in 256ths of a cell, short of the last cell's centre."""
    place = (np.arange(pixels) + 0.5) * cells / pixels - 0.5
    return np.clip(np.round(place * 256), 0, (cells - 1) * 256 - 1).astype(np.uint32)
