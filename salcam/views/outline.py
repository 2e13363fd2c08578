"""Painting an object, inside its outline, on a picture.

Each pixel's colour depends only on its distance from the object. That distance is found on a small
grid and interpolated, which gives a smooth outline at any size for little more than a copy.
"""

import functools
from typing import NamedTuple

import cv2
import numpy as np

from salcam.core.jit import kernel
from salcam.core.masks import THRESHOLD, slices_around
from salcam.core.resize import Window, magnified
from salcam.views.drawing import as_levels, as_rows, cell_places

_GRID = 256  # cells along the picture's longer side
_STEPS = 16  # distances are whole sixteenths of a cell, up to 255
_EDGE = 0.6  # the smoothed distance, in cells, at the object's own edge
_KEYLINE = 0.2  # width of the dark line between object and outline, as a share of the outline
_MARGIN = 0.5  # cells of the picture in that line's place, where there is none
_FRINGE = 4  # cells by which the coarse map of a person may overshoot
_SQUARE = np.ones((3, 3), np.uint8)  # with the cross, it makes an octagon faster than a disc
_BLUR = cv2.getGaussianKernel(9, 2, cv2.CV_32F)  # GaussianBlur takes three times as long with it
_FOUR = np.ones((2, 2), np.uint8)
_OBJECT, _MIXED = 0, 1
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


class Outline(NamedTuple):
    width: float
    """In percent of the picture's longer side."""
    colour: str
    keyline: str | None
    """The colour of a thin line between object and outline; None leaves a margin of the picture."""


def on_grid(saliency: np.ndarray, window: Window, picture: np.ndarray) -> np.ndarray:
    """The object of a map, as the ``bool`` mask that ``paint`` takes for a picture of a window."""
    height, width = picture.shape[:2]
    scale = _GRID / max(height, width)
    grid = max(2, round(width * scale)), max(2, round(height * scale))
    return magnified(saliency, window, grid) >= THRESHOLD


def with_margin(mask: np.ndarray) -> np.ndarray:
    """A mask of ``on_grid``, a cell wider and with its narrow gaps filled.

    An outline of the mask itself would clog letters, and cover a face between hair and collar.
    """
    near, whole = slices_around(mask, 1), np.zeros_like(mask)
    padded = cv2.copyMakeBorder(mask[near].view(np.uint8), 5, 5, 5, 5, cv2.BORDER_CONSTANT)
    grown = cv2.dilate(cv2.dilate(padded, _SQUARE, iterations=3), _CROSS, iterations=2)
    closed = cv2.erode(cv2.erode(grown, _SQUARE, iterations=2), _CROSS, iterations=2)
    whole[near] = closed[5:-5, 5:-5].view(bool)
    return whole


def covers(mask: np.ndarray, width: float, other: np.ndarray) -> bool:
    """Whether ``mask``, with an outline of this width, hides ``other``, but for its fringe."""
    side = 2 * (int(width / 100 * _GRID) + _FRINGE) + 1
    painted = cv2.dilate(mask.view(np.uint8), np.ones((side, side))).view(bool)
    return not (other & ~painted).any()


