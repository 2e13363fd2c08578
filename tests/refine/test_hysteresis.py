import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage, special
from skimage.morphology import reconstruction

from salcam.refine.hysteresis import STRONG, WEAK, whole_people


@given(st.integers(0, 2**32 - 1))
def test_people_are_the_weak_regions_that_hold_a_strong_pixel(seed):
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(96, 96)), 5)
    chance = special.expit(2.5 * noise / noise.std() - 3).astype(np.float32)
    expected = reconstruction(1.0 * (chance >= STRONG), 1.0 * (chance >= WEAK)) > 0
    found = whole_people(chance) >= 0.5
    assert found[expected].all()
    assert not found[~ndimage.binary_dilation(expected, np.ones((5, 5)))].any()
