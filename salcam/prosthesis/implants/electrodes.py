"""Where each device's electrodes lie, under the names and in the order pulse2percept gives them."""

from dataclasses import dataclass, replace
from functools import lru_cache
from string import ascii_uppercase

import numpy as np

from salcam.core.errors import SalcamError
from salcam.prosthesis.implants.devices import CUSTOM, IMPLANTS, Implant, grid_shape
from salcam.prosthesis.implants.settings import Electrode, ImplantSettings

RETINA_RADIUS_UM = 22_000
"""How far from the fovea an electrode may lie."""
_GRID_WIDTH_UM = 5600  # about 20°
_SPARSE_PITCH_UM = 800.0  # the widest pitch that salcam chooses by itself

# The first and last column of each of PRIMA's rows; two more pixels, A14 and S5, are absent.
_PRIMA_ROWS = [(5, 15), (3, 17), (2, 19), *[(1, 21)] * 2, *[(1, 22)] * 10]
_PRIMA_ROWS += [(2, 22), (2, 21), (3, 20), (4, 18)]
# BVT24's ring, in steps of 425 and 760 µm.
_BVT_RING_X = [2, 0, -2, -4, -5, -6, -5, -6, -5, -4, -2, 0, 2]
_BVT_RING_Y = [3, 3, 3, 3, 2, 1, 0, -1, -2, -3, -3, -3, -3]


@dataclass(frozen=True)
class ElectrodeArray:
    """Electrodes on the retina."""

    names: tuple[str, ...]
    xy: np.ndarray
    """(n, 2) µm from the fovea; in the percept, x runs right and y down."""
    pitch: float
    """µm between neighbours: the side of the patch of picture that each electrode takes."""
    driven: slice | None = None
    """The electrodes that carry the picture, where not all do."""

    @property
    def driven_index(self) -> np.ndarray:
        return np.arange(len(self.names))[self.driven or slice(None)]

    def same_as(self, other: "ElectrodeArray") -> bool:
        """Whether both have the same electrodes in the same places."""
        return self.names == other.names and np.array_equal(self.xy, other.xy)


@lru_cache(maxsize=4)
def place(settings: ImplantSettings) -> ElectrodeArray:
    """Lay out the array, rotate it, then shift it."""
    array = _lay_out(settings)
    angle = np.radians(settings.rotation_deg)
    rotation = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    xy = array.xy @ rotation + (settings.x_um, settings.y_um)
    if (reach := np.hypot(*xy.T).max()) > RETINA_RADIUS_UM:
        raise SalcamError(
            f"The array reaches {reach:.0f} µm from the fovea, past the limit of "
            f"{RETINA_RADIUS_UM} µm. Choose a smaller pitch or shift."
        )
    xy.flags.writeable = False  # the cache shares it
    return replace(array, xy=xy)


def defaults(name: str, array: ElectrodeArray) -> Implant:
    """A device's own defaults. Grids and custom arrays get dots that nearly touch."""
    return IMPLANTS.get(name) or Implant(name, "scoreboard", max(0.35 * array.pitch, 25), 0)


def _lay_out(settings: ImplantSettings) -> ElectrodeArray:
    if shape := grid_shape(settings.name):
        pitch = settings.pitch_um or min(_GRID_WIDTH_UM / max(shape), _SPARSE_PITCH_UM)
        return _grid(*shape, pitch)
    if settings.name == CUSTOM:
        return _listed(settings.electrodes)
    if settings.name == "prima":
        return _prima()
    left = settings.eye == "left"
    if settings.name == "bvt24":
        array = _bvt24()
        return replace(array, xy=array.xy * (-1, 1)) if left else array
    array = _RECTANGULAR[settings.name]()
    if not left:
        return array
    # A left eye's array is the mirror image, still listed row by row from the left.
    xy = array.xy * (-1, 1)
    order = np.lexsort(xy.T)
    return ElectrodeArray(tuple(array.names[i] for i in order), xy[order], array.pitch)


def _letters(index: int) -> str:
    """A, B, ..., Z, AA, AB, ..."""
    return (_letters(index // 26 - 1) if index >= 26 else "") + ascii_uppercase[index % 26]


def _grid(rows: int, columns: int, pitch: float) -> ElectrodeArray:
    row, column = np.indices((rows, columns)).reshape(2, -1)
    xy = pitch * np.stack([column - (columns - 1) / 2, row - (rows - 1) / 2], axis=1)
    names = (f"{r}{c + 1}" for r in map(_letters, range(rows)) for c in range(columns))
    return ElectrodeArray(tuple(names), xy, pitch)


def _without(array: ElectrodeArray, absent: set[str]) -> ElectrodeArray:
    kept = [i for i, name in enumerate(array.names) if name not in absent]
    return replace(array, names=tuple(array.names[i] for i in kept), xy=array.xy[kept])


def _argus1() -> ElectrodeArray:
    return replace(_grid(4, 4, 800), names=tuple(c + r for r in "1234" for c in "ABCD"))


def _alpha_ims() -> ElectrodeArray:
    corner = {f"{_letters(row)}{column}" for row in range(29, 39) for column in (38, 39)}
    return _without(_grid(39, 39, 72), corner | {"AC39"})


_RECTANGULAR = {
    "argus1": _argus1,
    "argus2": lambda: _grid(6, 10, 575),
    "alpha-ims": _alpha_ims,
    "alpha-ams": lambda: _grid(40, 40, 70),
}


def _prima() -> ElectrodeArray:
    square = _grid(19, 22, 100)
    xy = square.xy * (np.sqrt(3) / 2, 1) + np.tile([(0, 25), (0, -25)], (19 * 11, 1))
    corners = {
        f"{_letters(row)}{column}"
        for row, (first, last) in enumerate(_PRIMA_ROWS)
        for column in range(1, 23)
        if not first <= column <= last
    }
    return _without(replace(square, xy=xy), corners | {"A14", "S5"})


def _bvt24() -> ElectrodeArray:
    inner = [(3 - 2 * column - row % 2, 2 - row) for column in range(4) for row in range(5)]
    steps = np.array([*inner, *zip(_BVT_RING_X, _BVT_RING_Y, strict=True)])
    xy = np.vstack([steps * (425.0, 760.0), (-7000, 0), (-9370, 0)])
    names = [f"C{i}" for i in range(1, 21)] + [f"C21{ring}" for ring in "abcdefghijklm"]
    return ElectrodeArray((*names, "R1", "R2"), xy, 850, driven=slice(20))


def _listed(electrodes: list[Electrode]) -> ElectrodeArray:
    from scipy.spatial import KDTree  # slow to import, and only a user's own array needs it

    xy = np.array([(electrode.x, electrode.y) for electrode in electrodes], dtype=float)
    sites = np.unique(xy, axis=0)
    gaps = KDTree(sites).query(sites, k=2)[0][:, 1]
    pitch = max(float(np.median(gaps)), 1.0) if len(sites) > 1 else _SPARSE_PITCH_UM
    return ElectrodeArray(tuple(electrode.name for electrode in electrodes), xy, pitch)
