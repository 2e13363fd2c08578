"""The network that ships, through the default pipeline."""

from itertools import islice

import cv2
import numpy as np
import pytest
from skimage import data

import salcam
from salcam.core.frame import Frame, as_rgb
from salcam.core.resize import shrink
from salcam.refine.load import LITE_PATH, load_refiner
from salcam.refine.surfaces import drop_surfaces
from tests.scenes import ground, iou, with_ball

Y, X = np.mgrid[0:1:240j, 0:1:320j][..., None]
GLOW = np.exp(-((X - 0.5) ** 2 + (Y - 0.5) ** 2) / 0.1)
LAND = np.where(Y < 0.42, [150, 190, 235], [80, 120, 60])
NOTHING = {
    "covered lens": 6,
    "finger on the lens": 10 + GLOW * [160, 20, 10],
    "gradient": 255 * X,
    "lamp on a wall": 60 + 170 * GLOW,
    "wall and floor": np.where(0.6 + 0.1 * X > Y, [205, 200, 190], [130, 80, 40]),
    "road": np.where(np.abs(X - 0.5) < 0.9 * (Y - 0.4), [90, 90, 95], LAND),
    "tiles": 200 - 90 * ((X * 12 % 1 < 0.06) | (Y * 9 % 1 < 0.06)),
    **{f.__name__: f()[:240, :320, None] for f in (data.brick, data.grass, data.gravel)},
}


@pytest.fixture(scope="module")
def mask_of():
    with salcam.Pipeline() as pipeline:
        yield lambda picture: pipeline.process(Frame(as_rgb(picture), still=True)).mask


def test_the_file_is_small():
    assert LITE_PATH.stat().st_size <= 10_000_000


@pytest.mark.parametrize("scene", NOTHING)
def test_a_view_without_an_object_gives_an_empty_mask(mask_of, scene):
    noise = np.random.default_rng(0).normal(0, 3, (240, 320, 3))
    assert not mask_of((NOTHING[scene] + noise).clip(0, 255).astype(np.uint8)).any()


@pytest.mark.parametrize("inverted", [False, True])
def test_plain_shapes_and_letters_are_objects(mask_of, inverted):
    square = cv2.rectangle(np.zeros((240, 320), np.uint8), (70, 80), (150, 160), 255, cv2.FILLED)
    letter = np.zeros_like(square)
    letter[40:200, 110:140] = letter[40:70, 110:220] = letter[105:135, 110:200] = 255
    for shape in square, letter:
        assert iou(mask_of(~shape if inverted else shape), shape > 0) > 0.9


@pytest.mark.parametrize("hint", ["empty", "elsewhere"])
def test_wrong_hints_are_overruled(hint):
    picture, ball = with_ball(ground(), 220)
    wrong = shrink(with_ball(ground(), 70)[1].astype(np.float32)) * (hint == "elsewhere")
    found = load_refiner(salcam.Config().refiner).refine(None, shrink(picture), *[wrong] * 3)
    assert iou(found >= 0.5, shrink(ball.astype(np.float32)) >= 0.5) > 0.9


def test_only_plain_pieces_that_run_out_of_the_picture_are_surfaces():
    rgb, lit = shrink(ground()).copy(), np.zeros((256, 256), np.float32)
    wall, sliver, card, coat = (
        np.s_[:100, 150:],
        np.s_[40:140, :5],
        np.s_[20:80, 40:100],
        np.s_[150:, 60:130],
    )
    for piece in wall, sliver, card, coat:
        rgb[piece], lit[piece] = 250, 1
    expected = lit.copy()
    expected[wall] = expected[sliver] = 0
    np.testing.assert_allclose(drop_surfaces(lit, rgb), expected, atol=1e-6)


def test_the_wall_above_the_bottles_stays_dark(shared):
    with salcam.Pipeline() as pipeline:
        for frame in islice(salcam.open_source(shared / "clips" / "bottles.mp4"), 90):
            mask = pipeline.process(frame).mask
            assert not mask[: len(mask) // 4].any()
            assert mask.mean() > 0.08


def test_an_empty_room_is_mostly_dark(shared):
    with salcam.Pipeline() as pipeline:
        frames = islice(salcam.open_source(shared / "clips" / "room.mp4"), 40)
        assert max(pipeline.process(frame).mask.mean() for frame in frames) < 0.1
