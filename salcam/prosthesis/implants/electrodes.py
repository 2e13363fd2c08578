"""Where an implant's electrodes lie in the wearer."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from salcam.core.errors import SalcamError
from salcam.prosthesis.implants.array import SPARSE_PITCH_UM, ElectrodeArray, grid, median_gap
from salcam.prosthesis.implants.cortex import array_centre, cortex_to_degrees
from salcam.prosthesis.implants.devices import (
    CUSTOM,
    IMPLANTS,
    Implant,
    grid_shape,
    is_cortical,
)
from salcam.prosthesis.implants.layouts import layout
from salcam.prosthesis.implants.settings import ImplantSettings
from salcam.prosthesis.retina import to_degrees

RETINA_RADIUS_UM = 22_000
"""How far from the fovea an electrode may lie."""
_GRID_WIDTH_UM = 5600  # about 20°


@lru_cache(maxsize=4)
def place(settings: ImplantSettings) -> ElectrodeArray:
    """Lay out the array, rotate it, then shift it."""
    array = _lay_out(settings)
    centre, rotation_deg = _own_placement(settings)
    angle = np.radians(rotation_deg + settings.rotation_deg)
    rotation = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    array = replace(array, xy=array.xy @ rotation + np.add(centre, (settings.x_um, settings.y_um)))
    if is_cortical(settings.name):
        array = _seen_from_the_retina(array)
    if (reach := np.hypot(*array.xy.T).max()) > RETINA_RADIUS_UM:
        raise SalcamError(
            f"The array reaches {reach:.0f} µm from the fovea, past the limit of "
            f"{RETINA_RADIUS_UM} µm. Choose a smaller pitch or shift."
        )
    array.xy.flags.writeable = False  # the cache shares it
    return array


def defaults(name: str, array: ElectrodeArray) -> Implant:
    """A device's own defaults. Grids and custom arrays get dots that nearly touch."""
    return IMPLANTS.get(name) or Implant(name, "scoreboard", max(0.35 * array.pitch, 25), 0)


def _lay_out(settings: ImplantSettings) -> ElectrodeArray:
    if shape := grid_shape(settings.name):
        return grid(*shape, settings.pitch_um or min(_GRID_WIDTH_UM / max(shape), SPARSE_PITCH_UM))
    if settings.name == CUSTOM:
        xy = np.array([(each.x, each.y) for each in settings.electrodes], dtype=float)
        return ElectrodeArray(tuple(each.name for each in settings.electrodes), xy, median_gap(xy))
    return layout(IMPLANTS[settings.name].layout or settings.name, settings.eye == "left")


def _own_placement(settings: ImplantSettings) -> tuple[tuple[float, float], float]:
    """The array's centre and rotation before the settings move it."""
    if is_cortical(settings.name):
        return array_centre(settings.hemisphere == "left"), 0
    if device := IMPLANTS.get(settings.name):
        (x, y), side = device.centre_um, -1 if settings.eye == "left" else 1
        return (side * x, y), side * device.rotation_deg
    return (0, 0), 0


def _seen_from_the_retina(cortical: ElectrodeArray) -> ElectrodeArray:
    """Move each electrode to the point that ``to_degrees`` takes to its phosphene."""
    degrees = cortex_to_degrees(cortical.xy)
    eccentricity = np.hypot(*degrees.T)
    if outside := np.count_nonzero(np.isnan(eccentricity)):
        raise SalcamError(
            f"{outside} of the electrodes would lie outside V1. "
            "Bring implant.x_um, implant.y_um and implant.rotation_deg nearer to 0."
        )
    radii = np.linspace(0, RETINA_RADIUS_UM, 4096)
    radius = np.interp(eccentricity, to_degrees(radii[:, None])[:, 0], radii)
    xy = degrees * (radius / eccentricity)[:, None]
    return ElectrodeArray(cortical.names, xy, median_gap(xy))
