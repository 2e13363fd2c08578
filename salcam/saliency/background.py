"""Which superpixels make up the background dictionary."""

import math
import statistics

import numpy as np

from salcam.core.jit import kernel
from salcam.saliency.maps import distances

CUES = (
    "boundary conductivity",
    "colour in the centre",
    "colour on other sides",
    "on the bottom edge",
    "distance from centre",
)
# A logistic regression of "this atom lies on the object" on those cues, fitted on DUTS-TR.
# `python -m export.fit_cut` fits it again.
CUE_WEIGHTS = np.array([-3.85, 0.71, -1.02, 1.34, -7.68])
CUE_BIAS = 1.55
CUT_PROBABILITY = 0.25
"""An atom that is more likely than this to be object is cut from the dictionary."""
_COLOUR_SIGMA = 10.0  # Lab distance over which two colours stop being alike
_UNREACHED = 1e6  # a path's length until one is found


def border_sides(labels: np.ndarray, count: int) -> np.ndarray:
    """(count, 4) ``bool``: whether each superpixel touches the top, bottom, left and right."""
    sides = np.zeros((count, 4), bool)
    for side, edge in enumerate((labels[0], labels[-1], labels[:, 0], labels[:, -1])):
        sides[edge, side] = True
    return sides


def geodesic_distances(labels: np.ndarray, lab: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """Shortest paths (sources, all), where a step between neighbours costs their Lab distance."""
    touching = np.zeros((len(lab), len(lab)), bool)
    touching[labels[1:], labels[:-1]] = touching[labels[:, 1:], labels[:, :-1]] = True
    one, other = np.divmod(np.flatnonzero(touching | touching.T), len(lab))
    paths = np.full((len(lab), len(sources)), _UNREACHED, np.float32)
    paths[sources, np.arange(len(sources))] = 0
    _relax(one, other, distances(lab)[one, other], paths)
    return paths.T


def background_atoms(
    labels: np.ndarray, lab: np.ndarray, place: np.ndarray, cut: bool
) -> np.ndarray:
    """Indices of the border superpixels; with ``cut``, less those likely to be the object's."""
    if not cut:
        return np.flatnonzero(border_sides(labels, len(lab)).any(axis=1))
    atoms, cues = border_cues(labels, lab, place)
    return atoms[kept_atoms(cues @ CUE_WEIGHTS + CUE_BIAS)]


def kept_atoms(log_odds: np.ndarray) -> np.ndarray:
    """Which atoms stay, given each one's log odds of being object. At least half always do."""
    middle = statistics.median(log_odds.tolist())
    return log_odds <= max(math.log(CUT_PROBABILITY / (1 - CUT_PROBABILITY)), middle)


def border_cues(
    labels: np.ndarray, lab: np.ndarray, place: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The border superpixels' indices, and their ``CUES``. The paper uses only the first cue."""
    sides = border_sides(labels, len(lab))
    atoms = np.flatnonzero(sides.any(axis=1))
    linked = _affinity(geodesic_distances(labels, lab, atoms))
    conductivity = linked[:, atoms].sum(axis=1) / np.sqrt(linked.sum(axis=1))
    alike = _affinity(distances(lab)[atoms])
    radius = np.linalg.norm(place - 0.5, axis=1)
    central = np.exp(-np.square(radius) / 0.08)
    elsewhere = ~(sides[atoms] @ sides[atoms].T)
    in_centre = alike @ central / central.sum()
    on_other_sides = (alike[:, atoms] * elsewhere).sum(axis=1) / elsewhere.sum(axis=1).clip(1)
    return atoms, np.column_stack(
        [
            conductivity / conductivity.max(),
            np.log(in_centre + 0.02),
            np.log(on_other_sides + 0.02),
            sides[atoms, 1],  # people and standing objects reach the bottom edge
            radius[atoms],  # corners are seldom the object
        ]
    )


def _affinity(distance: np.ndarray) -> np.ndarray:
    # The cap keeps the result clear of subnormal numbers, which are slow.
    return np.exp(-np.minimum(np.square(distance) / (2 * _COLOUR_SIGMA**2), 30))


@kernel
def _relax(one: np.ndarray, other: np.ndarray, cost: np.ndarray, paths: np.ndarray) -> None:
    """Bellman–Ford from all sources at once, over the edges forwards and backwards in turn."""
    changed, backwards = True, False
    while changed:
        changed = False
        for step in range(len(cost)):
            edge = len(cost) - 1 - step if backwards else step
            start, end, length = paths[one[edge]], paths[other[edge]], cost[edge]
            for source in range(len(end)):
                through = start[source] + length
                changed |= through < end[source]
                end[source] = min(end[source], through)
        backwards = not backwards
