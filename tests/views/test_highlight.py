from dataclasses import replace
from itertools import islice
from typing import get_args

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageColor, ImageDraw
from skimage import data

import salcam
from benchmarks.legibility import contrast_kept
from salcam.core.frame import as_rgb
from salcam.core.resize import Window, enlarge, shrink
from salcam.views import fade, outline
from salcam.views.drawing import font
from salcam.views.settings import Colours
from tests.views.scenes import GREY, NOTHING, YELLOW, box, disc, renderer, result_of

DIMMED = 82
"""A bare wall of GREY, faded by default."""


@pytest.mark.parametrize("size", [(320, 240), (640, 480), (1280, 720), (1921, 1081)])
def test_highlight_keeps_the_object_rings_it_and_dims_the_rest(size):
    result, beyond = disc(*size)
    drawn = renderer(keep_detail=False).render(result, "highlight")
    assert (drawn[beyond < 0] == GREY).all()
    assert (drawn[(beyond > 0.013) & (beyond < 0.016)] == YELLOW).all()
    assert (drawn[beyond > 0.028] == round(0.3 * GREY)).all()
    outline = drawn[..., 0].astype(int) - drawn[..., 2] > 127
    assert outline.sum() / size[0] ** 2 / (2 * np.pi * 0.164) == pytest.approx(0.012, rel=0.15)


def test_the_outline_is_round_and_smoothed():
    result, beyond = disc(1280, 720)
    red = renderer(keep_detail=False).render(result, "highlight")[..., 0]
    blended = (beyond > 0.014) & (red > 80) & (red < 235)
    assert blended.sum() > 1000
    assert beyond[blended].std() * 1280 < 1  # pixels, where the grid's cells are 5 wide


def test_colours_and_strength_are_settable():
    result, beyond = disc()
    drawn = renderer(
        strength=1, background_colour="white", outline_colour="red", outline_width=5
    ).render(result, "highlight")
    assert (drawn[(beyond > 0.017) & (beyond < 0.052)] == (255, 0, 0)).all()
    assert (drawn[beyond > 0.07] == 255).all()
    assert (renderer(strength=0, outline_width=0).render(result, "highlight") == GREY).all()


def test_a_thin_limb_is_not_covered_by_its_outline():
    saliency = NOTHING.copy()
    saliency[40:200, 100:103] = 1
    drawn = renderer().render(result_of(disc(512, 512)[0].frame.rgb, saliency), "highlight")
    assert (drawn[100:380, 202:204] == GREY).all()


def test_with_nothing_in_view_the_scene_is_untouched():
    rgb = np.random.default_rng(0).integers(0, 256, (120, 160, 3), np.uint8)
    assert np.array_equal(renderer().render(result_of(rgb, NOTHING), "highlight"), rgb)


