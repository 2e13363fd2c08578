import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import salcam
from tests.scenes import ground, iou, with_ball


def refined(picture):
    with salcam.Pipeline() as pipeline:
        return pipeline.process(picture).saliency


methods = pytest.mark.parametrize(
    "method", [salcam.histogram_saliency, salcam.dictionary_saliency, refined]
)


@st.composite
def pictures(draw):
    """Flat, two-tone, blocky or noisy; grey, RGB or RGBA; from one pixel up."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    height, width = (draw(st.sampled_from([1, 2, 3, 17, 128, 256, 301, 900])) for _ in range(2))
    channels = draw(st.sampled_from([(), (1,), (3,), (4,)]))
    palette = rng.integers(0, 256, (draw(st.sampled_from([1, 2, 3, 200])), *channels), np.uint8)
    block = draw(st.sampled_from([1, 2, 9, 60]))
    which = rng.integers(len(palette), size=(height // block + 1, width // block + 1))
    return palette[which.repeat(block, 0).repeat(block, 1)[:height, :width]]


@methods
@given(pictures())
def test_any_picture_gives_a_valid_map(method, picture):
    saliency = method(picture)
    assert (saliency.dtype, saliency.shape) == (np.float32, picture.shape[:2])
    assert ((saliency >= 0) & (saliency <= 1)).all()


@methods
@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_flat_picture_has_no_object(method, level):
    assert method(np.full((48, 64, 3), level, np.uint8)).max() < 0.1


@methods
def test_a_ball_on_the_ground_is_found(method):
    picture, ball = with_ball(ground(), 170, radius=50)
    assert iou(method(picture) >= 0.3, ball) > 0.8


@methods
def test_a_view_of_an_array_gives_the_same_as_its_copy(method):
    view = with_ball(ground(), 170)[0][::-1, :, ::-1]
    view.flags.writeable = False
    np.testing.assert_array_equal(method(view), method(view.copy()))


@methods
@pytest.mark.parametrize(
    "wrong", [np.zeros((9, 9, 3)), np.zeros((0, 9, 3), "u1"), np.zeros((9, 9, 2), "u1"), "a.jpg"]
)
def test_what_is_not_a_picture_is_refused(method, wrong):
    with pytest.raises(salcam.SalcamError, match="uint8 array of shape"):
        method(wrong)
