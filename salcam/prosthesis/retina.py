"""Between the visual field (degrees, y up) and the retina (µm from the fovea, y reversed).

Both directions are fits from Watson (2014), "A formula for human retinal ganglion cell receptive
field density as a function of visual field location", equations A5 and A6.
"""

import numpy as np


def to_retina(x_deg: np.ndarray, y_deg: np.ndarray) -> np.ndarray:
    """Points of the visual field as (n, 2) µm, in the precision of the input."""
    angle, e = -np.arctan2(y_deg, x_deg), np.hypot(x_deg, y_deg)
    radius = 1000 * (0.268 * e + 3.427e-4 * e**2 - 8.3309e-6 * e**3)
    return np.stack([radius * np.cos(angle), radius * np.sin(angle)], axis=-1).reshape(-1, 2)


def to_degrees(xy_um: np.ndarray) -> np.ndarray:
    """Points of the retina as (n, 2) degrees right of and *below* the fixation point."""
    mm = np.linalg.norm(xy_um, axis=1, keepdims=True) / 1000
    return xy_um / 1000 * (3.556 + 0.05993 * mm - 0.007358 * mm**2 + 3.027e-4 * mm**3)


def pixel_degrees(field_deg: float, size: int) -> np.ndarray:
    """Where a percept's columns lie, left to right; the outermost are on the field's edge."""
    return np.linspace(-field_deg / 2, field_deg / 2, size, dtype=np.float32)


def pixel_positions(field_deg: float, size: int) -> np.ndarray:
    """A percept's pixels on the retina, row by row from the top: (size², 2) ``float32`` µm."""
    axis = pixel_degrees(field_deg, size)
    return to_retina(*np.meshgrid(axis, axis[::-1]))