def coarser(mask: np.ndarray) -> np.ndarray:
    """A mask on a grid half as fine, on which an outline is looser and takes less time."""
    size = max(mask.shape[1] // 2, 2), max(mask.shape[0] // 2, 2)
    return magnified(mask.view(np.uint8) * np.uint8(255), Window(), size) > 0


def paint(canvas: np.ndarray, inside: np.ndarray, mask: np.ndarray, outline: Outline) -> None:
    """Copy the object from the picture ``inside`` to the contiguous ``canvas``, and outline it."""
    if not mask.any():
        return
    height, width = canvas.shape[:2]
    table, far = _blend_table(outline, max(mask.shape), max(height, width))
    distance = _distance(mask, far)
    # Between four cells lies a square that is all object, all background, or mixed.
    nearest, furthest = (f(distance, _FOUR, anchor=(0, 0)) for f in (cv2.erode, cv2.dilate))
    kinds = (furthest > 0).view(np.uint8) + (nearest >= far)
    ys, xs = cell_places(height, mask.shape[0]), cell_places(width, mask.shape[1])
    firsts = _first_pixels(width, mask.shape[1])
    _paint(as_rows(inside), distance, kinds, table, ys, xs, firsts, canvas.reshape(height, -1))


@functools.lru_cache(maxsize=16)
def _first_pixels(pixels: int, cells: int) -> np.ndarray:
    """The first pixel past each cell's centre."""
    return np.searchsorted(cell_places(pixels, cells) >> 8, np.arange(cells)).astype(np.uint32)


def _distance(mask: np.ndarray, far: int = 255) -> np.ndarray:
    """Smoothed distance from a ``bool`` mask: ``uint8`` steps, 0 inside it, true up to ``far``."""
    distance = np.full(mask.shape, 255, np.uint8)
    near = slices_around(mask, far // _STEPS + 6)  # the blur reaches 4 cells
    cells = cv2.distanceTransform((~mask[near]).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
    steps = cv2.convertScaleAbs(cells, alpha=_STEPS)
    # A wide blur hides the grid's aliasing, but alone it would erase a thin limb.
    smooth = cv2.sepFilter2D(steps, -1, _BLUR, _BLUR, borderType=cv2.BORDER_REPLICATE)
    smooth = cv2.subtract(smooth, np.full_like(smooth, _STEPS // 2))  # from centre to edge
    sharp = cv2.convertScaleAbs(cv2.GaussianBlur(steps, (3, 3), 0), alpha=2)
    distance[near] = cv2.min(smooth, sharp)
    return distance


@functools.lru_cache(maxsize=16)
def _blend_table(outline: Outline, grid: int, pixels: int) -> tuple[np.ndarray, int]:
    """For each distance, the shares of the inside and of the canvas, and R, G, B, in 256ths.

    With it comes the distance from which the canvas is left alone. The picture's longer side has
    ``grid`` cells and ``pixels``. Borders are blended over a pixel.
    """
    cells = np.arange(256)[:, None] / _STEPS - _EDGE
    inside, canvas = np.eye(5)[:2]
    thickness = outline.width / 100 * grid
    gap = min(thickness * _KEYLINE, 1) if outline.keyline else _MARGIN
    bands = [(gap, np.array([0, 0, *as_levels(outline.colour)]))] if thickness else []
    if thickness and outline.keyline:
        bands.insert(0, (0, np.array([0.1, 0, *(0.9 * as_levels(outline.keyline))])))
    table = np.tile(inside, (256, 1))
    for start, band in [*bands, (gap + thickness, canvas)]:
        # At the object's own edge, the smoothed distance rises half as fast.
        blend = min(1.5 * grid / pixels, 2 * _EDGE) / (1 if start else 2)
        table += np.clip((cells - start) / blend + 0.5, 0, 1) * (band - table)
    table[0], table[-_STEPS:] = inside, canvas
    shares = np.round(table * 256).astype(np.uint16)
    return shares, int(np.flatnonzero((shares != shares[-1]).any(axis=1))[-1]) + 1


@kernel
def _paint(
    rgb: np.ndarray,
    distance: np.ndarray,
    kinds: np.ndarray,
    table: np.ndarray,
    ys: np.ndarray,
    xs: np.ndarray,
    firsts: np.ndarray,
    out: np.ndarray,
) -> None:
    """Apply ``table`` at each pixel's interpolated distance. Pictures are (H, 3 W) here.

    It goes by runs of squares of one kind. Indices are unsigned, which spares numba a test.
    """
    squares, top = len(firsts) - 1, 0
    while top < len(ys):
        row, bottom = ys[top] >> 8, top
        while bottom < len(ys) and ys[bottom] >> 8 == row:
            bottom += 1
        above, below, kind, start = distance[row], distance[row + 1], kinds[row], 0
        for stop in range(1, squares + 1):
            if stop < squares and kind[np.uint64(stop)] == kind[np.uint64(start)]:
                continue
            left, right = firsts[start], firsts[stop]
            if kind[start] == _OBJECT:
                for y in range(top, bottom):
                    for i in range(np.uint64(3 * left), np.uint64(3 * right)):
                        out[y, i] = rgb[y, i]
            elif kind[start] == _MIXED:
                for x in range(left, right):
                    one, other = np.uint32(xs[x] >> 8), np.uint32((xs[x] >> 8) + 1)
                    across = np.int64(xs[x] & 255)
                    upper = above[one] * (256 - across) + above[other] * across
                    lower = below[one] * (256 - across) + below[other] * across
                    for y in range(np.uint64(top), np.uint64(bottom)):
                        down = np.int64(ys[y] & 255)
                        step = np.uint8((upper * (256 - down) + lower * down + 32768) >> 16)
                        for channel in range(3):
                            at = np.uint64(3 * x + channel)
                            value = rgb[y, at] * table[step, 0] + out[y, at] * table[step, 1]
                            out[y, at] = min((value + table[step, 2 + channel] + 128) >> 8, 255)
            start = stop
        top = bottom
