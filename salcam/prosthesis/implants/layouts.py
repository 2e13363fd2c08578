"""Each device's own layout, under the names and in the order that pulse2percept gives it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from salcam.prosthesis.implants.array import ElectrodeArray, grid, letters, staggered_grid
from salcam.prosthesis.implants.photovoltaic import OUTLINES, photovoltaic

# BVT24's ring, in steps of 425 and 760 µm.
_BVT_RING_X = [2, 0, -2, -4, -5, -6, -5, -6, -5, -4, -2, 0, 2]
_BVT_RING_Y = [3, 3, 3, 3, 2, 1, 0, -1, -2, -3, -3, -3, -3]


def layout(name: str, left_eye: bool) -> ElectrodeArray:
    """A device around its own origin, in µm."""
    if name in OUTLINES:
        return photovoltaic(name)
    if name in _CORTICAL:
        return _CORTICAL[name]()
    if name == "imie":
        return _imie(left_eye)
    if name in _SUPRACHOROIDAL:
        array = _SUPRACHOROIDAL[name]()
        return replace(array, xy=array.xy * (-1, 1)) if left_eye else array
    array = _RECTANGULAR[name]()
    return _mirrored(array) if left_eye else array


def _mirrored(array: ElectrodeArray) -> ElectrodeArray:
    """The mirror image, still listed row by row from the left."""
    xy = array.xy * (-1, 1)
    return replace(array, xy=xy).select(np.lexsort(xy.T))


def _argus1() -> ElectrodeArray:
    return replace(grid(4, 4, 800), names=tuple(c + r for r in "1234" for c in "ABCD"))


def _alpha_ims() -> ElectrodeArray:
    corner = {f"{letters(row)}{column}" for row in range(29, 39) for column in (38, 39)}
    return grid(39, 39, 72).without(corner | {"AC39"})


def _imie(left_eye: bool) -> ElectrodeArray:
    """Four pairs of smaller electrodes come last. Each pair is 300 µm apart, not 350."""
    whole = _mirrored(grid(14, 19, 350)) if left_eye else grid(14, 19, 350)
    inner, outer = (
        [whole.names.index(name) for name in names.split()]
        for names in ("N16 A16 K1 D1", "N17 A17 L1 C1")
    )
    whole.xy[outer] += (whole.xy[inner] - whole.xy[outer]) / 7
    large = [i for i in range(len(whole.names)) if i not in inner + outer]
    corners = {"A1", "A2", "B1", "M1", "N1", "N2", "A18", "A19", "N18", "N19"}
    return whole.select(large + inner + outer).without(corners)


def _bvt24() -> ElectrodeArray:
    inner = [(3 - 2 * column - row % 2, 2 - row) for column in range(4) for row in range(5)]
    steps = np.array([*inner, *zip(_BVT_RING_X, _BVT_RING_Y, strict=True)])
    xy = np.vstack([steps * (425.0, 760.0), (-7000, 0), (-9370, 0)])
    names = [f"C{i}" for i in range(1, 21)] + [f"C21{ring}" for ring in "abcdefghijklm"]
    return ElectrodeArray((*names, "R1", "R2"), xy, 850, driven=slice(20))


def _suprachoroidal44() -> ElectrodeArray:
    inner = staggered_grid(7, 7, 1320, 925).without({"A7", "C7", "D1", "E7", "G7"})
    xy = np.vstack([inner.xy - (330, 0), (-7000, 1500), (-7000, -1500)])
    return ElectrodeArray((*inner.names, "R1", "R2"), xy, inner.pitch, driven=slice(44))


def _orion() -> ElectrodeArray:
    absent = {"A7", "F1", "G1", "H1", "H2", "I1", "I2", "J1", "J2", "J3"}
    array = staggered_grid(10, 7, 4200, np.sqrt(3000**2 - 2100**2)).without(absent)
    return replace(array, names=tuple(str(number) for number in range(96, 36, -1)))


def _utah() -> ElectrodeArray:
    """Numbered down each column, from the right."""
    array = grid(10, 10, 400).without({"A1", "A10", "J1", "J10"})
    rank = np.argsort(np.lexsort((array.xy[:, 1], -array.xy[:, 0])))
    return replace(array, names=tuple(str(number + 1) for number in rank))


_Layouts = dict[str, Callable[[], ElectrodeArray]]
_RECTANGULAR: _Layouts = {
    "argus1": _argus1,
    "argus2": lambda: grid(6, 10, 575),
    "alpha-ims": _alpha_ims,
    "alpha-ams": lambda: grid(40, 40, 70),
}
_SUPRACHOROIDAL: _Layouts = {"bvt24": _bvt24, "supra44": _suprachoroidal44}
_CORTICAL: _Layouts = {"orion": _orion, "utah": _utah}
