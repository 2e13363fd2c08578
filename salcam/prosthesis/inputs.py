"""Checking and converting a user's own masks, maps, gaze points and times."""

import math
from numbers import Real
from typing import Any

import numpy as np

from salcam.core.errors import SalcamError
from salcam.core.resize import ANALYSIS_SIZE

_ROUNDING = 1e-3  # how far a float map may stray from [0, 1]
_MAX_GAZE = 10  # in widths or heights of the picture; any more must be pixels or degrees
_MAX_TIME_S = 1e11  # over any clock's seconds, under the milliseconds since 1970


def as_map(values: Any, rgb: np.ndarray, what: str) -> np.ndarray:
    """A mask or map that covers the picture ``rgb``, as a new 2-D ``float32`` array in [0, 1].

    ``what`` names it in errors.
    """
    plane = _as_plane(values, what)
    if plane.shape != rgb.shape[:2] == plane.shape[::-1]:
        raise SalcamError(
            f"{what} has shape {plane.shape}, but the picture has {rgb.shape[:2]}. "
            "Transpose it: rows come first."
        )
    scaled = plane.astype(np.float32, order="C")
    if plane.dtype.kind != "b":
        scaled /= _full_scale(plane, what)
        scaled.clip(0, 1, out=scaled)
    # A coarse map's cells stay square, where interpolation would blur each into its neighbours.
    for axis, cells in enumerate(plane.shape):
        if cells < ANALYSIS_SIZE // 2:
            scaled = scaled.repeat(math.ceil(2 * ANALYSIS_SIZE / cells), axis)
    return scaled


def _as_plane(values: Any, what: str) -> np.ndarray:
    """One channel, from (H, W), (H, W, 1), (1, H, W) or a grey picture stored as RGB."""
    expected = f"{what} must be a bool, uint8 or float array of shape (H, W)"
    try:
        array = np.asarray(values)
    except (ValueError, TypeError, RuntimeError) as error:  # ragged, or a tensor on a GPU
        raise SalcamError(f"{expected}. {error}") from None
    if array.dtype.kind not in "buif":
        raise SalcamError(f"{expected}, not {type(values).__name__} of {array.dtype}.")
    if array.ndim == 3 and array.shape[2] in (1, 3) and array.size:
        if not np.array_equal(array.min(axis=2), array.max(axis=2), equal_nan=True):
            raise SalcamError(f"{expected}, not a colour picture. Convert it to grey.")
        array = array[..., 0]
    elif array.ndim == 3 and len(array) == 1:
        array = array[0]
    if array.ndim != 2 or not array.size:
        raise SalcamError(f"{expected}, not one of shape {array.shape}.")
    return array


def _full_scale(plane: np.ndarray, what: str) -> int:
    """The value that stands for 1."""
    low, high = float(plane.min()), float(plane.max())
    if math.isnan(high):
        raise SalcamError(f"{what} holds NaN. Replace it, for instance with numpy.nan_to_num.")
    if low >= -_ROUNDING and high <= 1 + _ROUNDING:
        return 1
    if plane.dtype == np.uint8 or ((plane == 0) | (plane == 255)).all():
        return 255
    raise SalcamError(
        f"{what} is {plane.dtype} from {low:g} to {high:g}. Scale it to [0, 1] or to uint8; "
        "for numbered objects, pass labels > 0."
    )


def as_gaze(gaze: Any) -> tuple[float, float] | None:
    """A gaze point as two floats; None if it is missing, as an eye tracker's is in a blink."""
    if gaze is None:
        return None
    try:
        x, y = np.asarray(gaze, dtype=float).reshape(2).tolist()
    except TypeError, ValueError:
        raise SalcamError(f"gaze must be two numbers, (x, y), not {gaze!r:.60}.") from None
    if math.isnan(x) or math.isnan(y):
        return None
    if max(abs(x), abs(y)) > _MAX_GAZE:
        raise SalcamError(
            f"gaze ({x:g}, {y:g}) is far off the picture. Give shares of its width and height, "
            "not pixels: (0.5, 0.5) is the centre."
        )
    return x, y


def as_seconds(time_s: Any) -> float:
    """A frame's time as a float."""
    if not isinstance(time_s, Real) or not abs(float(time_s)) < _MAX_TIME_S:
        raise SalcamError(f"time_s must be a number of seconds, not {time_s!r:.60}.")
    return float(time_s)