@pytest.mark.parametrize("fps", [15, 60])
def test_the_background_fades_in_and_out_without_a_flash(fps):
    seen, draw = disc(160, 120)[0], renderer().render
    corner = []
    for index in range(3 * fps):
        saliency = seen.small_saliency if fps <= index < 2 * fps else NOTHING
        result = result_of(seen.frame.rgb, saliency, index / fps, still=False)
        draw(result, "highlight")  # a second look at one result does not hurry the fade
        corner.append(int(draw(result, "highlight")[0, 0, 0]))
    assert [corner[0], corner[fps * 3 // 2], corner[fps * 5 // 2]] == [GREY, DIMMED, GREY]
    assert np.abs(np.diff(corner)).max() <= 140 / (0.4 * fps) + 3


@given(st.integers(1, 400), st.integers(1, 400), st.integers(0, 99))
def test_the_kernel_is_a_table_lookup_at_the_interpolated_distance(height, width, seed):
    rng = np.random.default_rng(seed)
    rgb = rng.integers(0, 256, (height, width, 3), np.uint8)
    canvas = rng.integers(0, 256, rgb.shape, np.uint8)
    mask = outline.on_grid(rng.random((4, 4), np.float32) + 0.1, Window(), rgb)
    style = outline.Outline(seed % 6, "#ffe600", "#ff2040")
    distance = cv2.resize(outline._distance(mask).astype(np.float32), (width, height))
    table = outline._blend_table(style, max(mask.shape), max(height, width))[0] / 256
    drawn = canvas.copy()
    outline.paint(drawn, rgb, mask, style)
    errors = []
    for rounded in np.floor(distance), np.ceil(distance):
        blend = table[rounded.clip(0, 255).astype(int)]
        expected = rgb * blend[..., :1] + canvas * blend[..., 1:2] + blend[..., 2:]
        errors.append(np.abs(drawn - expected).max(axis=2))
    assert np.minimum(*errors).max() <= 2


@given(st.integers(1, 150), st.integers(1, 150), st.integers(0, 99))
def test_the_local_range_is_that_of_every_pixel_of_a_cell(height, width, seed):
    rgb = np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8)
    for extreme in np.minimum, np.maximum:
        expected, cell = rgb, 1 + seed % 13
        for axis in 0, 1:
            expected = extreme.reduceat(expected, np.arange(0, rgb.shape[axis], cell), axis)
        assert np.array_equal(fade.by_cell(extreme, rgb, cell), expected)


@given(st.integers(1, 99), st.integers(1, 99), st.floats(0, 1), st.integers(0, 99))
def test_the_fades_kernel_is_a_gain_and_a_stretched_shift(height, width, gain, seed):
    rng = np.random.default_rng(seed)
    rgb = rng.integers(0, 256, (height, width, 3), np.uint8)
    cell = 5 + seed
    shift = rng.uniform(-255, 255, (-(-height // cell), -(-width // cell), 3)).astype(np.float32)
    stretched = cv2.resize(shift, None, fx=cell, fy=cell)[:height, :width]
    expected = (gain * rgb + stretched).clip(0, 255)
    assert np.abs(fade.shifted(rgb, gain, shift, cell) - expected).max() < 2.6


def test_the_outline_does_not_clog_the_letters_of_a_word():
    page = Image.new("L", (640, 480), 255)
    ImageDraw.Draw(page).text((120, 200), "Platform", 0, font(90), stroke_width=1)
    letters = np.asarray(page) < 128
    result = result_of(as_rgb(np.asarray(page)), shrink(np.float32(letters)))
    beside = cv2.dilate(letters.view(np.uint8), np.ones((3, 3))) > 0
    changed = np.abs(renderer().draw(result, "highlight") - result.frame.rgb.astype(int)) > 64
    assert changed[beside].mean() < 0.03


CORNER = box(0.1, 0.1, 0.16, 0.16)


@pytest.mark.parametrize("background", ["black", "white"])
@pytest.mark.parametrize("photo", ["page", "text", "coffee", "astronaut", "rocket"])
def test_the_background_keeps_its_local_contrast(photo, background):
    result = result_of(as_rgb(getattr(data, photo)()), CORNER)

    def kept(**view):
        own = renderer(outline_width=0, background_colour=background, **view)
        return contrast_kept(result, own.draw(result, "highlight"))

    assert kept() > 0.9
    assert kept(keep_detail=False) == pytest.approx(0.3, abs=0.05)


@pytest.mark.parametrize("ink, paper", [(0, 255), (255, 0), (150, 220), (10, 45)])
def test_a_posters_text_is_as_plain_as_in_the_camera(ink, paper):
    grey = np.full((720, 1280), paper, np.uint8)
    grey[400:430, 300:1000:9] = ink  # strokes one pixel wide
    drawn = renderer().draw(result_of(as_rgb(grey), CORNER), "highlight").astype(int)
    step = drawn[415, 300:1000:9] - drawn[415, 301:1001:9]
    assert np.abs(step - (ink - paper)).max() <= 2


def test_a_wall_dims_and_a_dark_trunk_before_it_does_not():
    rgb = np.full((360, 640, 3), GREY, np.uint8)
    rgb[:, 300:380] = np.random.default_rng(0).integers(15, 60, (360, 80, 3))
    drawn = renderer().draw(result_of(rgb, CORNER), "highlight")
    assert np.array_equal(drawn[:, 300:380], rgb[:, 300:380])
    assert (drawn[:, 560:] == DIMMED).all()


def test_the_street_is_as_legible_as_in_the_camera(shared):
    with salcam.open_source(shared / "clips" / "street.mp4") as frames:
        for frame in islice(frames, 50, 80, 10):  # the tree comes near
            result = result_of(frame.rgb, box(0.75, 0.1, 0.95, 0.9))
            drawn = renderer(outline_width=0).draw(result, "highlight")
            assert contrast_kept(result, drawn) > 0.9
            assert (drawn.max(axis=2) >= np.minimum(frame.rgb.max(axis=2), 25)).all()


@pytest.mark.parametrize("sliver", [(0, 0, 0.05, 1), (0.3, 0.94, 0.8, 1), (0.95, 0, 1, 0.4)])
def test_a_sliver_at_the_border_dims_nothing_unless_it_was_chosen(sliver):
    rgb = disc(160, 120)[0].frame.rgb
    for choice, middle in ("none", GREY), ("following", DIMMED):
        drawn = renderer().draw(result_of(rgb, box(*sliver), choice=choice), "highlight")
        assert drawn[60, 80, 0] == middle


@given(st.floats(0, 1), st.sampled_from([0, 1.2, 5]), st.booleans(), st.integers(1, 60))
def test_people_are_never_dimmed(strength, width, keep_detail, cells):
    people = box(0.6, 0.3, 0.6 + cells / 256, 0.8)
    result = result_of(np.full((192, 256, 3), GREY, np.uint8), CORNER, small_people=people)
    own = renderer(strength=strength, outline_width=width, keep_detail=keep_detail)
    assert (own.draw(result, "highlight")[enlarge(people, result.frame.rgb) >= 0.5] == GREY).all()


def test_people_have_a_thinner_outline_than_the_subject_and_a_person_who_is_the_subject_has_one():
    rgb, subject, other = disc()[0].frame.rgb, box(0.1, 0.3, 0.3, 0.7), box(0.6, 0.3, 0.8, 0.7)
    drawn = renderer().draw(result_of(rgb, subject, small_people=subject + other), "highlight")
    yellow = drawn[240, :, 0] > drawn[240, :, 2] + 100.0
    assert 2 <= yellow[320:].sum() < yellow[:320].sum() / 2
    alone = renderer().draw(result_of(rgb, subject), "highlight")
    assert np.abs(drawn[:, :320] - alone[:, :320].astype(int)).mean() < 0.1


def test_a_lost_object_is_announced_at_once_and_nothing_is_lit_in_its_place():
    own, (seen, _), others = renderer(), disc(still=False), box(0.6, 0.3, 0.8, 0.7)
    own.draw(replace(seen, choice="following"), "highlight")
    for index in range(1, 8):
        more = {"choice": "lost", "small_people": others, "small_others": others}
        drawn = own.draw(result_of(seen.frame.rgb, NOTHING, index / 10, False, **more), "highlight")
        yellow = (drawn == YELLOW).all(axis=2)
        assert yellow[:80].mean() > 0.9 and (drawn[:80] == 0).all(axis=2).sum() > 1000  # the words
        assert all(0.4 < side.mean() < 0.7 for side in (yellow[-5], yellow[:, 5], yellow[:, -5]))
        assert not yellow[80:-20, 20:-20].any()
    assert (drawn[80:-20, 20:-20] == GREY).all()
    found = replace(disc(time_s=1, still=False)[0], choice="following")
    assert not (own.draw(found, "highlight")[:80] == YELLOW).all(axis=2).any()


@pytest.mark.parametrize("level", [15, 30, 60])
def test_the_lift_raises_a_dark_objects_contrast_and_nothing_else(level):
    result, beyond = disc(320, 240)
    stripes = level * (1 + np.arange(320) // 4 % 2 / 2)
    rgb = as_rgb(np.where(beyond < 0, stripes, GREY).astype(np.uint8))
    plain, half, full = (
        renderer(lift=lift).draw(result_of(rgb, result.small_saliency), "highlight")
        for lift in (0, 0.5, 1)
    )
    inside = beyond < -0.01
    assert 1.8 * plain[inside].std() < 1.3 * half[inside].std() < full[inside].std() * 1.05
    assert np.array_equal(plain[beyond > 0.04], full[beyond > 0.04])
    assert (renderer(lift=1).draw(result, "highlight")[inside] == GREY).all()


@pytest.mark.parametrize("colours", get_args(Colours)[1:])
@pytest.mark.parametrize("light, ink", [(240, 0.1), (60, 0.1), (240, 0.7)])
def test_reading_colours_part_print_from_paper_in_uneven_light(colours, light, ink):
    printed = np.zeros((240, 320), bool)
    printed[np.ix_(np.arange(240) % 30 > 12, np.arange(320) % 12 // 3 == 1)] = True
    grey = light * np.linspace(0.4, 1, 320) * np.where(printed, ink, 1)
    result = result_of(as_rgb(grey.round().astype(np.uint8)), CORNER)
    drawn = renderer(colours=colours).draw(result, "highlight").astype(int)
    for name, where in zip(colours.split("-on-"), (printed, ~printed), strict=True):
        assert np.abs(drawn[where] - ImageColor.getrgb(name)).mean() < 5


def test_reading_colours_do_not_make_print_of_a_blank_pages_noise():
    noisy = np.random.default_rng(0).normal(180, 3, (240, 320, 3)).astype(np.uint8)
    assert (
        renderer(colours="white-on-black").draw(result_of(noisy, NOTHING), "highlight").mean() < 1
    )
