"""The looks that pick an object by a point, change it, follow it and search for it."""

from collections.abc import Sequence

import cv2
import numpy as np

from salcam.core.masks import THRESHOLD
from salcam.core.objects import pieces
from salcam.core.patch import Look, Patch, Point, Sighting
from salcam.core.resize import Window, enlarge, window_around

FILL = 0.55
"""The share of its window that an object's longer side takes."""
_SMALLEST_WINDOW = 64  # pixels
_MOST_ZOOM = 5  # from one look to the next: the first may have seen only a part
_CLOSER_THAN = 0.9, 0.7  # a second and a third look are taken if they are this much closer
_WIDER = 0.5  # the wider look's say in the mask, if it were no coarser
_SMALL_PART, _ALL_BUT = 0.2, 0.85  # shares of a whole
_SURE = 0.8
_NEARLY_ALL = 0.7
_MOST_SHRINK = 0.85  # between keyframes: a half-hidden object must have room to come back

Appearances = Sequence[np.ndarray]


def side_of(window: Window, rgb: np.ndarray) -> float:
    """A window's longer side in pixels."""
    height, width = rgb.shape[:2]
    return max((window.right - window.left) * width, (window.bottom - window.top) * height)


def window_for(box: Window, rgb: np.ndarray, least_side: float = 0) -> Window:
    """The window through which to look at an object with this box."""
    side = max(side_of(box, rgb) / FILL, least_side, _SMALLEST_WINDOW)
    return window_around(box.centre, side, rgb)


def pick(look: Look, rgb: np.ndarray, point: Point) -> Sighting:
    """The object at a point: seen in the whole picture, and then through a window of its own."""
    sighting = look(Window(), points=[point])
    for closer_than in _CLOSER_THAN:
        wider, side = sighting.patch, side_of(sighting.patch.window, rgb)
        window = window_for(_box_with(wider, point), rgb, side / _MOST_ZOOM)
        if window.area >= closer_than**2 * wider.window.area:
            break
        sighting = look(window, points=[point])
        say = _WIDER * side_of(window, rgb) / side
        both = cv2.addWeighted(sighting.patch.values, 1 - say, wider.over(window), say, 0)
        sighting = sighting.of(Patch(both, window))
    return sighting.of(sighting.patch)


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
    return define(look, rgb, both)


def follow(
    look: Look, rgb: np.ndarray, carried: Patch, memory: Appearances, moving: np.ndarray | None
) -> Sighting:
    """The object, where the flow has carried its mask.

    If it is mostly ``moving`` against the scene, what lies still under that mask is no prompt.
    """
    if moving is not None:
        with_rim = Patch(cv2.dilate(moving.astype(np.float32), np.ones((3, 3))))
        without_scenery = Patch(carried.values * with_rim.over(carried.window), carried.window)
        carried = without_scenery if without_scenery.area > carried.area / 2 else carried
    least_side = _MOST_SHRINK * side_of(carried.window, rgb)
    window = window_for(carried.box, rgb, least_side) if carried.box else carried.window
    # Only what is lit: a doubtful fringe would be confirmed, and the object would creep outwards.
    lit = Patch((carried.values >= THRESHOLD).astype(np.float32), carried.window)
    return look(window, rough=lit, memory=memory)


def whole_of(
    part: Patch, standing_out: np.ndarray, moving: np.ndarray, confidence: float
) -> Patch | None:
    """The larger thing that stands out and moves as one with ``part``, as a horse and rider do.

    A small part that was picked with ``confidence`` is a thing of its own, like a cup in a hand.
    """
    least = _SMALL_PART if confidence >= _SURE else 0
    mine = part.over(Window(), standing_out.shape) >= THRESHOLD
    moves = enlarge(moving.astype(np.float32), standing_out)
    for piece in pieces(standing_out >= THRESHOLD):
        shared = np.count_nonzero(piece & mine)
        is_part = shared > _NEARLY_ALL * mine.sum() and least < shared / piece.sum() < _ALL_BUT
        if is_part and min(moves[piece & ~mine].mean(), moves[mine].mean()) > _NEARLY_ALL:
            return Patch(standing_out * piece)
    return None


def define(look: Look, rgb: np.ndarray, patch: Patch) -> Sighting:
    """A view in which the object is known to be ``patch``."""
    window = window_for(patch.box, rgb) if patch.box else patch.window
    return look(window, rough=patch).of(Patch(patch.over(window), window))


def search(look: Look, rgb: np.ndarray, windows: Sequence[Window], memory: Appearances) -> Sighting:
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
