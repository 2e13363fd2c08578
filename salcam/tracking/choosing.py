"""The looks that pick an object by a point, change it, follow it and search for it."""

from collections.abc import Sequence

import numpy as np

from salcam.core.masks import THRESHOLD
from salcam.core.objects import pieces
from salcam.core.patch import Look, Patch, Point, Sighting
from salcam.core.resize import Window, window_around

FILL = 0.55
"""The share of its window that an object's longer side takes."""
_SMALLEST_WINDOW = 64  # pixels
_MOST_ZOOM = 5  # from one look to the next: the first may have seen only a part
_MOST_LOOKS = 3
_SETTLED = 1.6  # a window is kept if the next would be within this factor of its size
_MOST_SHRINK = 0.85  # between keyframes: a half-hidden object must have room to come back

Memory = Sequence[np.ndarray]


def side_of(window: Window, rgb: np.ndarray) -> float:
    """A window's longer side in pixels."""
    height, width = rgb.shape[:2]
    return max((window.right - window.left) * width, (window.bottom - window.top) * height)


def window_for(box: Window, rgb: np.ndarray, least_side: float = 0) -> Window:
    """The window through which to look at an object with this box."""
    side = max(side_of(box, rgb) / FILL, least_side, _SMALLEST_WINDOW)
    return window_around(box.centre, side, rgb)


def pick(look: Look, rgb: np.ndarray, point: Point) -> Sighting:
    """The object at a point: seen in the whole picture, and then through windows of its own."""
    sighting = look(Window(), points=[point])
    for _ in range(_MOST_LOOKS - 1):
        window = sighting.patch.window
        side = side_of(window, rgb)
        closer = window_for(_box_with(sighting.patch, point), rgb, side / _MOST_ZOOM)
        if closer == window or (
            window != Window() and 1 / _SETTLED < side_of(closer, rgb) / side < 1.2
        ):
            break
        sighting = look(closer, points=[point])
    return sighting


def amend(look: Look, rgb: np.ndarray, patch: Patch, point: Point) -> Sighting:
    """The object with the part at ``point`` added or taken away. The rest of it stays."""
    if point.on_object:
        part = pick(look, rgb, point).patch
        window = window_for(_box_with(patch, point).joined(_box_with(part, point)), rgb)
        both = Patch(np.maximum(patch.over(window), part.over(window)), window)
    else:
        window = window_for(_box_with(patch, point), rgb)
        left = look(window, rough=patch, points=[point]).patch
        both = Patch(np.minimum(patch.over(window), left.values), window)
    return look(window, rough=both).of(both)


def follow(look: Look, rgb: np.ndarray, carried: Patch, memory: Memory) -> Sighting:
    """The object, where the flow has carried its mask."""
    least_side = _MOST_SHRINK * side_of(carried.window, rgb)
    window = window_for(carried.box, rgb, least_side) if carried.box else carried.window
    return look(window, rough=carried, memory=memory)


def search(look: Look, rgb: np.ndarray, windows: Sequence[Window], memory: Memory) -> Sighting:
    """The best match for the memory in any of the windows, seen again through its own."""
    best = max((look(window, memory=memory) for window in windows), key=lambda s: s.confidence)
    values = best.patch.values
    if not (candidates := pieces(values >= THRESHOLD)):
        return best
    box = Patch(values * candidates[0], best.patch.window).box
    assert box
    return look(window_for(box, rgb), memory=memory)


def _box_with(patch: Patch, point: Point) -> Window:
    at_point = Window(point.x, point.y, point.x, point.y)
    return patch.box.joined(at_point) if patch.box else at_point
