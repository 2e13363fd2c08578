"""How badly the background dictionary explains each superpixel (after Li et al. 2013)."""

import cv2
import numpy as np

from salcam.core.jit import kernel
from salcam.saliency.maps import distances

KEPT_VARIANCE = 0.95
LASSO_WEIGHT = 0.01
CLUSTERS = 8
_ADMM_STEPS, _ADMM_PENALTY = 40, 0.01


def dense_error(features: np.ndarray, atoms: np.ndarray) -> np.ndarray:
    """Squared distance of each row of ``features`` from the principal subspace of ``atoms``."""
    _, spread, axes = np.linalg.svd(atoms - atoms.mean(axis=0), full_matrices=False)
    variance = np.cumsum(spread**2)
    axes = axes[: np.searchsorted(variance, KEPT_VARIANCE * variance[-1]) + 1]
    centred = features - features.mean(axis=0)
    return np.square(centred - centred @ axes.T @ axes).sum(axis=1)


def sparse_error(features: np.ndarray, atoms: np.ndarray) -> np.ndarray:
    """‖f − Ba‖² at the a that minimises ‖f − Ba‖² + λ‖a‖₁, for each row f of ``features``.

    All rows are solved at once by ADMM, which, unlike coordinate descent, is not slowed by atoms
    that are nearly alike.
    """
    basis = atoms.astype(np.float64)
    inverse = np.linalg.inv(basis @ basis.T + _ADMM_PENALTY * np.eye(len(basis)))
    ridge = (features @ basis.T @ inverse).astype(np.float32)
    pull = (_ADMM_PENALTY * inverse).astype(np.float32)
    bound = np.float32(LASSO_WEIGHT / 2 / _ADMM_PENALTY)
    state, code = ridge.T.copy(), np.empty(ridge.T.shape, np.float32)
    _admm(state.copy(), pull, bound, state, np.empty_like(state), code)
    return np.square(features - code.T @ atoms).sum(axis=1)


def cluster(features: np.ndarray) -> np.ndarray:
    """Each row's k-means cluster, started from slices by brightness so that it is repeatable."""
    count = min(CLUSTERS, len(features))
    ranks = np.argsort(np.argsort(features[:, :3].sum(axis=1), kind="stable"))
    start = (ranks * count // len(features)).astype(np.int32)[:, None]
    stop = (cv2.TERM_CRITERIA_MAX_ITER, 10, 0)
    return cv2.kmeans(features, count, start, stop, 1, cv2.KMEANS_USE_INITIAL_LABELS)[1].ravel()


def propagate(errors: np.ndarray, features: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Mix each error half and half with its cluster's, largest first. ``errors`` is (kinds, N)."""
    weights = np.exp(-np.square(distances(features)) / (2 * features.var(axis=0).sum()))
    weights *= clusters[:, None] == clusters
    np.fill_diagonal(weights, 0)
    weights += np.diag(~weights.any(axis=1))  # alone in its cluster, an error stays as it is
    weights /= weights.sum(axis=1, keepdims=True)
    # Each takes the mixed errors of those before it, and the plain errors of the rest.
    ranks = np.argsort(np.argsort(-errors, kind="stable"))
    earlier = weights * (ranks[:, None] < ranks[..., None])
    own = errors[..., None] + (weights - earlier) @ errors[..., None]
    return np.linalg.solve(2 * np.eye(len(weights), dtype=own.dtype) - earlier, own)[..., 0]


@kernel
def _admm(
    ridge: np.ndarray,
    pull: np.ndarray,
    bound: np.float32,
    state: np.ndarray,
    dual: np.ndarray,
    code: np.ndarray,
) -> None:
    """Each array but ``pull`` is (atoms, rows). The sparse code is ``state`` less ``dual``."""
    atoms, rows = ridge.shape
    for _ in range(_ADMM_STEPS):
        for j in range(atoms):
            for i in range(rows):
                dual[j, i], code[j, i] = min(max(state[j, i], -bound), bound), ridge[j, i]
                state[j, i] -= dual[j, i] + dual[j, i]
        for j in range(atoms):
            for k in range(atoms):
                share = pull[j, k]
                for i in range(rows):
                    code[j, i] += share * state[k, i]
        for j in range(atoms):
            for i in range(rows):  # over-relaxed, which halves the steps needed
                sparse = state[j, i] + dual[j, i]
                state[j, i] = sparse + dual[j, i] + np.float32(1.8) * (code[j, i] - sparse)
