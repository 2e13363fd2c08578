"""Nerve fibre bundles (Jansonius et al., 2009), and the one that each pixel's axon runs in."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from salcam.core.jit import kernel
from salcam.prosthesis.retina import pixel_positions, to_retina

_BUNDLES, _SAMPLES, _LENGTH_DEG = 1000, 500, 50
_BUCKET_UM = 48.0


@dataclass(frozen=True)
class Axons:
    """Samples along all bundles, each bundle from the optic disc outward, and the pixels' somas."""

    xy: np.ndarray
    """(samples, 2) µm."""
    bundle: np.ndarray
    """Each sample's bundle."""
    arc: np.ndarray
    """Each sample's distance from the disc along its bundle, µm."""
    pixel: np.ndarray
    """The percept's pixels, ordered by ``soma``."""
    soma: np.ndarray
    """The sample nearest to each of those pixels."""
    soma_arc: np.ndarray
    """The pixel's own distance from the disc, by way of that sample."""
    field_deg: float
    size: int

    def passed(self, reach_um: float) -> np.ndarray:
        """The samples that some pixel's axon passes within ``reach_um`` of its soma."""
        of_pixel = self.bundle[self.soma]
        first, last = np.full(self.bundle[-1] + 1, np.inf), np.full(self.bundle[-1] + 1, -1.0)
        np.minimum.at(first, of_pixel, self.soma_arc - reach_um)
        np.maximum.at(last, of_pixel, self.arc[self.soma])
        return np.flatnonzero((self.arc >= first[self.bundle]) & (self.arc <= last[self.bundle]))


@lru_cache(maxsize=2)
def trace_axons(
    field_deg: float, size: int, left_eye: bool, disc_deg: tuple[float, float]
) -> Axons:
    """Cached, because neither the electrodes nor ρ and λ play a part."""
    x, y, grown = _grow(*disc_deg)
    if left_eye:
        x = -x
    half = field_deg / 2
    kept = grown.sum(axis=1) > 10
    for side in (x, -x, y, -y):
        kept &= ((side >= -half) & grown).any(axis=1)
    grown &= kept[:, None]
    xy = to_retina(x[grown], y[grown])
    lengths = grown.sum(axis=1)[kept]
    bundle = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
    arc = np.cumsum(_length(np.diff(xy, axis=0, prepend=xy[:1])), dtype=float)
    arc -= np.repeat(arc[np.cumsum(lengths) - lengths], lengths)

    pixels = pixel_positions(field_deg, size)
    soma = nearest(xy, pixels)
    soma_arc = arc[soma] + _length(pixels - xy[soma])
    order = np.argsort(soma).astype(np.int32)
    return Axons(xy, bundle, arc, order, soma[order], soma_arc[order], field_deg, size)


def _length(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(vectors[:, 0] ** 2 + vectors[:, 1] ** 2)


def _grow(disc_x: float, disc_y: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A right eye's bundles in degrees, one a row, and which samples come before the raphe.

    Every step rounds to ``float32``, as in pulse2percept. A pixel midway between two bundles
    then goes to the same one there and here; otherwise it can differ by several per cent.
    """
    start = np.linspace(-180, 180, _BUNDLES, dtype=np.float32)[:, None]
    r = np.linspace(0, _LENGTH_DEG, _SAMPLES, dtype=np.float32)
    superior = start > 0
    t = _rounded(np.tanh, np.where(superior, (start - 121) / 14, (-start - 90) / 25))
    b = np.where(superior, _rounded(np.exp, -1.9 - 3.9 * t), -_rounded(np.exp, 0.5 - 1.5 * t))
    c = np.where(superior, 1.9 + 1.4 * t, 1 + 0.5 * t)
    angle = (start + b * _rounded(np.power, r, c)) * (np.pi / 180)
    u, v = r * _rounded(np.cos, angle), r * _rounded(np.sin, angle)
    grown = np.logical_and.accumulate(np.where(superior, v, -v) >= 0, axis=1)
    x = u + disc_x
    return x, v + disc_y * (np.maximum(x, 0) / disc_x) ** 2, grown


def _rounded(function: np.ufunc, *values: np.ndarray) -> np.ndarray:
    """The nearest ``float32`` to the result, which numpy's own fast versions can miss."""
    return function(*values, dtype=float).astype(np.float32)


def by_bucket(bucket: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The order that sorts points by their bucket, and where in it each bucket starts."""
    order = np.sort(bucket * len(bucket) + np.arange(len(bucket))) % len(bucket)  # a fast argsort
    return order, np.cumsum(np.bincount(bucket + 1, minlength=count + 1))


def nearest(samples: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The index of each point's nearest sample. Quick where each point lies near the last."""
    x, y = np.array(samples.T, dtype=float, order="C")
    left, top = x.min(), y.min()
    column, row = ((x - left) / _BUCKET_UM).astype(int), ((y - top) / _BUCKET_UM).astype(int)
    columns, rows = column.max() + 1, row.max() + 1
    order, starts = by_bucket(row * columns + column, rows * columns)
    found = np.empty(len(points), int)
    from_corner = np.subtract(points, (left, top), dtype=float)
    _search(x[order] - left, y[order] - top, starts, columns, rows, from_corner, found)
    return order[found]


@kernel
def _search(
    x: np.ndarray,
    y: np.ndarray,
    starts: np.ndarray,
    columns: int,
    rows: int,
    points: np.ndarray,
    found: np.ndarray,
) -> None:
    """Search the buckets row by row, within the distance of the previous point's sample."""
    best = 0
    for i in range(len(points)):
        px, py = points[i, 0], points[i, 1]
        least = (x[best] - px) ** 2 + (y[best] - py) ** 2
        home = min(max(int(py / _BUCKET_UM), 0), rows - 1)
        for step in (1, -1):
            row = home if step == 1 else home - 1
            while 0 <= row < rows:
                gap = max(row * _BUCKET_UM - py, py - (row + 1) * _BUCKET_UM, 0.0)
                if gap * gap > least:
                    break
                chord = np.sqrt(least - gap * gap)
                first = min(max(int((px - chord) / _BUCKET_UM), 0), columns)
                stop = min(max(int((px + chord) / _BUCKET_UM) + 1, 0), columns)
                for j in range(starts[row * columns + first], starts[row * columns + stop]):
                    distance = (x[j] - px) ** 2 + (y[j] - py) ** 2
                    if distance < least:
                        least, best = distance, j
                row += step
        found[i] = best
