"""The network that ships, through the default pipeline."""

from itertools import islice

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from skimage import data, segmentation

import salcam
from salcam.core.frame import Frame, as_rgb
from salcam.core.resize import shrink
from salcam.refine.load import LITE_PATH, load_refiner
from salcam.refine.prompts import Hints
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
    assert LITE_PATH.stat().st_size <= 12_000_000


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
    refiner = load_refiner(salcam.Config().refiner)
    found, _ = refiner.refine(None, shrink(picture), Hints(wrong, wrong, wrong))
    assert iou(found >= 0.5, shrink(ball.astype(np.float32)) >= 0.5) > 0.9


POOR_LIGHT = {
    "dim": lambda rgb: rgb * 0.15,
    "pale": lambda rgb: 255 - (255 - rgb) * 0.15,
    "foggy": lambda rgb: 110 + rgb * 0.15,
}


@pytest.mark.parametrize("light", POOR_LIGHT)
@pytest.mark.parametrize("photo", [data.coffee, data.astronaut, data.camera])
def test_a_photo_in_poor_light_gives_the_clean_photos_mask(mask_of, photo, light):
    poor = np.rint(POOR_LIGHT[light](photo())).astype(np.uint8)
    assert iou(mask_of(poor), mask_of(photo())) > 0.9


@pytest.mark.parametrize("bars", [((500, 500), (0, 0)), ((0, 0), (400, 300))])
def test_black_bars_change_nothing_but_the_place(mask_of, bars):
    barred = np.pad(data.coffee(), (*bars, (0, 0)), constant_values=3)
    assert iou(mask_of(barred), np.pad(mask_of(data.coffee()), bars)) > 0.9


def test_a_round_lens_is_not_an_object_but_what_it_shows_may_be(mask_of):
    lens = (np.hypot((X - 0.5) * 4 / 3, Y - 0.5) < 0.5).astype(np.uint8)
    assert not mask_of(ground() * lens).any()
    picture, ball = with_ball(ground(), 140)
    assert iou(mask_of(picture * lens), ball) > 0.9


def test_a_plain_box_in_a_corner_is_an_object(mask_of):
    picture = np.full((240, 320, 3), 190, np.uint8)
    picture[:80, 230:] = 40, 60, 150
    assert iou(mask_of(picture), picture[..., 0] < 100) > 0.9


def test_a_bold_word_is_an_object(mask_of):
    page = Image.new("L", (640, 480), 255)
    ImageDraw.Draw(page).text((130, 200), "Way out", 0, ImageFont.load_default(90), stroke_width=2)
    assert iou(mask_of(np.asarray(page)), np.asarray(page) < 128) > 0.6


def test_a_far_object_is_found(mask_of):
    picture, ball = with_ball(cv2.resize(ground(), (640, 480)), 420, y=170, radius=11)
    assert iou(mask_of(picture), ball) > 0.6


def test_a_far_object_is_found_in_busy_grass(mask_of):
    grass = (cv2.resize(data.grass(), (960, 720))[..., None] * [0.45, 0.8, 0.3]).astype(np.uint8)
    picture, ball = with_ball(grass, 600, y=300, radius=9)
    assert iou(mask_of(picture), ball) > 0.6
    assert not mask_of(grass).any()


def test_a_large_photo_gets_edges_finer_than_the_networks_own_grid(mask_of):
    truth = cv2.resize(cv2.GaussianBlur(np.float32(~data.horse()), (0, 0), 1), (2400, 1968)) > 0.5
    behind = cv2.resize(ground(), truth.shape[::-1])
    mask = mask_of(np.where(truth[..., None], np.uint8([170, 60, 30]), behind))
    outline = np.count_nonzero(segmentation.find_boundaries(truth, mode="inner"))
    assert np.count_nonzero(mask ^ truth) / outline < 1.5  # a cell of that grid is 9 pixels wide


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
