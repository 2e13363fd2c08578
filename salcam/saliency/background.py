"""Which superpixels make up the background dictionary."""

import numpy as np

from salcam.jit import kernel
from salcam.saliency.maps import distances

SIGMA = 10.0
_FAR = 1e6

# A logistic regression of "this atom lies on the object" on the cues below, fitted to the atoms of
# 1,055 DUTS-TR photos. An atom is cut when that is more likely than one in four.
_EVIDENCE_WEIGHTS = np.array([-3.85, 0.71, -1.02, 1.34, -7.68])
_EVIDENCE_BIAS = 1.55
_CUT_LOG_ODDS = np.log(1 / 3)


def border_sides(labels: np.ndarray, count: int) -> np.ndarray:
    """(count, 4) ``bool``: whether each superpixel touches the top, bottom, left and right."""
    sides = np.zeros((count, 4), bool)
    for side, edge in enumerate((labels[0], labels[-1], labels[:, 0], labels[:, -1])):
        sides[edge, side] = True
    return sides


def geodesic_distances(labels: np.ndarray, lab: np.ndarray) -> np.ndarray:
    """Shortest paths between superpixels, where a step to a neighbour costs their Lab distance."""
    touching = np.eye(len(lab), dtype=bool)
    _mark_neighbours(labels, touching)
    paths = np.where(touching | touching.T, distances(lab), np.float32(_FAR))
    _floyd_warshall(paths)
    return paths


def background_atoms(
    labels: np.ndarray, lab: np.ndarray, place: np.ndarray, cut: bool
) -> np.ndarray:
    """Indices of the border superpixels; with ``cut``, less those likely to be the object's."""
    sides = border_sides(labels, len(lab))
    atoms = np.flatnonzero(sides.any(axis=1))
    if not cut:
        return atoms
    odds = _object_evidence(labels, lab, place, sides, atoms) @ _EVIDENCE_WEIGHTS + _EVIDENCE_BIAS
    return atoms[odds <= max(_CUT_LOG_ODDS, np.median(odds))]  # at least half always stay


def _object_evidence(
    labels: np.ndarray, lab: np.ndarray, place: np.ndarray, sides: np.ndarray, atoms: np.ndarray
) -> np.ndarray:
    """Five cues per atom. The paper's boundary conductivity, the first, is too weak alone."""
    linked = _affinity(geodesic_distances(labels, lab)[atoms])
    conductivity = linked[:, atoms].sum(axis=1) / np.sqrt(linked.sum(axis=1))
    alike = _affinity(distances(lab)[atoms])
    radius = np.linalg.norm(place - 0.5, axis=1)
    central = np.exp(-np.square(radius) / 0.08)
    elsewhere = ~(sides[atoms] @ sides[atoms].T)
    in_centre = alike @ central / central.sum()
    on_other_sides = (alike[:, atoms] * elsewhere).sum(axis=1) / elsewhere.sum(axis=1).clip(1)
    return np.column_stack(
        [
            conductivity / conductivity.max(),
            np.log(in_centre + 0.02),
            np.log(on_other_sides + 0.02),
            sides[atoms, 1],  # bodies and things that stand reach the bottom edge
            radius[atoms],  # corners are seldom the object
        ]
    )


def _affinity(distance: np.ndarray) -> np.ndarray:
    # The cap keeps the result clear of subnormal numbers, which are slow.
    return np.exp(-np.minimum(np.square(distance) / (2 * SIGMA**2), 30))


@kernel
def _mark_neighbours(labels: np.ndarray, touching: np.ndarray) -> None:
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            touching[labels[y, x], labels[max(y - 1, 0), x]] = True
            touching[labels[y, x], labels[y, max(x - 1, 0)]] = True


@kernel
def _floyd_warshall(paths: np.ndarray) -> None:
    for via in range(len(paths)):
        for i in range(len(paths)):
            first_leg = paths[i, via]
            for j in range(len(paths)):
                paths[i, j] = min(paths[i, j], first_leg + paths[via, j])
