"""The devices that salcam knows by name, and their defaults."""

import re
from dataclasses import dataclass
from typing import Literal

from salcam.core.errors import SalcamError

CUSTOM = "custom"
"""The name of the array listed in ``implant.electrodes``."""
MAX_GRID_SIDE = 128
MAX_ELECTRODES = MAX_GRID_SIDE**2


@dataclass(frozen=True)
class Implant:
    """A device and its defaults; docs/implants.md gives their sources."""

    description: str
    model: Literal["scoreboard", "axon-map"]
    rho: float
    """Spread of light around an electrode, µm."""
    rate_hz: float
    """Updates a second; 0 is every frame."""


IMPLANTS = {
    "argus2": Implant("Argus II: 60 electrodes, 6×10, epiretinal", "axon-map", 200, 6),
    "argus1": Implant("Argus I: 16 electrodes, 4×4, epiretinal", "axon-map", 250, 6),
    "prima": Implant("PRIMA: 378 pixels, hexagonal, subretinal", "scoreboard", 35, 30),
    "alpha-ims": Implant("Alpha IMS: 1,500 electrodes, subretinal", "scoreboard", 30, 5),
    "alpha-ams": Implant("Alpha AMS: 1,600 electrodes, subretinal", "scoreboard", 30, 5),
    "bvt24": Implant("BVT24: 20 driven electrodes of 35, suprachoroidal", "scoreboard", 280, 0),
}


def grid_shape(name: str) -> tuple[int, int] | None:
    """Rows and columns of a ``ROWSxCOLS`` name; None for any other name."""
    match = re.fullmatch(r"([0-9]{1,12})x([0-9]{1,12})", name)
    return (int(match[1]), int(match[2])) if match else None


def check_name(name: str) -> str:
    """Return an implant's name as salcam spells it, or say which names are valid."""
    spelt = name.strip().lower().replace("×", "x")
    if shape := grid_shape(spelt):
        if not 1 <= min(shape) <= max(shape) <= MAX_GRID_SIDE:
            raise SalcamError(f"A grid has 1 to {MAX_GRID_SIDE} rows and columns, not {name}.")
    elif spelt not in (*IMPLANTS, CUSTOM):
        raise SalcamError(
            f"Unknown implant {name!r}. Choose {', '.join(IMPLANTS)}, "
            f"a ROWSxCOLS grid such as 32x32, or {CUSTOM}."
        )
    return spelt
