"""Painting an object, inside its outline, on a picture.

Each pixel's colour depends only on its distance from the object. That distance is found on a small
grid and interpolated, which gives a smooth outline at any size for little more than a copy.
"""

import functools
from typing import NamedTuple

import cv2
import numpy as np

from salcam.core.jit import kernel
from salcam.core.masks import THRESHOLD
from salcam.core.resize import Window, magnified
from salcam.views.drawing import as_levels, as_rows, cell_places

_GRID = 256  # cells along the picture's longer side
_STEPS = 16  # distances are whole sixteenths of a cell, up to 255
_EDGE = 0.6  # the smoothed distance, in cells, at the object's own edge
_KEYLINE = 0.2  # width of the dark line between object and outline, as a share of the outline
_MARGIN = 0.5  # cells of the picture in that line's place, where there is none
_SQUARE = np.ones((3, 3), np.uint8)  # with the cross, it makes an octagon faster than a disc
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
    padded = cv2.copyMakeBorder(mask.view(np.uint8), 5, 5, 5, 5, cv2.BORDER_CONSTANT)
    grown = cv2.dilate(cv2.dilate(padded, _SQUARE, iterations=3), _CROSS, iterations=2)
    closed = cv2.erode(cv2.erode(grown, _SQUARE, iterations=2), _CROSS, iterations=2)
    return closed[5:-5, 5:-5].view(bool)


def covers(mask: np.ndarray, width: float, other: np.ndarray) -> bool:
    """Whether ``mask`` and an outline of this width around it would hide all of ``other``."""
    side = 2 * int(0.7 * width / 100 * _GRID) + 1  # a square that fits in the outline's circle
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
    _paint(
        as_rows(inside),
        _distance(mask),
        _blend_table(outline, max(mask.shape), max(height, width)),
        cell_places(height, mask.shape[0]),
        cell_places(width, mask.shape[1]),
        canvas.reshape(height, -1),
    )


def _distance(mask: np.ndarray) -> np.ndarray:
    """Smoothed distance from a ``bool`` mask: ``uint8`` steps, 0 inside it."""
    distance = np.full(mask.shape, 255, np.uint8)
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    reach = 256 // _STEPS + 4
    near = np.s_[max(y - reach, 0) : y + height + reach, max(x - reach, 0) : x + width + reach]
    cells = cv2.distanceTransform((~mask[near]).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
    steps = cv2.convertScaleAbs(cells, alpha=_STEPS)
    # A wide blur hides the grid's aliasing, but alone it would erase a thin limb.
    smooth = cv2.GaussianBlur(steps, (9, 9), 2, borderType=cv2.BORDER_REPLICATE)
    smooth = smooth.clip(_STEPS // 2, 255) - _STEPS // 2  # half a cell: centre to edge
    sharp = cv2.convertScaleAbs(cv2.GaussianBlur(steps, (3, 3), 0), alpha=2)
    distance[near] = cv2.min(smooth, sharp)
    return distance


@functools.lru_cache(maxsize=16)
def _blend_table(outline: Outline, grid: int, pixels: int) -> np.ndarray:
    """For each distance, the shares of the inside and of the canvas, and R, G, B, in 256ths.

    The picture's longer side has ``grid`` cells and ``pixels``. Borders are blended over a pixel.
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
    return np.round(table * 256).astype(np.uint16)


@kernel
def _paint(
    rgb: np.ndarray,
    distance: np.ndarray,
    table: np.ndarray,
    ys: np.ndarray,
    xs: np.ndarray,
    out: np.ndarray,
) -> None:
    """Apply ``table`` at each pixel's interpolated distance. Pictures are (H, 3 W) here."""
    cells, width = distance.shape[1] - 1, len(xs)
    far = 1  # from this distance on, the table no longer changes
    for i in range(table.size):
        if table[i // 5, i % 5] != table[255, i % 5]:
            far = i // 5 + 1
    first = np.empty(cells + 1, np.int64)  # each cell's first pixel
    x = 0
    for cell in range(cells + 1):
        while x < width and xs[x] >> 8 < cell:
            x += 1
        first[cell] = x
    # A row of cells is cut into runs that are all object (0), all background (1) or mixed (2).
    kinds, runs = np.empty(cells, np.uint8), np.empty((cells + 1, 2), np.int64)
    count, row = 0, -1
    for y in range(len(ys)):
        above, below = distance[ys[y] >> 8], distance[(ys[y] >> 8) + 1]
        if ys[y] >> 8 != row:
            count, row = 0, ys[y] >> 8
            next_above, next_below = above[1:], below[1:]
            for cell in range(cells):  # no branches, so that many cells are done at once
                a, b, c, d = above[cell], next_above[cell], below[cell], next_below[cell]
                kinds[cell] = 2 * (max(a, b, c, d) > 0) - (min(a, b, c, d) >= np.uint8(far))
            last = 3
            for cell in range(cells):
                if kinds[cell] != last:
                    last = kinds[cell]
                    runs[count, 0], runs[count, 1] = first[cell], last
                    count += 1
            runs[count, 0] = width
        down = np.int64(ys[y] & 255)
        for run in range(count):
            start, stop = runs[run, 0], runs[run + 1, 0]
            if runs[run, 1] == 1:
                continue
            source, target = rgb[y, 3 * start : 3 * stop], out[y, 3 * start : 3 * stop]
            if runs[run, 1] == 0:
                for i in range(len(source)):
                    target[i] = source[i]
                continue
            places = xs[start:stop]
            for i in range(len(places)):  # unsigned indices spare numba's check for negative ones
                left, right = np.uint32(places[i] >> 8), np.uint32((places[i] >> 8) + 1)
                across = np.int64(places[i] & 255)
                top = above[left] * (256 - across) + above[right] * across
                bottom = below[left] * (256 - across) + below[right] * across
                step = np.uint8((top * (256 - down) + bottom * down + 32768) >> 16)
                inside, canvas = table[step, 0], table[step, 1]
                for channel in range(3):
                    at = np.uint32(3 * i + channel)
                    value = source[at] * inside + target[at] * canvas + table[step, 2 + channel]
                    target[at] = min((value + 128) >> 8, 255)
