"""Reading a mask file in the forms that data sets and editors save."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from salcam.core.errors import SalcamError
from salcam.media.picture_file import opened

_REMEDY = "Save it with a white object on opaque black."
_NEAR_WHITE = 0.94  # of full scale: a peak from here up is white, dimmed by compression
_MOST_GREY_LABELS = 16  # more levels than this, up to a bright one, are soft edges


class UnclearMask(SalcamError):
    """The mask could be read in more than one way."""


def read_mask(path: Path, threshold: float | None = None) -> np.ndarray:
    """Return the upright ``bool`` (H, W) mask in a picture file. docs/evaluation.md has the rules.

    With ``threshold``, the object is simply the pixels whose brightest channel reaches it.
    A file that could be read in two ways raises ``UnclearMask``.
    """
    values, alpha, lossy = _decode(path)
    if threshold is not None:
        return brightest(values) >= threshold
    cut_out = _cut_out(values, alpha, path)
    return to_mask(values, path, lossy) if cut_out is None else cut_out


def read_values(path: Path) -> tuple[np.ndarray, bool]:
    """Return a picture's upright values as stored, and whether compression has added noise.

    For an object on a transparent background, they are its ``bool`` mask.
    """
    values, alpha, lossy = _decode(path)
    cut_out = _cut_out(values, alpha, path)
    return values if cut_out is None else cut_out, lossy


def read_labels(path: Path) -> np.ndarray:
    """Return the upright (H, W) object numbers in a grey or palette picture."""
    with opened(path) as image:
        ImageOps.exif_transpose(image, in_place=True)
        if image.format == "JPEG" or len(image.getbands()) > 1:
            raise SalcamError(f"{path} does not hold object numbers. Save a grey or palette PNG.")
        return np.asarray(image, np.int32)


def to_mask(values: np.ndarray, name: str | Path, lossy: bool = False) -> np.ndarray:
    """Return the ``bool`` mask in an opaque grey (H, W) or colour (H, W, 3) array.

    ``name`` is for messages. ``lossy`` says that compression has added noise, as in JPEG or video.
    """
    level = brightest(values)
    low, peak = float(level.min()), float(level.max())
    white = 1 if level.dtype.kind == "f" and peak <= 1 else 255 if peak <= 255 else 65535
    coloured = values.ndim == 3 and not all(
        np.array_equal(values[..., channel], level) for channel in range(2)
    )
    if (values == values[0, 0]).all():
        return np.full(level.shape, peak == 1 or peak > white / 2)
    cut = (white if peak >= _NEAR_WHITE * white else peak) / 2
    bright = peak > white / 2
    if low >= cut or (low > 0 and not bright and not lossy):
        raise UnclearMask(f"{name} has no black background, so its object is unclear. {_REMEDY}")
    if coloured and _flat(level).mean() < 0.3:
        raise UnclearMask(f"{name} looks like a photo, not a mask. {_REMEDY}")

    # Levels between the background and the cut are soft edges or noise, unless they form areas.
    between = (level > low) & (level < cut)
    if lossy:
        middle = ((level > 0.25 * peak) & (level < 0.6 * peak)).view(np.uint8)
        if not bright and (peak < white / 16 or cv2.erode(middle, np.ones((7, 7))).any()):
            raise UnclearMask(f"Compression has blurred the labels in {name}. Save it as a PNG.")
    elif between.any() and _flat(level)[between].mean() > 0.3:
        if not bright:
            return level > low
        if len(levels := np.unique(level)) <= _MOST_GREY_LABELS:
            if coloured and low == 0:
                return level > 0
            listed = ", ".join(f"{each:g}" for each in levels)
            raise UnclearMask(
                f"{name} has areas at the levels {listed}, so its object is unclear. {_REMEDY}"
            )
    return level >= cut


def _cut_out(values: np.ndarray, alpha: np.ndarray | None, path: Path) -> np.ndarray | None:
    """What is opaque, unless that looks like a background or a whole mask; None if all of it is."""
    if alpha is not None and not alpha.any() and (values == values[0, 0]).all():
        return np.zeros(alpha.shape, bool)
    if alpha is None or alpha.min() >= alpha.max() / 2:
        return None
    opaque = alpha >= alpha.max() / 2
    seen = brightest(values)[opaque]
    black, white = np.mean(seen < 16), np.mean(seen >= 240)
    if (min(black, white) > 0.01 and black + white > 0.9) or border_share(opaque) == 1:
        raise UnclearMask(
            f"Either the transparency or the colours of {path} could mark the object. {_REMEDY}"
        )
    return opaque


def border_share(mask: np.ndarray) -> float:
    """The share of a picture's outermost pixels that a ``bool`` mask covers."""
    return float(np.r_[mask[0], mask[-1], mask[:, 0], mask[:, -1]].mean())


def _decode(path: Path) -> tuple[np.ndarray, np.ndarray | None, bool]:
    """The stored values, not scaled or colour managed; their alpha; and whether they are lossy."""
    with opened(path) as image:
        lossy = image.format in ("JPEG", "MPO", "HEIF", "AVIF") or _is_lossy_webp(image, path)
        deep_colour = image.mode in ("RGB", "RGBA") and ";16" in str(getattr(image, "tile", ""))
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode == "F" or image.mode.startswith("I"):
            return np.nan_to_num(np.asarray(image), posinf=0).clip(min=0), None, lossy
        alpha = None
        if image.has_transparency_data:
            image = image.convert("RGBA")
            alpha = np.asarray(image.getchannel("A"))
        if deep_colour and (alpha is None or alpha.all()):  # Pillow keeps only the high byte
            flags = cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH
            return np.asarray(cv2.imdecode(np.fromfile(path, np.uint8), flags)), alpha, lossy
        return np.asarray(image.convert("L" if image.mode in ("1", "L") else "RGB")), alpha, lossy


def _is_lossy_webp(image: Image.Image, path: Path) -> bool:
    return image.format == "WEBP" and b"VP8L" not in path.read_bytes()


def brightest(values: np.ndarray) -> np.ndarray:
    """Each pixel's level: its brightest channel."""
    if values.ndim == 2:
        return values
    return np.maximum(np.maximum(values[..., 0], values[..., 1]), values[..., 2])


def _flat(level: np.ndarray) -> np.ndarray:
    """Whether each pixel equals its neighbours to the right and below."""
    padded = np.pad(level, ((0, 1), (0, 1)), "edge")
    return (level == padded[:-1, 1:]) & (level == padded[1:, :-1])
