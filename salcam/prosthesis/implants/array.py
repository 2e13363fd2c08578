"""An array of named electrodes, and the grids that most are cut from."""

from collections.abc import Container
from dataclasses import dataclass, replace
from string import ascii_uppercase

import numpy as np

SPARSE_PITCH_UM = 800.0
"""The widest pitch that salcam chooses by itself."""


@dataclass(frozen=True)
class ElectrodeArray:
    """Electrodes on the retina. One in the cortex lies where the retina sees its phosphene."""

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

    def same_as(self, other: ElectrodeArray) -> bool:
        """Whether both have the same electrodes in the same places."""
        return self.names == other.names and np.array_equal(self.xy, other.xy)

    def select(self, index: list[int] | np.ndarray) -> ElectrodeArray:
        """These electrodes, in this order."""
        return replace(self, names=tuple(self.names[i] for i in index), xy=self.xy[index])

    def without(self, absent: Container[str]) -> ElectrodeArray:
        return self.select([i for i, name in enumerate(self.names) if name not in absent])


def letters(index: int) -> str:
    """A, B, ..., Z, AA, AB, ..."""
    return (letters(index // 26 - 1) if index >= 26 else "") + ascii_uppercase[index % 26]


def grid(rows: int, columns: int, pitch: float) -> ElectrodeArray:
    """A square grid around the origin, row by row: A1, A2, ..."""
    row, column = np.indices((rows, columns)).reshape(2, -1)
    xy = pitch * np.stack([column - (columns - 1) / 2, row - (rows - 1) / 2], axis=1)
    names = (f"{r}{c + 1}" for r in map(letters, range(rows)) for c in range(columns))
    return ElectrodeArray(tuple(names), xy, pitch)


def staggered_grid(rows: int, columns: int, across: float, down: float) -> ElectrodeArray:
    """A grid whose first row, and every second one, lies half a step right of the others."""
    square = grid(rows, columns, 1)
    xy = square.xy + np.resize([0.25, -0.25], rows).repeat(columns)[:, None] * (1, 0)
    return ElectrodeArray(square.names, xy * (across, down), round(np.hypot(across / 2, down)))


def median_gap(xy: np.ndarray) -> float:
    """The pitch of an uneven array: the median distance from an electrode to the nearest."""
    from scipy.spatial import KDTree  # slow to import, and most arrays know their pitch

    sites = np.unique(xy, axis=0)
    gaps = KDTree(sites).query(sites, k=2)[0][:, 1]
    return max(float(np.median(gaps)), 1.0) if len(sites) > 1 else SPARSE_PITCH_UM
