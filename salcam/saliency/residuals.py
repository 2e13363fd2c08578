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
    state = code = ridge
    for _ in range(_ADMM_STEPS):
        dual = np.minimum(np.maximum(state, -bound), bound)
        sparse = state - dual
        code = ridge + (sparse - dual) @ pull
        state = state + 1.8 * (code - sparse)  # over-relaxed, which halves the steps needed
    return np.square(features - code @ atoms).sum(axis=1)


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
    errors = errors.copy()
    for error in errors:
        _mix_in_order(error, weights, np.argsort(-error, kind="stable"))
    return errors


@kernel
def _mix_in_order(error: np.ndarray, weights: np.ndarray, order: np.ndarray) -> None:
    for i in order:
        others = 0.0
        for j in range(len(error)):
            others += weights[i, j] * error[j]
        error[i] = (error[i] + others) / 2
