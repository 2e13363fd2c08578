import math

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import binary_dilation
from scipy.spatial.distance import cdist
from skimage.morphology import disk

from salcam.evaluation.boundary import boundary_measures


def edge(mask):
    """Where the 2×2 block to the right and below, as far as the picture goes, is mixed."""
    blocks = (mask[y : y + 2, x : x + 2] for y, x in np.ndindex(mask.shape))
    return np.reshape([block.any() != block.all() for block in blocks], mask.shape)


@given(st.integers(0, 10**6))
def test_both_measures_agree_with_dilation_by_a_disc_and_with_all_pairs(seed):
    rng = np.random.default_rng(seed)
    size = int(rng.integers(20, 400)), int(rng.integers(10, 30))
    field = rng.random((4, 6))
    field[1, 1], field[2, 4] = 2, -1
    mask, truth = (cv2.resize(field + rng.normal(0, 0.1, (4, 6)), size) > 0.5 for _ in range(2))
    found, true, near = edge(mask), edge(truth), disk(math.ceil(0.008 * np.linalg.norm(size)))
    precision = binary_dilation(true, near)[found].mean()
    recall = binary_dilation(found, near)[true].mean()
    pairs = cdist(np.argwhere(found), np.argwhere(true))
    error = (pairs.min(axis=0).mean() + pairs.min(axis=1).mean()) / 2
    expected = 2 * precision * recall / (precision + recall), error
    assert boundary_measures(mask, truth) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("shift", "f"), [(0, 1), (8, 1), (9, 0)])
def test_at_480p_an_edge_may_be_eight_pixels_off(shift, f):
    columns = np.tile(np.arange(854), (480, 1))
    assert boundary_measures(columns > 400 + shift, columns > 400) == pytest.approx((f, shift))


def test_a_mask_without_an_edge_matches_only_another():
    empty, some = np.zeros((5, 5), bool), np.eye(5, dtype=bool)
    for mask, truth, f in (empty, empty, 1), (empty, some, 0), (some, empty, 0):
        assert boundary_measures(mask, truth) == pytest.approx((f, math.nan), nan_ok=True)
