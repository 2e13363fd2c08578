import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage import data

from salcam.config import Config
from salcam.core.errors import SalcamError
from salcam.views.magnifier import Magnifier
from salcam.views.settings import ViewSettings
from tests.views.scenes import NOTHING, box, renderer, result_of

PHOTO = data.astronaut()


def scene(index, x=0.0, y=0.0, error=(0, 0, 0, 0)):
    """The photo moved by shares of its side, with its object, whose box is wrong by ``error``."""
    rgb = cv2.warpAffine(PHOTO, np.array([[1, 0, 512.0 * x], [0, 1, 512.0 * y]]), (512, 512))
    corners = np.sum([(0.39, 0.2, 0.49, 0.3), (x, y, x, y), error], axis=0)
    return result_of(rgb, box(*corners), index / 30, still=False)


def test_by_hand_it_is_the_crop_enlarged():
    own = renderer(magnification=8, centre_x=0.25, centre_y=1)
    drawn = own.draw(result_of(PHOTO, NOTHING), "highlight").astype(int)
    assert np.abs(drawn - cv2.resize(PHOTO[448:, 96:160], (512, 512)))[4:-4, 4:-4].max() <= 2
    with pytest.raises(SalcamError, match="8"):
        renderer(magnification=9)


def test_a_frozen_picture_can_be_moved_about_in():
    own, result = renderer(magnification=4), scene(0)
    own.draw(result, "highlight")
    for changes in {"view.centre_x": 0.9}, {"view.centre_x": 0.4, "view.centre_y": 0.25}:
        config = Config().updated({"view.magnification": 4} | changes)
        own.configure(config)
        assert np.array_equal(
            own.draw(result, "highlight"), type(own)(config).draw(result, "highlight")
        )


def test_the_compare_sheet_magnifies_the_frame_and_not_its_small_copy():
    stripes = np.uint8(np.arange(1920) // 2 % 2 * 255)[None, :, None] * np.ones(
        (1440, 1, 3), np.uint8
    )
    assert renderer(magnification=8).draw(result_of(stripes, NOTHING))[200, 488:].std() > 90


@pytest.mark.parametrize("magnifier", ["follow", "fit"])
@pytest.mark.parametrize("hand", [0, 0.006], ids=["tripod", "shaking hand"])
def test_neither_the_masks_jitter_nor_the_hands_shake_reaches_the_screen(magnifier, hand):
    own, settings = Magnifier(), ViewSettings(magnifier=magnifier, magnification=8)
    rng, places = np.random.default_rng(0), []
    for index in range(30):
        x, y = rng.normal(0, hand, 2)
        window = own.window(scene(index, x, y, rng.uniform(-0.006, 0.006, 4)), settings)
        places.append(window.inner(0.42 + x, 0.22 + y))
    assert np.abs(np.diff(places, axis=0)).mean() < 0.003  # at 8×, the shake alone is 0.05
    assert window.right - window.left < 0.17


@pytest.mark.parametrize("magnifier", ["follow", "fit"])
def test_a_moving_object_stays_in_the_middle(magnifier):
    own, settings = Magnifier(), ViewSettings(magnifier=magnifier, magnification=6)
    for index in range(30):
        window = own.window(scene(index, index / 80, index / 60), settings)
        middle = window.inner(0.44 + index / 80, 0.25 + index / 60)
        assert middle == pytest.approx((0.5, 0.5), abs=0.12)


def test_fit_waits_for_an_object_that_has_gone_and_then_shows_everything():
    own, settings = Magnifier(), ViewSettings(magnifier="fit")
    first = own.window(scene(0), settings)
    later = [own.window(result_of(PHOTO, NOTHING, n / 5, False), settings) for n in range(1, 30)]
    assert later[3] == first and later[-1] == pytest.approx((0, 0, 1, 1), abs=0.001)


@given(
    st.sampled_from(["hand", "follow", "fit"]),
    st.floats(1, 8),
    st.sampled_from(["natural", "yellow-on-blue"]),
    st.sampled_from([(1, 1), (2, 300), (300, 1), (90, 120)]),
    st.integers(0, 99),
)
def test_the_window_stays_in_any_frame(magnifier, times, colours, shape, seed):
    rng = np.random.default_rng(seed)
    own = renderer(magnifier=magnifier, magnification=times, colours=colours, lift=1)
    for time_s in rng.choice([0, 0.03, 0.1, 9], 4):
        rgb = rng.integers(0, 256, (*shape, 3), np.uint8)
        saliency = rng.random(rng.integers(1, 9, 2), np.float32) ** 3
        result = result_of(rgb, saliency, time_s, False, choice=rng.choice(["none", "lost"]))
        assert own.draw(result, "highlight").shape == rgb.shape
        left, top, right, bottom = own.layout.panels[0].window
        assert min(left, top) >= 0 and max(right, bottom) <= 1 + 1e-9 and right - left > 0.1249
