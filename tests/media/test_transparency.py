import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from skimage import data

import salcam
from salcam.core.frame import as_rgb
from salcam.core.resize import enlarge
from salcam.media.picture_file import read_picture
from tests.media.clips import card, make_video

HORSE = ~data.horse()


def cut_out(left, right, hidden):
    """A horse in two grey levels, over a clear ground that hides a third."""
    levels = np.where(HORSE, np.where(np.arange(HORSE.shape[1]) < 200, left, right), hidden)
    return np.dstack([levels] * 3 + [HORSE * 255]).astype(np.uint8)


@pytest.mark.parametrize("levels", [(255, 255, 255), (0, 0, 0), (0, 255, 0)])
@pytest.mark.parametrize("form", ["array", "a.png", "a.gif", "a.webm", "a.mov"])
def test_a_cut_out_is_found_in_every_form(tmp_path, form, levels):
    frame, path = cut_out(*levels), tmp_path / form
    if form == "a.webm":
        make_video(path, [frame], codec="libvpx-vp9", pix_fmt="yuva420p")
    elif form == "a.mov":
        make_video(path, [frame], codec="png", pix_fmt="rgba")
    elif form != "array":
        Image.fromarray(frame).save(path)
    with salcam.Pipeline() as pipeline:
        result = pipeline.process(
            frame if form == "array" else next(iter(salcam.open_source(path)))
        )
    found = enlarge(result.mask.astype("f"), HORSE) > 0.5
    assert (found & HORSE).sum() / (found | HORSE).sum() >= 0.9


@given(st.integers(0, 2**32 - 1))
def test_files_and_arrays_are_blended_as_pillow_blends(tmp_path_factory, seed):
    random, path = np.random.default_rng(seed), tmp_path_factory.mktemp("any") / "a.png"
    rgba = random.integers(0, 256, (5, 7, 4), np.uint8)
    rgba[..., :3] |= np.uint8(random.choice([0, 0xE0]))
    rgba[0, 0, 3] = 0
    Image.fromarray(rgba).save(path)
    rgb = read_picture(path)
    assert np.array_equal(as_rgb(rgba), rgb)
    backdrop = Image.new("RGBA", (7, 5), tuple(rgb[0, 0]))
    expected = np.array(Image.alpha_composite(backdrop, Image.fromarray(rgba)))[..., :3]
    assert abs(rgb - expected.astype(int)).max() <= 1


def test_a_video_keeps_one_backdrop(tmp_path):
    pictures = [cut_out(255, 255, 0), cut_out(40, 40, 0)]
    path = make_video(tmp_path / "a.mov", pictures, codec="png", pix_fmt="rgba")
    assert [frame.rgb[0, 0, 0] for frame in salcam.open_source(path)] == [0, 0]


@pytest.mark.parametrize("filler", [0, 255])
def test_a_fourth_channel_that_is_only_padding_is_dropped(filler):
    assert np.array_equal(as_rgb(np.insert(card(), 3, filler, axis=2)), card())
