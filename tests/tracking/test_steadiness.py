"""The default pipeline on clips whose true masks are known."""

import numpy as np
import pytest
from skimage import data

import salcam
from salcam.core.resize import shrink
from salcam.tracking.pacing import paced
from tests.scenes import WIDTH, ground, iou, with_ball


def run(pictures, **changes):
    config = salcam.Config().updated({f"tracking.{key}": value for key, value in changes.items()})
    with salcam.Pipeline(config) as pipeline:
        return [pipeline.process(picture) for picture in pictures]


def test_the_mask_travels_with_the_object_between_keyframes():
    pictures, balls = zip(*(with_ball(ground(), 80 + 4 * i) for i in range(10)), strict=True)
    results = run(pictures, keyframe_interval_s=10)
    assert [result.is_keyframe for result in results] == [True] + [False] * 9
    assert iou(balls[0], balls[-1]) < 0.3
    assert iou(results[-1].mask, balls[-1]) > 0.7


def test_a_moving_object_neither_pops_nor_leaves_a_ghost():
    pictures, balls = zip(*(with_ball(ground(), 60 + 5 * i) for i in range(40)), strict=True)
    masks = [result.mask for result in run(pictures)]
    areas = np.sum(masks, axis=(1, 2))
    assert min(map(iou, masks, balls)) > 0.8
    assert np.abs(np.diff(areas) / areas[:-1]).max() < 0.15
    assert not masks[-1][:, :200].any()


@pytest.mark.parametrize("waited", [1, 2, 3, 4, 25])
@pytest.mark.parametrize("radius", [14, 36, 46])
def test_a_new_object_is_picked_up_within_a_quarter_second(waited, radius):
    before, _ = with_ball(ground(), 80)
    after, newcomer = with_ball(before, 230, radius=radius, colour=(30, 70, 230))
    assert run([before] * waited + [after] * 7)[-1].mask[newcomer].mean() > 0.8


def test_an_object_that_goes_is_gone_within_a_quarter_second():
    assert not run([with_ball(ground(), 80)[0]] * 9 + [ground()] * 7)[-1].mask.any()


@pytest.mark.parametrize("dimmed", [1, 4])
def test_the_frame_after_a_cut_owes_nothing_to_the_past(dimmed):
    one, other = (shrink(photo()) // dimmed for photo in (data.coffee, data.chelsea))
    result = run([one, one, other])[-1]
    assert result.is_keyframe
    np.testing.assert_array_equal(result.saliency, run([other])[0].saliency)


def test_a_covered_lens_is_not_a_run_of_cuts():
    frames = np.random.default_rng(0).normal(15, 12, (12, 240, 320, 3)).clip(0).astype(np.uint8)
    results = run(frames)
    assert sum(result.is_keyframe for result in results) <= 3
    assert not any(result.mask.any() for result in results)


def test_keyframes_become_rare_while_nothing_moves():
    results = run([with_ball(ground(), 80)[0]] * 75)
    assert [i for i, result in enumerate(results) if result.is_keyframe] == [0, 7, 14, 21, 51]


@pytest.mark.parametrize("favour", [True, False])
def test_a_pan_favours_the_object_that_it_follows(favour):
    world, parked = with_ball(ground(2 * WIDTH), 280, y=60, radius=30, colour=(30, 70, 230))
    clip = [with_ball(world[:, 5 * i :][:, :WIDTH], 100, y=165) for i in range(17)]
    mask = run([picture for picture, _ in clip], favour_followed=favour)[-1].mask
    assert mask[clip[-1][1]].mean() > 0.9
    assert mask[parked[:, 80:][:, :WIDTH]].mean() == pytest.approx(0 if favour else 1, abs=0.1)


def test_a_pan_over_still_objects_keeps_them_all():
    world, one = with_ball(ground(2 * WIDTH), 280, y=60, radius=30, colour=(30, 70, 230))
    world, other = with_ball(world, 180, y=165)
    mask = run([world[:, 5 * i :][:, :WIDTH] for i in range(17)])[-1].mask
    assert iou(mask, (one | other)[:, 80:][:, :WIDTH]) > 0.8


@pytest.mark.parametrize("arriving", [True, False])
def test_a_change_of_mind_comes_by_degrees_but_within_a_quarter_second(arriving):
    one = with_ball(ground(), 80)[1].astype(np.float32)
    both = one + with_ball(ground(), 230)[1]
    shown, wanted = (one, both) if arriving else (both, one)
    for _ in range(7):
        before, shown = shown.sum(), paced(shown, wanted, 1 / 30)
        assert shown.sum() == pytest.approx(before, rel=0.18)
        assert shown[one > 0].all()
    np.testing.assert_array_equal(shown, wanted)
