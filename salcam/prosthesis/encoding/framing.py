"""Which part of the picture is sent to the array."""

import numpy as np

from salcam.core.masks import THRESHOLD
from salcam.core.result import Result
from salcam.prosthesis.encoding.patches import Patches
from salcam.prosthesis.encoding.settings import EncodingSettings
from salcam.prosthesis.implants.electrodes import ElectrodeArray
from salcam.prosthesis.retina import to_degrees

WHOLE_FRAME = np.array([0.0, 0.0, 1.0, 1.0])
_ZOOM_S = 0.4  # the time constant with which the zoom follows
_ZOOM_MARGIN = 1.3
_MAX_ZOOM = 6
_STRAY = 0.01  # the share of the object, on each side, that the zoom may leave out
_MIN_OBJECT = 0.0005  # of the frame


class Framing:
    """Gives each frame's window: (left, top, right, bottom) in shares of the frame."""

    def __init__(self, array: ElectrodeArray, settings: EncodingSettings) -> None:
        self._settings = settings
        centres, pitch = array.xy[array.driven_index], array.pitch
        if settings.framing == "gaze":
            beside = _on_image_plane(centres + np.array([pitch, 0]))
            centres = _on_image_plane(centres)
            pitch = max(float(np.median(beside[:, 0] - centres[:, 0])), 1e-5)
        self.patches = Patches(centres, pitch)

    def window(
        self, result: Result, gaze: tuple[float, float], last: np.ndarray, elapsed_s: float
    ) -> np.ndarray:
        """``elapsed_s`` is the frame time since the ``last`` window; infinite at a fresh start."""
        height, width = result.frame.rgb.shape[:2]
        if self._settings.framing == "gaze":
            frame_width = 2 * np.tan(np.radians(self._settings.camera_fov_deg) / 2)
            frame_size = frame_width * np.array([1, height / width])
            corner = gaze + self.patches.corner / frame_size
            return np.concatenate([corner, corner + self.patches.span / frame_size])
        if self._settings.framing == "zoom":
            target = _around(result.small_saliency, self.patches.span / (width, height))
            return target + (last - target) * np.exp(-elapsed_s / _ZOOM_S)
        return WHOLE_FRAME


def _on_image_plane(xy_um: np.ndarray) -> np.ndarray:
    """Where a pinhole camera of focal length 1, looking where the eye does, has these points."""
    degrees = to_degrees(xy_um)
    off_axis = np.maximum(np.linalg.norm(degrees, axis=1, keepdims=True), 1e-9)
    return degrees / off_axis * np.tan(np.radians(np.minimum(off_axis, 85)))


def _around(saliency: np.ndarray, shape: np.ndarray) -> np.ndarray:
    """The window around the object, of the proportions ``shape`` as far as the frame allows."""
    mask = saliency >= THRESHOLD
    if mask.mean() < _MIN_OBJECT:
        return WHOLE_FRAME
    ends = []
    for axis in (0, 1):
        mass = np.cumsum(mask.sum(axis=axis))
        first, last = np.searchsorted(mass, mass[-1] * np.array([_STRAY, 1 - _STRAY]))
        ends.append(np.array([first, last + 1]) / len(mass))
    start, stop = np.transpose(ends)
    scale = max((_ZOOM_MARGIN * (stop - start) / shape).max(), 1 / _MAX_ZOOM / shape.max())
    span = np.minimum(scale * shape, 1)
    corner = np.clip((start + stop - span) / 2, 0, 1 - span)
    return np.concatenate([corner, corner + span])
