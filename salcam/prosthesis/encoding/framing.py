"""Which part of the picture is sent to the array."""

from collections.abc import Sequence

import numpy as np

from salcam.core.objects import SceneObject
from salcam.core.result import Result
from salcam.prosthesis.encoding.patches import Patches
from salcam.prosthesis.encoding.settings import EncodingSettings
from salcam.prosthesis.implants.electrodes import ElectrodeArray
from salcam.prosthesis.retina import to_degrees

WHOLE_FRAME = np.array([0.0, 0.0, 1.0, 1.0])
_ZOOM_S = 0.4  # the time constant with which the zoom follows
_ZOOM_MARGIN = 1.3
_MAX_ZOOM = 6
_SPECK = 0.02  # an object under this share of the largest does not widen the window
_MIN_AREA = 0.0005  # a subject under this share of the frame is not zoomed to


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
        if self._settings.framing == "stretch":
            return WHOLE_FRAME
        across, down = self.patches.span.tolist()
        wider = across * height / (down * width)  # the array than the frame
        across, down = max(wider, 1) / 2, max(1 / wider, 1) / 2
        fitted = np.array([0.5 - across, 0.5 - down, 0.5 + across, 0.5 + down])
        if self._settings.framing == "fit":
            return fitted
        target = _around(result.objects, fitted)
        return target + (last - target) * np.exp(-elapsed_s / _ZOOM_S)


def span_deg(array: ElectrodeArray) -> tuple[float, float]:
    """The width and height in the visual field over which a window is shown, in degrees."""
    centres = array.xy[array.driven_index]
    corners = to_degrees(np.vstack([centres - array.pitch / 2, centres + array.pitch / 2]))
    width, height = np.ptp(corners, axis=0).tolist()
    return width, height


def _on_image_plane(xy_um: np.ndarray) -> np.ndarray:
    """Where a pinhole camera of focal length 1, looking where the eye does, has these points."""
    degrees = to_degrees(xy_um)
    off_axis = np.maximum(np.linalg.norm(degrees, axis=1, keepdims=True), 1e-9)
    return degrees / off_axis * np.tan(np.radians(np.minimum(off_axis, 85)))


def _around(objects: Sequence[SceneObject], widest: np.ndarray) -> np.ndarray:
    """The window around the subject: of the proportions of ``widest``, and no larger."""
    subject = [thing for thing in objects if thing.is_subject]
    if sum(thing.area for thing in subject) < _MIN_AREA:
        return widest
    least = _SPECK * max(thing.area for thing in subject)
    boxes = np.array([thing.box for thing in subject if thing.area >= least])
    start, stop = boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)
    shape = widest[2:] - widest[:2]
    span = shape * np.clip((_ZOOM_MARGIN * (stop - start) / shape).max(), 1 / _MAX_ZOOM, 1)
    inside = np.clip((start + stop - span) / 2, 0, np.maximum(1 - span, 0))
    corner = np.where(span > 1, (1 - span) / 2, inside)
    return np.concatenate([corner, corner + span])
