import cv2
import numpy as np
import py_sod_metrics as sod
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score, jaccard_score, roc_auc_score

from salcam.evaluation.metrics import f_measure, measure
from salcam.evaluation.scores import jump_rate

pytestmark = pytest.mark.filterwarnings("ignore:This class will be removed")


def assert_agrees(saliency, truth):
    ours = measure(saliency, truth)
    theirs = {}
    for metric in sod.MAE(), sod.Fmeasure(), sod.Smeasure(), sod.Emeasure():
        metric.step(np.round(saliency * 255).astype(np.uint8), truth.astype(np.uint8) * 255)
        theirs |= metric.get_results()
    pairs = [
        (ours.mae, theirs["mae"]),
        (f_measure(ours.adaptive_precision, ours.adaptive_recall), theirs["fm"]["adp"]),
        (ours.s, theirs["sm"]),
        (ours.e, theirs["em"]["curve"][::-1]),
        (ours.precision, theirs["pr"]["p"][::-1]),
        (ours.recall, theirs["pr"]["r"][::-1]),
        (f_measure(ours.precision, ours.recall), theirs["fm"]["curve"][::-1]),
    ]
    for mine, reference in pairs:
        assert mine == pytest.approx(reference, abs=1e-6)


def random_pair(seed):
    rng = np.random.default_rng(seed)
    size = rng.integers(20, 90, 2).tolist()
    truth, noise = (cv2.resize(rng.random((5, 5), np.float32), size) for _ in range(2))
    truth[size[1] // 2, size[0] // 2] = 1
    saliency = np.clip(rng.uniform(0.2, 3) * (truth + noise) - rng.uniform(-0.2, 2), 0, 1)
    return np.round(saliency * 255) / 255, truth > 0.6


@given(st.integers(0, 10**6))
def test_measures_agree_with_pysodmetrics(seed):
    assert_agrees(*random_pair(seed))


@pytest.mark.parametrize("level", [0, 1, "right", "wrong"])
@pytest.mark.parametrize("rows", [0, 7, 20])
def test_empty_full_and_perfect_cases_agree(level, rows):
    truth = np.zeros((20, 30), bool)
    truth[:rows] = True
    values = {"right": truth, "wrong": ~truth}.get(level, np.full(truth.shape, level == 1))
    assert_agrees(values.astype(np.float32), truth)


def test_real_masks_agree(shared):
    for path in sorted((shared / "ECSSD" / "masks").iterdir())[::200]:
        photo = cv2.imread(str(shared / "ECSSD" / "images" / f"{path.stem}.jpg"), 0)
        assert_agrees(photo / np.float32(255), cv2.imread(str(path), 0) >= 128)


@given(st.integers(0, 10**6))
def test_auc_f1_and_iou_agree_with_scikit_learn(seed):
    saliency, truth = random_pair(seed)
    ours, truth, saliency = measure(saliency, truth), truth.ravel(), saliency.ravel()
    assert ours.auc == pytest.approx(roc_auc_score(truth, saliency))
    assert ours.f1 == pytest.approx(f1_score(truth, saliency >= 0.5))
    assert ours.iou == pytest.approx(jaccard_score(truth, saliency >= 0.5))


def test_an_object_in_the_last_corner_scores_one_when_found():
    truth = np.zeros((9, 9), bool)
    truth[-1, -1] = True
    assert measure(truth.astype(np.float32), truth).s == pytest.approx(1)


def test_showing_nothing_where_there_is_nothing_is_right():
    ours = measure(np.zeros((4, 4), np.float32), np.zeros((4, 4), bool))
    assert (ours.iou, ours.f1, ours.mae) == (1, 1, 0)


def test_jumps_are_counted_within_each_video():
    assert jump_rate([[4, 5, 7, 0, 0], [100, 75], [1]]) == 2 / 5
