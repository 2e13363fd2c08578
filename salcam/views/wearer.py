"""The ``wearer`` view: the scene with what sight is left, and the percept where it is lost.

The picture is a pinhole camera's. A place ``e`` degrees from the gaze lies ``focal × tan(e)``
pixels from it, as under the ``gaze`` framing, so the percept falls on what the array was given.
"""

import functools
import math

import cv2
import numpy as np

from salcam.config import Config
from salcam.core.jit import kernel
from salcam.core.resize import Window, averaged, fitted, magnified
from salcam.views.drawing import as_rows

_EDGE_DEG = 0.5  # the sigma by which the loss's edge is softened
_STEPS = 1024  # entries of the table of loss against distance from the gaze


def draw_wearer(
    rgb: np.ndarray,
    percept: np.ndarray,
    field_deg: float,
    gaze: tuple[float, float],
    config: Config,
) -> np.ndarray:
    """Each pixel is (1 - loss) × the blurred frame + loss × the percept, ``field_deg`` wide."""
    (height, width), settings = rgb.shape[:2], config.view
    focal = width / 2 / math.tan(math.radians(config.stimulation.camera_fov_deg) / 2)
    per_degree = focal * math.radians(1)
    canvas = _blurred(rgb, settings.residual_blur_deg * per_degree)

    span_deg = field_deg * len(percept) / (len(percept) - 1)  # the outer pixels lie on the edge
    if len(percept) > 2 * span_deg * per_degree:  # skipping its pixels would make the dots shimmer
        percept = averaged(percept, math.ceil(span_deg * per_degree))
    x, y = gaze[0] * width - 0.5, gaze[1] * height - 0.5
    loss = _loss(settings.field_loss == "tunnel", settings.field_loss_deg)
    _compose(
        canvas.reshape(height, -1), as_rows(percept), len(percept) / span_deg, loss, x, y, focal
    )
    return canvas


def _blurred(rgb: np.ndarray, sigma: float) -> np.ndarray:
    """A new picture. A wide blur is made on a smaller one, at a cost that does not grow with it."""
    small, step = rgb, 1
    while sigma > 2 * step:
        half = max(max(small.shape[:2]) // 2, 1)
        small, step = fitted(small, half, half), 2 * step
    if step == 1:
        return cv2.GaussianBlur(rgb, (0, 0), sigma) if sigma else rgb.copy()
    # Shrinking and enlarging blur too, with a variance of a quarter of a small pixel.
    small = cv2.GaussianBlur(small, (0, 0), math.sqrt((sigma / step) ** 2 - 0.25))
    return magnified(small, Window(), rgb.shape[1::-1])


@functools.lru_cache(maxsize=8)
def _loss(tunnel: bool, diameter_deg: float) -> np.ndarray:
    """By the sine of the angle from the gaze: the loss, and that angle in degrees ÷ its tangent."""
    angle = np.arcsin((np.arange(_STEPS + 1) / _STEPS).clip(1e-9))
    # A blurred disc reaches one half a little inside its rim.
    radius = math.sqrt(max(diameter_deg**2 / 4 - _EDGE_DEG**2, 0))
    beyond = (np.degrees(angle) - radius) / (_EDGE_DEG * math.sqrt(2))
    within = np.array([math.erfc(each) / 2 if radius else 0 for each in beyond]).round(3)
    columns = 1 - within if tunnel else within, np.degrees(angle) / np.tan(angle)
    return np.stack(columns, axis=1).astype(np.float32)


@kernel
def _compose(
    canvas: np.ndarray,
    percept: np.ndarray,
    per_degree: float,
    table: np.ndarray,
    gaze_x: float,
    gaze_y: float,
    focal: float,
) -> None:
    """Blend the percept, of ``per_degree`` pixels a degree, into a canvas of shape (H, 3 W)."""
    last, steps = len(percept) - 1, len(table) - 1
    sine = float(np.count_nonzero(table[:, 0]) / steps)  # at which a scotoma has ended
    reach = sine**2 / (1 - sine**2) if table[-1, 0] == 0 else 1e30  # its tangent, squared
    for y in range(canvas.shape[0]):
        v = (y - gaze_y) / focal
        for x in range(canvas.shape[1] // 3):
            u = (x - gaze_x) / focal
            squared = u * u + v * v
            if squared > reach:
                continue
            place = math.sqrt(squared / (1 + squared)) * steps
            step = min(int(place), steps - 1)
            part = place - step
            loss = table[step, 0] + part * (table[step + 1, 0] - table[step, 0])
            scale = per_degree * (table[step, 1] + part * (table[step + 1, 1] - table[step, 1]))
            column, row, light = u * scale + last / 2, v * scale + last / 2, 0.0
            if 0 <= column < last and 0 <= row < last:
                left, top = int(column), int(row)
                across, down = column - left, row - top
                above = percept[top, left] * (1 - across) + percept[top, left + 1] * across
                below = percept[top + 1, left] * (1 - across) + percept[top + 1, left + 1] * across
                light = above + down * (below - above)
            for at in range(3 * x, 3 * x + 3):
                canvas[y, at] = np.uint8(canvas[y, at] + loss * (light - canvas[y, at]) + 0.5)
