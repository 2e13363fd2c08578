"""Training scenes: photos as a moving camera would frame them, and views with nothing in them.

Every training photo holds a large, central object. Footage does not, so a share of the scenes are
bare backdrops, and backdrops with a few objects placed anywhere on them. Some objects are plain
shapes, letters and words, as in a vision test: without them, anything flat is taken for a wall.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from export.lite.duts import Photo
from export.lite.figures import (
    log_uniform,
    random_pattern,
    random_rim,
    random_shape,
    random_surround,
    random_words,
)
from export.lite.objects.labels import LabelledPhoto
from salcam.core.resize import ANALYSIS_SIZE as SIDE
from salcam.refine.exposure import stretched

KINDS = {"framed": 0.6, "empty": 0.14, "placed": 0.1, "far": 0.05, "shapes": 0.06, "words": 0.05}
"""The share of each kind of scene."""
_BARE_EDGES = 0.035  # a view of a room is bare if less than this share of it lies on edges


class Scenes:
    """Draws random scenes: an RGB picture (``uint8``) and its true mask (``float32``)."""

    def __init__(
        self, photos: list[Photo], rng: np.random.Generator, rooms: Sequence[LabelledPhoto] = ()
    ) -> None:
        """``rooms`` are everyday photos, from which real walls and floors are cut."""
        self._photos, self._rng, self._rooms = photos, rng, rooms

    def draw(self, kind: str | None = None) -> tuple[np.ndarray, np.ndarray]:
        """A scene of one of the ``KINDS``, with its levels stretched as the app stretches them."""
        rng = self._rng
        kind = kind or str(rng.choice(list(KINDS), p=list(KINDS.values())))
        if kind == "framed":
            rgb, mask = self.framed()
        elif kind in ("shapes", "words"):
            rgb, mask = self.shapes(words=kind == "words")
        elif kind == "far":
            rgb, mask = self._far()
        else:
            rgb, mask = self.backdrop(), np.zeros((SIDE, SIDE), np.float32)
            for _ in range(rng.choice([1, 1, 2, 3]) if kind == "placed" else 0):
                self._place_object(rgb, mask, log_uniform(rng, 0.12, 0.7))
        if rng.random() < {"empty": 0.2, "framed": 0.1, "placed": 0.15}.get(kind, 0):
            through = random_surround(rng)
            rgb, mask = (rgb * through[..., None]).astype(np.uint8), mask * through
        elif rng.random() < (0.1 if kind == "framed" else 0.3):
            through = random_rim(rng)
            rim = self._surface() * rng.choice([0.05, 0.2, 1])
            rgb, mask = (
                cv2.blendLinear(rgb, rim.astype(np.uint8), through, 1 - through),
                mask * through,
            )
        return stretched(self.through_camera(rgb, empty=kind == "empty")), mask

    def _far(self) -> tuple[np.ndarray, np.ndarray]:
        """One tiny object, in a colour that is rare in the scene: else nobody would notice it."""
        backdrop = self.backdrop()
        for _ in range(10):
            rgb, mask = backdrop.copy(), np.zeros((SIDE, SIDE), np.float32)
            self._place_object(rgb, mask, log_uniform(self._rng, 0.03, 0.11))
            colour = np.average(rgb.reshape(-1, 3), 0, mask.ravel() + 1e-9)
            if np.mean(np.abs(backdrop[::4, ::4] - colour).max(axis=2) < 40) < 0.01:
                return rgb, mask
        return backdrop, np.zeros_like(mask)

    def framed(self) -> tuple[np.ndarray, np.ndarray]:
        """A photo, cropped or zoomed out, squeezed, turned a little and perhaps mirrored."""
        rng = self._rng
        rgb, mask = self._photo()
        height, width = mask.shape
        span = rng.uniform(1.1, 1.8) if rng.random() < 0.2 else rng.uniform(0.7, 1.05)
        spans = span * np.exp(np.array([1, -1]) * rng.uniform(-0.15, 0.15)) * (width, height)
        centre = (width, height) + rng.uniform(-1, 1, 2) * np.abs((width, height) - spans)
        angle = rng.normal(0, 0.15) * (rng.random() < 0.4)
        turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        # Drawn at twice the size and then averaged down, as the pipeline does.
        linear = turn * spans * (rng.choice([-1, 1]), 1) / (2 * SIDE)
        matrix = np.column_stack([linear, centre / 2 - linear.sum(axis=1) * SIDE])
        large = cv2.warpAffine(
            np.dstack([rgb, mask]),
            matrix,
            (2 * SIDE, 2 * SIDE),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REFLECT,
        )
        both = cv2.resize(large, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
        return both[..., :3].copy(), both[..., 3] / np.float32(255)

    def shapes(self, words: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """One or two flat shapes or letters, or some words, that stand out from a plain ground."""
        rng = self._rng
        grounds = self.backdrop, self._surface, lambda: np.full((SIDE, SIDE, 3), self._paint())
        rgb, mask = grounds[rng.integers(3)](), np.zeros((SIDE, SIDE), np.float32)
        for _ in range(1 if words else rng.choice([1, 1, 1, 2])):
            alpha = (random_words if words else random_shape)(rng) / np.float32(255)
            behind = np.average(rgb.reshape(-1, 3), 0, alpha.ravel() + 1e-6)
            paint = max((self._paint() for _ in range(3)), key=lambda c: np.abs(c - behind).max())
            rgb = cv2.blendLinear(np.full_like(rgb, paint), rgb, alpha, 1 - alpha)
            np.maximum(mask, alpha, out=mask)
        return rgb, mask

    def backdrop(self) -> np.ndarray:
        """A view without an object: a photo's background, or walls and floors that meet."""
        rng = self._rng
        if self._rooms and rng.random() < 0.3:
            return self._bare_room()
        if rng.random() < 0.5:
            return self.background()
        rgb = self._surface()
        y, x = np.mgrid[:SIDE, :SIDE] / SIDE - 0.5
        for _ in range(rng.integers(0, 5)):
            angle = rng.integers(4) * np.pi / 2 + rng.normal(0, rng.choice([0.04, 0.3]))
            along = x * np.cos(angle) + y * np.sin(angle) - rng.uniform(-0.1, 0.45)
            depth = rng.uniform(0.01, 0.15) if rng.random() < 0.35 else 2  # a skirting or a post
            rgb = np.where(((along > 0) & (along < depth))[..., None], self._surface(), rgb)
        return cv2.GaussianBlur(rgb, (0, 0), rng.uniform(0.4, 1.2))

    def through_camera(self, rgb: np.ndarray, empty: bool = False) -> np.ndarray:
        """Add a cheap camera's faults: uneven light, gloom, haze, blur, noise and compression."""
        rng = self._rng
        picture: np.ndarray = rgb.astype(np.float32)
        if rng.random() < (0.7 if empty else 0.2):
            picture *= self._light()
        if rng.random() < 0.2:
            contrast = log_uniform(rng, 0.02 if empty else 0.06, 0.5)
            picture = picture * contrast + (1 - contrast) * rng.uniform(-200, 350, 1).clip(0, 255)
            picture += rng.uniform(0, 1.5) * rng.standard_normal(picture.shape, np.float32)
        elif rng.random() < 0.06:
            picture = 255 * (picture / 255) ** rng.uniform(1.5, 3)
        if rng.random() < 0.12:
            streak = np.zeros((9, 9), np.float32)
            reach = rng.integers(-4, 5, 2)
            cv2.line(streak, (4 - reach).tolist(), (4 + reach).tolist(), 1)
            picture = cv2.filter2D(picture, -1, streak / streak.sum())
        elif rng.random() < 0.1:
            picture = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.5, 1.6))
        if rng.random() < (0.5 if empty else 0.15):
            picture += log_uniform(rng, 0.3, 6) * rng.standard_normal(picture.shape, np.float32)
        rgb = picture.clip(0, 255).astype(np.uint8)
        if rng.random() < 0.15:
            _, data = cv2.imencode(
                ".jpg", rgb, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(30, 90))]
            )
            rgb = np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR))
        return rgb

    def _bare_room(self) -> np.ndarray:
        """A piece of an everyday photo with no labelled object in it, and few edges."""
        for _ in range(30):
            photo = self._rooms[int(self._rng.integers(len(self._rooms)))]
            if window := self._free_window(photo.labels().numbers):
                rgb = photo.rgb()[window]
                if np.mean(cv2.Canny(rgb, 60, 120) > 0) < _BARE_EDGES:
                    return cv2.resize(rgb, (SIDE, SIDE))
        return self.background()

    def _photo(self) -> tuple[np.ndarray, np.ndarray]:
        return self._photos[self._rng.integers(len(self._photos))].read()

    def _light(self) -> np.ndarray:
        """A smooth gain, as from a lamp, a window or a lens's dark corners."""
        knots = self._rng.normal(0, self._rng.uniform(0.03, 0.3), (self._rng.integers(2, 5),) * 2)
        return np.exp(cv2.resize(knots.astype("f4"), (SIDE, SIDE), interpolation=cv2.INTER_CUBIC))[
            ..., None
        ]

    def _paint(self) -> np.ndarray:
        """Any colour; black, white and greys often."""
        return self._rng.integers(-80, 336, self._rng.choice([1, 3])).clip(0, 255).astype(
            np.uint8
        ) * np.ones(3, np.uint8)

    def _surface(self) -> np.ndarray:
        rng = self._rng
        kind = rng.random()
        if kind < 0.25:
            return self.background()
        if kind < 0.37:
            return np.where(random_pattern(rng)[..., None], self._paint(), self._paint())
        paint = rng.uniform(10, 245) * np.exp(rng.normal(0, rng.choice([0.04, 0.3]), 3))
        return (paint * self._light()).clip(0, 255).astype(np.uint8)

    def background(self) -> np.ndarray:
        """A piece of a photo that misses its object."""
        for _ in range(20):
            rgb, mask = self._photo()
            if window := self._free_window(mask):
                return cv2.resize(rgb[window], (SIDE, SIDE))
        return np.full((SIDE, SIDE, 3), rgb[0, 0])

    def _free_window(self, mask: np.ndarray) -> tuple[slice, slice] | None:
        """The largest of many random windows that miss the mask, if it is large enough."""
        height, width = mask.shape
        sums = cv2.integral(cv2.dilate(mask, np.ones((9, 9))))
        left, right = np.sort(self._rng.integers(0, width + 1, (2, 400)), axis=0)
        top, bottom = np.sort(self._rng.integers(0, height + 1, (2, 400)), axis=0)
        inside = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
        short = np.minimum(right - left, bottom - top) * (inside == 0)
        i = np.argmax(short * np.sqrt((right - left) * (bottom - top)))
        return (slice(top[i], bottom[i]), slice(left[i], right[i])) if short[i] >= 90 else None

    def _place_object(self, rgb: np.ndarray, mask: np.ndarray, size: float) -> None:
        """Paste an object whose longer side is ``size`` of the picture's."""
        rng = self._rng
        photo, shape = self._photo()
        x, y, width, height = cv2.boundingRect(shape)
        if not width:
            return
        scale = SIDE * size / max(width, height)
        pixels = max(2, round(width * scale * rng.uniform(0.55, 1))), max(2, round(height * scale))
        cutout = np.dstack([photo, shape])[y : y + height, x : x + width]
        cutout = cv2.resize(cutout, pixels, interpolation=cv2.INTER_AREA)
        left, top = rng.uniform(0.02, 0.98, 2) * SIDE - np.divide(pixels, 2)
        layer = cv2.warpAffine(cutout, np.array([[1, 0, left], [0, 1, top]]), (SIDE, SIDE))
        alpha = layer[..., 3] / np.float32(255)
        rgb[:] = cv2.blendLinear(layer[..., :3].copy(), rgb, alpha, 1 - alpha)
        np.maximum(mask, alpha, out=mask)
