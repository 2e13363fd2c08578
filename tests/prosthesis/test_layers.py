"""The default strategy: the subject, over other people, over a faint scene, without flashing."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.flashing import FlashMeter
from salcam import Config, Simulator
from salcam.prosthesis.encoding.flash_guard import FlashGuard

PLACES = (np.arange(256) + 0.5) / 256
TEXTURE = np.random.default_rng(0).integers(0, 256, (16, 16)).repeat(16, 0).repeat(16, 1)


def square(x, y, side):
    return np.outer(np.abs(PLACES - y) < side / 2, np.abs(PLACES - x) < side / 2)


def simulator(name="32x32", **keys):
    return Simulator(Config(implant={"name": name}, stimulation=keys))


def grid(result, side=32, **keys):
    return simulator(f"{side}x{side}", **keys).step(result).levels.reshape(side, side)


@pytest.mark.parametrize(("paper", "ink"), [(255, 0), (60, 20), (30, 200), (240, 190)])
def test_print_on_a_card_is_stretched_and_stays_above_the_scene(seen, paper, ink):
    card, mark = square(0.5, 0.5, 0.5), square(0.5, 0.5, 0.25)
    levels = grid(seen(np.where(mark, ink, np.where(card, paper, TEXTURE)), card))
    on_card, on_mark = card[4::8, 4::8], mark[4::8, 4::8]
    parts = levels[on_mark], levels[on_card & ~on_mark]
    dark, light = parts if ink < paper else parts[::-1]
    assert light.min() - dark.max() >= 0.25
    assert levels[on_card].min() > levels[~on_card].max() > 0


@pytest.mark.parametrize("tone", [0, 128, 255])
def test_a_blank_object_is_bright_whatever_its_tone_and_noise(seen, tone):
    thing, noise = square(0.5, 0.5, 0.5), np.random.default_rng(0).normal(0, 5, (256, 256))
    levels = grid(seen(np.clip(np.where(thing, tone, 200) + noise, 0, 255), thing))
    assert levels[8:24, 8:24].min() >= 0.875


def test_a_face_keeps_its_features_beside_dark_clothes(seen):
    figure, eye = square(0.5, 0.5, 0.75), square(0.39, 0.33, 0.04)
    face = np.where(PLACES[:, None] < 0.6, np.where(eye, 140, 200), 10)
    levels = grid(seen(face, figure))
    assert levels[10, 12] <= levels[10, 18] - 0.25


def test_detail_comes_in_by_degrees_as_the_object_covers_more_electrodes(seen):
    half_dark = np.tile(np.repeat([20, 230], 128), (256, 1))
    device = simulator(levels=256)
    darker = [
        device.step(seen(half_dark, square(0.5, 0.5, side / 256), still=True)).levels[16 * 32 + 15]
        for side in range(20, 130, 2)
    ]
    assert darker[0] == 1 and darker[-1] < 0.6
    assert -0.06 < np.diff(darker).min() <= np.diff(darker).max() < 0.01


def test_other_people_are_weaker_than_the_subject_and_stronger_than_the_scene(seen):
    subject, other = square(0.25, 0.5, 0.25), square(0.75, 0.5, 0.25)
    alone = seen(TEXTURE, subject)
    levels = grid(replace(alone, small_people=np.float32(subject | other)))
    first, second = subject[4::8, 4::8], other[4::8, 4::8]
    assert levels[first].mean() > levels[second].max() + 0.2
    assert levels[second].min() > levels[~first & ~second].max()
    apart = ~square(0.75, 0.5, 0.44)[4::8, 4::8]
    np.testing.assert_array_equal(levels[apart], grid(alone)[apart])


def test_a_dark_subject_stands_out_from_the_person_who_holds_it(seen):
    thing, glint = square(0.5, 0.5, 0.5), square(0.5, 0.5, 0.1)
    holder = np.float32(square(0.5, 0.5, 0.9))
    levels = grid(replace(seen(np.where(glint, 255, 10), thing), small_people=holder))
    assert levels[8, 8:24].min() >= levels[7, 8:24].max() + 0.25
    assert levels[8:24, 8:24].min() >= levels[7, 8:24].max()


def test_a_dense_array_shows_the_scenes_brightness_and_a_coarse_one_its_edges(seen):
    wall = np.tile(np.repeat([10, 240], [112, 144]), (256, 1))
    result = seen(wall, square(0.5, 0.875, 0.25))
    dense, coarse = grid(result)[0], grid(result, 8)[0]
    assert not dense[:14].any() and (dense[14:] == 0.25).all()
    assert np.flatnonzero(coarse).tolist() == [3]


def test_a_door_shows_in_a_pale_wall(seen):
    levels = grid(seen(np.where(square(0.25, 0.25, 0.3), 170, 250), square(0.75, 0.75, 0.25)))
    assert 0 < levels[8, 8] < levels[8, 24] <= 0.25


def test_a_dark_gap_parts_each_figure_from_the_scene(seen):
    alone = seen(np.full((256, 256), 200), square(0.25, 0.5, 0.25))
    row = grid(replace(alone, small_people=np.float32(square(0.75, 0.5, 0.25))))[16]
    np.testing.assert_array_equal(np.flatnonzero(row == 0), [3, 12, 19, 28])


def test_nothing_brightens_when_the_chosen_object_is_lost(seen):
    following = replace(seen(TEXTURE, square(0.5, 0.5, 0.25)), choice="following")
    lost = replace(seen(TEXTURE), choice="lost", small_others=np.float32(square(0.2, 0.2, 0.2)))
    apart = ~square(0.5, 0.5, 0.38)[4::8, 4::8]
    assert (grid(lost) == grid(following))[apart].all() and grid(lost).max() <= 0.25
    assert grid(seen(TEXTURE)).max() > 0.5
    for send in "object", "saliency":
        assert not grid(lost, send=send, fallback=True).any()


@pytest.mark.parametrize("hertz", [3.5, 15])
@pytest.mark.parametrize("guard", [True, False])
def test_a_mask_that_comes_and_goes_does_not_flash(seen, hertz, guard):
    device, meter = simulator(flash_guard=guard), FlashMeter()
    for time_s in np.arange(45) / 30:
        found = square(0.5, 0.5, 0.8) * ((time_s * hertz + 0.01) % 1 < 0.5)
        meter.add(device.step(seen(TEXTURE, found, time_s)).grey, time_s)
    assert meter.at_all == 0 if guard else meter.fails


@given(st.integers(0, 1000))
def test_the_guard_never_brightens_and_soon_lets_a_steady_picture_through(seed):
    wanted = np.random.default_rng(seed).integers(0, 9, (20, 8)).astype(np.float32) / 8
    guard = FlashGuard(wanted[0])
    for frame, levels in enumerate(wanted):
        assert (guard.step(levels, frame / 30) <= levels).all()
    np.testing.assert_array_equal(guard.step(wanted[-1], 20 / 30 + 0.5), wanted[-1])


def test_a_stopped_clock_holds_nothing_back(seen):
    device = simulator()
    for x in 0.25, 0.75, 0.25, 0.75, 0.25:
        result = seen(TEXTURE, square(x, 0.5, 0.25))
        np.testing.assert_array_equal(device.step(result).levels, grid(result).ravel())
