"""Random views of labelled photos, with cut-outs from other photos pasted over them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from export.lite.figures import smooth_noise
from export.lite.objects.labels import PERSON, SALIENT, UNNAMED, LabelledPhoto, Labels
from salcam.core.resize import ANALYSIS_SIZE as SIDE

_CHOSEN_SHARES = {SALIENT: 0.18, PERSON: 0.22, UNNAMED: 0.15}  # named classes share the rest
_GRID = np.dstack(np.meshgrid(*[(np.arange(32) + 0.5) / 32 - 0.5] * 2))


@dataclass(frozen=True)
class Thing:
    """One object of a photo, or two that count as one."""

    rgb: np.ndarray
    labels: Labels
    numbers: tuple[int, ...]

    @property
    def mask(self) -> np.ndarray:
        chosen = np.zeros(256, np.uint8)
        chosen[list(self.numbers)] = 255
        return cv2.LUT(self.labels.numbers, chosen)

    @property
    def size(self) -> np.ndarray:
        """The photo's width and height."""
        return np.array(self.rgb.shape[1::-1])


class View(NamedTuple):
    rgb: np.ndarray
    marks: np.ndarray
    """``uint8`` (H, W, 4): the thing, other objects, people, and where people are known."""


@lru_cache(maxsize=6000)
def _read(photo: LabelledPhoto) -> tuple[np.ndarray, Labels]:
    return photo.rgb(), photo.labels()


class Catalogue:
    """Every labelled object, to draw from at random."""

    def __init__(self, photos: Sequence[LabelledPhoto], rng: np.random.Generator) -> None:
        self._rng, self._objects, rows = rng, [], []
        for photo in photos:
            labels = photo.labels()
            numbers = labels.numbers
            areas = np.bincount(numbers[::2, ::2].ravel(), minlength=256) * 4 / numbers.size
            rim = np.concatenate([numbers[0], numbers[-1], numbers[:, 0], numbers[:, -1]])
            for number, name in enumerate(labels.classes, 1):
                if areas[number] > 0.001:
                    self._objects.append((photo, number))
                    rows.append((name, areas[number], number in rim))
        name, area, cut_off = np.transpose(rows)
        large = np.sqrt(area.clip(max=0.03))
        groups = [(share, name == kind) for kind, share in _CHOSEN_SHARES.items()]
        groups.append((1 - sum(_CHOSEN_SHARES.values()), ~np.isin(name, list(_CHOSEN_SHARES))))
        self._choosable = _odds([(share, large * members) for share, members in groups])
        whole = (area > 0.015) * (1 - 0.85 * cut_off)
        self._pastable = _odds([(0.5, whole * (name == kind)) for kind in (SALIENT, PERSON)])

    def choosable(self) -> Thing:
        return self._draw(self._choosable)

    def pastable(self) -> Thing:
        """An object whose outline is whole enough to cut out."""
        return self._draw(self._pastable)

    def _draw(self, odds: np.ndarray) -> Thing:
        photo, number = self._objects[np.searchsorted(odds, self._rng.random() * odds[-1])]
        return Thing(*_read(photo), (number,))


def _odds(groups: list[tuple[float, np.ndarray]]) -> np.ndarray:
    return np.cumsum(sum(share * weights / max(weights.sum(), 1e-9) for share, weights in groups))


def whole_photo(photo: LabelledPhoto) -> Thing:
    return Thing(*_read(photo), ())


def view_of(
    thing: Thing,
    rng: np.random.Generator,
    fill: float | None,
    *,
    stray: float = 0.3,
    mirror: int = 1,
    bend: float = 0,
    cut_out: bool = False,
) -> View:
    """A window of which the thing's longer side takes ``fill``; with None, most of the photo.

    The thing lies up to ``stray`` of the way from the window's centre to its edge, and the window
    is warped by ``bend`` of its side. Unless it is a ``cut_out``, it stays inside the photo.
    """
    mask, size = thing.mask, thing.size
    x, y, width, height = cv2.boundingRect(mask)
    centre = np.array([x + width / 2, y + height / 2]) if width else size / 2
    if fill is None:
        span = size * rng.uniform(0.8, 1.05, 2)
    else:
        span = max(width, height, 1) / fill * np.exp(rng.uniform(-0.2, 0.2) * np.array([1, -1]))
        span = span if cut_out else span.clip(40, 1.1 * size)
    centre = centre + rng.uniform(-stray, stray, 2) * span / 2
    if not cut_out:
        room = np.maximum(size * 1.04 - span, size * 0.04) / 2
        centre = centre.clip(size / 2 - room, size / 2 + room)

    angle = rng.normal(0, 0.15) * (rng.random() < 0.4) * (4 if rng.random() < 0.08 else 1)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    places = (_GRID + bend * smooth_noise(rng, 5, 32, 2)) @ turn * span * (mirror, 1) + centre - 0.5
    places = cv2.resize(places.astype(np.float32), (SIDE, SIDE))

    numbers, people = thing.labels.numbers, thing.labels.people
    planes = (numbers > 0) & (mask == 0), people == 255, (people == 0) | (people == 255)
    marks = cv2.merge([mask, *(plane.view(np.uint8) * np.uint8(255) for plane in planes)])
    border = cv2.BORDER_CONSTANT if cut_out else cv2.BORDER_REPLICATE
    linear = cv2.INTER_LINEAR
    return View(*(cv2.remap(v, places, None, linear, None, border) for v in (thing.rgb, marks)))


def pasted(view: View, layer: View, *, is_thing: bool) -> View:
    """``view`` with the thing of ``layer`` in front: as its own thing, or as another object."""
    alpha = layer.marks[..., 0] * np.float32(1 / 255)
    marks = layer.marks.copy()
    marks[..., :2] = (255, 0) if is_thing else (0, 255)
    pairs = zip((layer.rgb, marks), view, strict=True)
    return View(*(cv2.blendLinear(front, back, alpha, 1 - alpha) for front, back in pairs))


def without_thing(view: View) -> View:
    """The same view, in which the thing counts as just another object."""
    marks = view.marks.copy()
    marks[..., 1] |= marks[..., 0]
    marks[..., 0] = 0
    return View(view.rgb, marks)
