"""The devices that salcam knows by name, and their defaults."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from salcam.core.errors import SalcamError

CUSTOM = "custom"
"""The name of the array listed in ``implant.electrodes``."""
MAX_GRID_SIDE = 128
MAX_ELECTRODES = MAX_GRID_SIDE**2

Kind = Literal["scoreboard", "axon-map", "biphasic", "smooth", "dynaphos"]
"""The models of the percept."""


@dataclass(frozen=True)
class Implant:
    """A device and its defaults; docs/implants.md gives their sources."""

    description: str
    model: Kind
    rho: float
    """Spread of light around an electrode, µm. The smooth and Dynaphos models ignore it."""
    rate_hz: float
    """Updates a second; 0 is every frame."""
    layout: str | None = None
    """The device that has these electrodes, where this is one wearer's placement of it."""
    centre_um: tuple[float, float] = (0, 0)
    rotation_deg: float = 0
    disc_deg: tuple[float, float] = (15.5, 1.5)
    """The optic disc. It, the centre and the rotation are those of a right eye."""


IMPLANTS = {
    "argus2": Implant("Argus II: 60 electrodes, 6×10, epiretinal", "axon-map", 200, 6),
    "argus1": Implant("Argus I: 16 electrodes, 4×4, epiretinal", "axon-map", 250, 6),
    "prima": Implant("PRIMA: 378 pixels, hexagonal, subretinal", "scoreboard", 35, 30),
    "alpha-ims": Implant("Alpha IMS: 1,500 electrodes, subretinal", "scoreboard", 30, 5),
    "alpha-ams": Implant("Alpha AMS: 1,600 electrodes, subretinal", "scoreboard", 30, 5),
    "bvt24": Implant("BVT24: 20 driven electrodes of 35, suprachoroidal", "scoreboard", 280, 0),
    "imie": Implant("IMIE: 256 electrodes, epiretinal", "axon-map", 120, 0),
    "supra44": Implant("Suprachoroidal 44: 44 driven electrodes of 46", "scoreboard", 380, 0),
    "lorach-75": Implant("Lorach 75 µm: 142 photovoltaic pixels", "scoreboard", 26, 30),
    "ho-55": Implant("Ho 55 µm: 250 photovoltaic pixels", "scoreboard", 19, 30),
    "ho-40": Implant("Ho 40 µm: 502 photovoltaic pixels", "scoreboard", 14, 30),
    "huang-55": Implant("Huang 55 µm: 421 photovoltaic pixels", "scoreboard", 19, 30),
    "huang-40": Implant("Huang 40 µm: 821 photovoltaic pixels", "scoreboard", 14, 30),
    "huang-30": Implant("Huang 30 µm: 1,388 photovoltaic pixels", "scoreboard", 11, 30),
    "huang-20": Implant("Huang 20 µm: 2,806 photovoltaic pixels", "scoreboard", 10, 30),
    "orion": Implant("Orion: 60 electrodes on the visual cortex", "dynaphos", 200, 0),
    "utah": Implant("Utah array: 96 electrodes in the visual cortex", "dynaphos", 200, 0),
}

# The subjects of Beyeler et al. (2019), as pulse2percept lists them: the device, its centre and
# rotation, and the optic disc.
_SUBJECTS = {
    1: ("argus1", (-1527, -556), -64.74, (13.6, 0.0)),
    2: ("argus2", (-1896, -542), -44.0, (15.8, 1.4)),
    3: ("argus2", (-1203, 280), -35.0, (15.4, 1.57)),
    4: ("argus2", (-1945, 469), -34.0, (15.8, 1.51)),
}
IMPLANTS |= {
    f"{device}-s{subject}": replace(
        IMPLANTS[device],
        description=f"{IMPLANTS[device].description.partition(':')[0]}, S{subject}: "
        f"placed as in subject {subject} of Beyeler et al. 2019",
        layout=device,
        centre_um=centre,
        rotation_deg=rotation,
        disc_deg=disc,
    )
    for subject, (device, centre, rotation, disc) in _SUBJECTS.items()
}


def is_cortical(name: str) -> bool:
    """Whether the implant of this name stimulates the visual cortex, and not the retina."""
    return name in IMPLANTS and IMPLANTS[name].model == "dynaphos"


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
