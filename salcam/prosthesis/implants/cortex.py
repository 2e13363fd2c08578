"""The map of V1 (Polimeni et al., 2006), with the constants of pulse2percept's Dynaphos model.

Places on the cortex are µm in pulse2percept's plane. The right hemisphere sees the left field, and
starts at its fovea, x = 0. The left hemisphere starts at x = −20 mm and runs the other way.
"""

import numpy as np

_K_MM, _A_DEG, _B_DEG, _SHEAR = 17.3, 0.75, 120, 0.95
_LEFT_FOVEA_UM = -20_000
_ARRAY_FROM_FOVEA_UM = 20_000  # room for all of Orion within V1


def array_centre(left_hemisphere: bool) -> tuple[float, float]:
    """Where an array lies unless it is shifted."""
    return (_LEFT_FOVEA_UM - _ARRAY_FROM_FOVEA_UM if left_hemisphere else _ARRAY_FROM_FOVEA_UM, 0)


def cortex_to_degrees(xy_um: np.ndarray) -> np.ndarray:
    """Points of the cortex as (n, 2) degrees right of and below fixation; NaN outside V1."""
    x, y = xy_um.T
    left_hemisphere = x < _LEFT_FOVEA_UM / 2
    w = (np.where(left_hemisphere, _LEFT_FOVEA_UM - x, x) + 1j * y) / 1000
    grown = np.exp(w / _K_MM)
    z = _A_DEG * _B_DEG * (grown - 1) / (_B_DEG - _A_DEG * grown)
    angle = np.angle(z) / _SHEAR
    radius = np.where(np.abs(angle) < np.pi / 2, np.abs(z), np.nan)
    side = np.where(left_hemisphere, 1, -1)
    return np.stack([side * radius * np.cos(angle), radius * np.sin(angle)], axis=1)


def magnification(eccentricity_deg: np.ndarray) -> np.ndarray:
    """Millimetres of cortex to a degree."""
    return _K_MM * (_B_DEG - _A_DEG) / ((eccentricity_deg + _A_DEG) * (eccentricity_deg + _B_DEG))
