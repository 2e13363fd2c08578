import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage import data, exposure

from salcam.core.resize import Window, shrink
from salcam.refine.exposure import MAX_GAIN, inside_bars, level_table, stretched
from tests.scenes import ground, with_ball


@given(st.integers(0, 255), st.integers(0, 255))
def test_the_stretch_keeps_order_and_never_exceeds_its_gain(one, other):
    low, high = sorted([one, other])
    table = level_table(
        np.tile(np.linspace(low, high, 256).round().astype(np.uint8)[:, None], (90, 1, 3))
    )
    steps = np.diff(table.astype(int))
    assert steps.min() >= 0 and steps.max() <= MAX_GAIN + 1
    assert int(table[high]) - int(table[low]) >= min(MAX_GAIN * (high - low), 255) - 1


def test_the_stretch_is_scikit_images():
    dim = (shrink(data.coffee()) * 0.3 + 20).astype(np.uint8)
    limits = tuple(np.percentile(dim, [0.2, 99.8]))
    assert np.abs(stretched(dim) - 1.0 * exposure.rescale_intensity(dim, limits)).max() <= 4


@pytest.mark.parametrize("gain", [1, 0.15])
def test_bars_are_found_in_any_light(gain):
    barred = np.pad(shrink(data.chelsea())[:128], ((64, 64), (0, 0), (0, 0))) * gain
    assert inside_bars(barred.astype(np.uint8)) == pytest.approx((0, 0.25, 1, 0.75), abs=0.01)
    assert inside_bars(barred.astype(np.uint8).swapaxes(0, 1).copy()) == pytest.approx(
        (0.25, 0, 0.75, 1), abs=0.01
    )


@pytest.mark.parametrize("scene", ["ball", "card", "band", "black"])
def test_things_on_black_have_no_bars(scene):
    picture = np.zeros((240, 320, 3), np.uint8)
    if scene == "ball":
        picture, _ = with_ball(picture, 160, radius=90)
    elif scene == "card":
        picture[40:200, 60:260] = ground()[:160, :200]
    elif scene == "band":
        picture[:, 110:210] = 255
    assert inside_bars(shrink(picture)) == Window()


def test_a_narrow_slanting_rim_is_cut_off():
    picture = shrink(ground()).copy()
    for row in range(210):
        picture[row, : 8 - row // 50] = 4
    assert inside_bars(picture) == pytest.approx((9 / 256, 0, 1, 1))
    assert inside_bars(picture[:, ::-1].copy()) == pytest.approx((0, 0, 247 / 256, 1))
