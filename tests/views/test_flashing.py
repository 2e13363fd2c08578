import numpy as np
import pytest

from benchmarks.flashing import FlashMeter, measure
from tests.views.scenes import NOTHING, box, renderer, result_of

BLACK, WHITE, RED = (0, 0, 0), (255, 255, 255), (200, 0, 0)


def blinking(one, other, hz, width=256, height=192, fps=30, seconds=1.5, wave=np.round):
    """The meter after a clip in which a patch alternates; 256×192 is the whole screen."""
    meter, picture = FlashMeter(), np.zeros((192, 256, 3), np.uint8)
    for index in range(round(seconds * fps)):
        share = wave(0.5 - np.cos(2 * np.pi * hz * (index + 0.25) / fps) / 2)
        picture[:height, :width] = np.add(one, share * np.subtract(other, one))
        meter.add(picture, round(index / fps, 3))
    return meter


@pytest.mark.parametrize("fps", [24, 60])
@pytest.mark.parametrize("hz, fails", [(1, False), (3, False), (4, True), (12, True)])
def test_more_than_three_flashes_a_second_fail(hz, fails, fps):
    meter = blinking(BLACK, WHITE, hz, fps=fps)
    assert (meter.fails, meter.general, meter.red) == (fails, pytest.approx(int(fails)), 0)


def test_a_change_may_take_many_frames():
    assert blinking(BLACK, (100,) * 3, 4, fps=60, wave=float).fails


@pytest.mark.parametrize(
    "darker, lighter, fails",
    [(0, 85, False), (0, 93, True), (228, 255, True), (234, 255, False)],
    ids=["change of 0.09", "change of 0.11", "darker is 0.78", "darker is 0.82"],
)
def test_a_general_flash_needs_a_tenth_of_full_luminance_and_a_dark_end(darker, lighter, fails):
    assert blinking((darker,) * 3, (lighter,) * 3, 5).fails == fails


@pytest.mark.parametrize(
    "width, height, share", [(40, 32, 0.235), (45, 32, 0.265), (256, 8, 0.125)]
)
def test_the_area_is_the_share_of_the_worst_field(width, height, share):
    meter = blinking(BLACK, WHITE, 5, width, height)
    assert meter.general == pytest.approx(share, abs=0.002) and meter.fails == (share > 0.25)


def test_saturated_red_flashes_even_at_one_luminance():
    meter = blinking(RED, (98, 98, 98), 5)
    assert (meter.general, meter.red) == (0, pytest.approx(1))
    assert not blinking((200, 120, 120), (143, 143, 143), 5).fails  # pink is not saturated
    assert not blinking((65, 0, 0), BLACK, 5).fails  # a change of 17, where 20 counts


def test_places_out_of_step_are_counted_apart():
    meter, picture = FlashMeter(), np.zeros((192, 256), np.uint8)
    for index in range(10):
        picture[:32, :34], picture[:32, 34:68] = index % 2 * 255, (index + 1) % 2 * 255
        meter.add(picture, index / 10)
    assert (meter.general, meter.at_all) == pytest.approx((0.2, 0.4))


def test_a_fine_balanced_pattern_is_exempt():
    meter, checks = FlashMeter(), np.indices((768, 1024)).sum(axis=0)
    for index in range(10):
        meter.add(np.uint8((checks + index) % 2 * 255), index / 10)
    assert not meter.fails


@pytest.mark.parametrize("frames_each", [1, 3, 4])
@pytest.mark.parametrize("choice", ["none", "lost"])
def test_an_object_that_comes_and_goes_does_not_flash_the_highlight(frames_each, choice):
    rgb, subject = np.full((192, 256, 3), 250, np.uint8), box(0.45, 0.45, 0.55, 0.55)
    gone = np.arange(50) // frames_each % 2
    results = (
        result_of(
            rgb, NOTHING if away else subject, index / 30, False, choice=choice if away else "none"
        )
        for index, away in enumerate(gone)
    )
    assert not measure(results, ["highlight"])["highlight"].fails


@pytest.mark.parametrize("hz, period", [(4, 30), (9, 24), (5, 12)])
def test_reading_colours_do_not_make_faint_moving_stripes_flash(hz, period):
    def results():
        for index in range(45):
            rgb = np.full((192, 256, 3), 80, np.uint8)
            rgb[60:, (np.arange(256) / period + hz * index / 30) % 1 > 0.5] = 55
            yield result_of(rgb, NOTHING, index / 30, False)

    assert not any(
        each.fails for each in measure(results(), ["highlight, yellow on black"]).values()
    )
    unguarded, meter = renderer(colours="yellow-on-black", flash_guard=False), FlashMeter()
    for result in results():
        meter.add(unguarded.draw(result, "highlight"), result.frame.time_s)
    assert meter.fails


def test_the_guard_dims_only_where_and_while_it_flashes():
    own = renderer(colours="black-on-white")
    for index in range(40):
        rgb = np.full((192, 256, 3), 200, np.uint8)
        rgb[:, :80] = 10 if index < 15 and index % 2 else 200
        drawn = own.draw(result_of(rgb, NOTHING, index / 10, False), "highlight")
        assert (drawn[:, 190:] == 255).all()
        assert index != 14 or drawn[20, 40, 0] < 89
    assert (drawn == 255).all()


@pytest.mark.parametrize("view", ["highlight", "overlay"])
@pytest.mark.parametrize("hz", [4, 15])
@pytest.mark.parametrize("lamp", [np.s_[:, :], np.s_[70:110, 100:150], np.s_[90:110, :]])
def test_a_strobe_before_the_camera_is_dimmed(view, hz, lamp):
    def results():
        for index in range(45):
            rgb = np.full((192, 256, 3), 60, np.uint8)
            rgb[lamp] = 255 * (2 * hz * index // 30 % 2)
            yield result_of(rgb, NOTHING, index / 30, False)

    meters = measure(results(), [view])
    assert meters["camera"].fails
    assert not meters[view].fails


def _sweeping(index):
    """Gravel that passes over the left third of a pale wall."""
    gravel = np.random.default_rng(0).integers(60, 200, (48, 64, 1), np.uint8)
    rgb = np.full((192, 256, 3), 200, np.uint8)
    rgb[:, :85] = np.roll(gravel.repeat(4, 0).repeat(4, 1), 3 * index, 1)[:, :85]
    return result_of(rgb, NOTHING, index / 30, False)


def test_texture_that_sweeps_past_is_left_as_the_camera_has_it():
    own = renderer()
    for result in map(_sweeping, range(45)):
        assert (own.draw(result, "highlight") == result.frame.rgb).all()


def test_the_strict_guard_dims_that_texture_and_not_the_wall_beside_it():
    own, meter = renderer(strict_flash_guard=True), FlashMeter()
    for result in map(_sweeping, range(45)):
        meter.add(drawn := own.draw(result, "highlight"), result.frame.time_s)
        assert (drawn[:, 170:] == 200).all()
    assert not meter.fails
    assert measure(map(_sweeping, range(45)), [])["camera"].fails
