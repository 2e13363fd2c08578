from itertools import combinations

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import ndimage
from scipy.spatial.distance import cdist
from skimage import color, data
from skimage.filters import threshold_multiotsu
from skimage.morphology import reconstruction

from salcam.core.resize import shrink
from salcam.saliency.histogram import clean, colour_levels, colour_regions, spatial_contrast
from salcam.saliency.maps import SIZE, distances, region_means, to_lab
from salcam.saliency.otsu import otsu_levels
from salcam.saliency.reconstruction import close_by_reconstruction, open_by_reconstruction

DISK = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (9, 9))
seeds = st.integers(0, 2**32 - 1)


def spread_within(counts, levels):
    values = np.repeat(np.arange(len(counts)), counts)
    return sum(
        np.var(run) * len(run) for k in set(levels) if len(run := values[levels[values] == k])
    )


@pytest.mark.parametrize("classes", [2, 3, 4])
def test_otsu_splits_a_photo_as_well_as_scikit_image(classes):
    counts = np.bincount(data.camera().ravel(), minlength=256)
    theirs = np.digitize(np.arange(256), threshold_multiotsu(data.camera(), classes), right=True)
    ours = otsu_levels(counts, classes)
    assert np.count_nonzero(ours != theirs) <= 2 * classes
    assert spread_within(counts, ours) <= spread_within(counts, theirs) + 1e-6


@given(arrays(int, 12, elements=st.integers(0, 30)).filter(np.any), st.integers(1, 8))
def test_otsu_is_as_good_as_trying_every_split(counts, levels):
    best = min(
        spread_within(counts, np.digitize(np.arange(12), cuts))
        for cuts in combinations(range(1, 12), levels - 1)
    )
    assert spread_within(counts, otsu_levels(counts, levels)) == pytest.approx(best, abs=1e-6)


def test_each_distinct_colour_of_a_plain_picture_is_a_region():
    colours = np.random.default_rng(0).integers(0, 256, (8, 3), np.uint8)
    which = np.random.default_rng(1).integers(0, 8, (SIZE, SIZE))
    regions = colour_regions(colours[which], colour_levels(colours[which]))
    assert len(set(zip(which.flat, regions.flat, strict=True))) == len(np.unique(regions)) == 8


@given(seeds, st.integers(1, 70), st.integers(1, 70), st.floats(0.1, 3))
def test_reconstruction_matches_scikit_image(seed, height, width, blur):
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).random((height, width)), blur)
    image = cv2.normalize(noise, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
    opened = reconstruction(cv2.erode(image, DISK), image)
    closed = reconstruction(cv2.dilate(image, DISK), image, method="erosion")
    np.testing.assert_array_equal(open_by_reconstruction(image, DISK), opened)
    np.testing.assert_array_equal(close_by_reconstruction(image, DISK), closed)


def test_reconstruction_follows_a_winding_path():
    image = np.zeros((90, 90), np.uint8)
    image[:12, :12] = image[::4] = image[np.arange(90) % 8 < 4, -1] = 200
    image[np.arange(90) % 8 >= 4, 0] = 200
    np.testing.assert_array_equal(open_by_reconstruction(image, DISK), image)


@given(seeds, st.integers(1, 20))
def test_contrast_follows_its_equations(seed, count):
    rng = np.random.default_rng(seed)
    w, c, p = rng.dirichlet(np.ones(count)), rng.random((count, 3)), rng.random((count, 2))
    each = range(count)
    cc = [sum(w[j] * np.linalg.norm(c[i] - c[j]) for j in each) for i in each]
    near = np.exp(-cdist(p, p))
    sc = [
        w[i] * cc[i] + sum(w[j] * (cc[i] + 0.05) / (cc[j] + 0.05) * near[i, j] for j in each)
        for i in each
    ]
    np.testing.assert_allclose(spatial_contrast(w, c, p), sc, rtol=1e-4)
    np.testing.assert_allclose(distances(c), cdist(c, c), atol=1e-6)


def test_cleaning_follows_its_description():
    score = shrink(data.camera(), SIZE)
    opened = reconstruction(cv2.erode(score, DISK), score).astype(np.uint8)
    closed = reconstruction(cv2.dilate(opened, DISK), opened, method="erosion")
    above = np.maximum(closed - closed.mean(), 0)
    expected = np.minimum(above / np.percentile(above, 98), 1) ** 1.5
    np.testing.assert_allclose(clean(score), expected, atol=1e-3)


def test_region_means_match_scipy():
    rng = np.random.default_rng(0)
    labels, values = rng.integers(0, 9, (30, 40), np.int32), rng.random((30, 40, 2), np.float32)
    share, means = region_means(labels, values, 9)
    np.testing.assert_allclose(share, np.bincount(labels.ravel()) / 1200, rtol=1e-5)
    np.testing.assert_allclose(means[:, 1], ndimage.mean(values[..., 1], labels, range(9)), 1e-5)


def test_lab_times_its_span_is_cielab_but_for_an_offset():
    unit, span = to_lab(data.astronaut())
    offset = color.rgb2lab(data.astronaut()) - unit * span
    assert (unit.min(), unit.max()) == (0, 1)
    assert offset.std(axis=(0, 1)).max() < 0.5
