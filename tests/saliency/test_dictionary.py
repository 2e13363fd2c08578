import cv2
import numpy as np
import pytest
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import cdist
from skimage import data, graph, measure, segmentation
from sklearn.decomposition import PCA
from sklearn.linear_model import LassoLars

from salcam.core.resize import shrink
from salcam.saliency import dictionary, residuals
from salcam.saliency.background import background_atoms, geodesic_distances
from salcam.saliency.dictionary import SCALES, dictionary_map, focus, posterior
from salcam.saliency.initial_mask import initial_mask
from salcam.saliency.maps import SIZE, places, region_means, to_lab
from salcam.saliency.settings import SaliencySettings
from salcam.saliency.superpixels import superpixels
from tests.scenes import ground, iou, with_ball


class Photo:
    def __init__(self, rgb):
        rgb = shrink(shrink(rgb), SIZE)
        unit, span = to_lab(rgb)
        self.lab = unit * span
        self.labels = superpixels(self.lab, 50, 10)
        pixels = np.dstack([rgb / np.float32(255), unit, places(SIZE)])
        self.features = region_means(self.labels, pixels, self.labels.max() + 1)[1]
        self.colours = self.features[:, 3:6] * span
        self.atoms = background_atoms(self.labels, self.colours, self.features[:, 6:], cut=False)


@pytest.fixture(params=[data.astronaut, data.coffee, data.chelsea], scope="module")
def photo(request):
    return Photo(request.param())


@pytest.mark.parametrize(("count", "compactness"), SCALES[::3])
def test_superpixels_are_connected_and_as_even_as_scikit_images(photo, count, compactness):
    def unexplained(labels):
        means = region_means(labels.astype(np.int32), photo.lab, labels.max() + 1)[1]
        return np.square(photo.lab - means[labels]).mean()

    ours = superpixels(photo.lab, count, compactness)
    # scikit-image scales the picture to [0, 1] first.
    scaled = compactness / np.ptp(photo.lab)
    theirs = segmentation.slic(photo.lab, count, scaled, convert2lab=False, start_label=0)
    assert measure.label(ours + 1, connectivity=1).max() == len(np.unique(ours)) == ours.max() + 1
    assert 0.6 * count < ours.max() < 1.5 * count
    assert unexplained(ours) < 1.1 * unexplained(theirs)


def test_shortest_paths_match_scipy(photo):
    steps = np.full((len(photo.colours),) * 2, np.inf)
    for one, other in graph.RAG(photo.labels, connectivity=1).edges:
        steps[one, other] = np.linalg.norm(photo.colours[one] - photo.colours[other])
    np.testing.assert_allclose(
        geodesic_distances(photo.labels, photo.colours, photo.atoms),
        dijkstra(steps, directed=False, indices=photo.atoms),
        rtol=1e-4,
    )


def test_dense_error_matches_scikit_learns_pca(photo):
    axes = PCA(0.95).fit(photo.features[photo.atoms]).components_
    centred = photo.features - photo.features.mean(axis=0)
    np.testing.assert_allclose(
        residuals.dense_error(photo.features, photo.features[photo.atoms]),
        np.square(centred - centred @ axes.T @ axes).sum(axis=1),
        atol=1e-5,
    )


def test_sparse_error_is_near_scikit_learns_exact_lasso(photo):
    features, atoms = photo.features.astype(float), photo.features[photo.atoms].astype(float)
    # scikit-learn divides the squared error by twice the number of rows.
    codes = LassoLars(0.01 / (2 * 8), fit_intercept=False).fit(atoms.T, features.T).coef_
    exact = np.square(features - codes @ atoms).sum(axis=1)
    ours = residuals.sparse_error(photo.features, photo.features[photo.atoms])
    np.testing.assert_allclose(ours, exact, atol=0.05 * exact.max())


def test_propagation_follows_its_equation(photo):
    features, clusters = photo.features, residuals.cluster(photo.features)
    errors = np.random.default_rng(0).random((1, len(features)), np.float32)
    nearness = np.exp(-cdist(features, features, "sqeuclidean") / (2 * features.var(0).sum()))
    expected = errors[0].copy()
    for i in np.argsort(-expected):
        if others := [j for j in np.flatnonzero(clusters == clusters[i]) if j != i]:
            expected[i] = (
                expected[i] + np.average(expected[others], weights=nearness[i, others])
            ) / 2
    assert len(set(clusters)) == 8
    np.testing.assert_allclose(residuals.propagate(errors, features, clusters)[0], expected, 1e-4)


def test_focus_and_posterior_follow_their_equations():
    one, other = (shrink(f(), SIZE) / np.float32(255) for f in (data.camera, data.moon))
    middle = np.average(places(SIZE).reshape(-1, 2), axis=0, weights=one.ravel()) / 2 + 0.25
    weighted = one * np.exp(-np.square(places(SIZE) - middle).sum(axis=2) / (2 * 0.22**2))
    np.testing.assert_allclose(
        focus(one), (weighted - weighted.min()) / np.ptp(weighted), atol=1e-4
    )

    bins = np.minimum(other * 60, 59).astype(int)
    inside = one > one.mean()
    figure, rest = (
        np.bincount(bins[part], minlength=60)[bins] / part.sum() for part in (inside, ~inside)
    )
    expected = one * figure / (one * figure + (1 - one) * rest + 1e-12)
    np.testing.assert_allclose(posterior(one, other), expected, atol=1e-4)


@pytest.mark.parametrize("scales", [1, 2, 8])
def test_a_ball_is_found_at_any_number_of_scales(scales):
    picture, ball = with_ball(ground(), 160, radius=55)
    found = initial_mask(dictionary_map(shrink(picture, SIZE), SaliencySettings(scales=scales)))
    assert iou(found > 0, shrink(ball.view(np.uint8), SIZE) > 0) > 0.85


def test_the_cut_saves_an_object_that_reaches_the_bottom_edge():
    picture, ball = with_ball(ground(), 160, y=175, radius=80)
    truth, small = shrink(ball.view(np.uint8), SIZE) > 0, shrink(picture, SIZE)
    off, on = (
        iou(initial_mask(dictionary_map(small, SaliencySettings(dictionary_cut=cut))) > 0, truth)
        for cut in (False, True)
    )
    assert on > 0.8
    assert on > off + 0.2


def test_a_picture_that_is_one_superpixel_has_no_object(monkeypatch):
    monkeypatch.setattr(dictionary, "superpixels", lambda *_: np.zeros((SIZE, SIZE), np.int32))
    assert not dictionary_map(shrink(ground(), SIZE), SaliencySettings()).any()


def test_the_initial_mask_drops_specks_and_fills_only_small_holes():
    expected = cv2.rectangle(np.zeros((SIZE, SIZE), np.float32), (0, 20), (90, 110), 1, cv2.FILLED)
    expected[30:70, 20:60] = expected[80:83, :5] = 0  # a large hole, and a notch at the border
    saliency = expected.copy()
    saliency[90:94, 70:74], saliency[2:8, 110:116] = 0, 1
    np.testing.assert_array_equal(initial_mask(0.1 + 0.6 * saliency), expected)
