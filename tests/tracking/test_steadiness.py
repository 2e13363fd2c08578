"""The default pipeline on clips whose true masks are known."""

import numpy as np
import pytest
from skimage import data

import salcam
from salcam.core.resize import shrink
from salcam.refine.load import load_networks
from salcam.refine.refiner import Refiner
from salcam.tracking.morphing import morphed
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
    assert min(map(iou, masks, balls, strict=True)) > 0.8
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


@pytest.mark.parametrize("seed", range(3))
def test_a_covered_lens_is_not_a_run_of_cuts_and_nothing_moves_in_it(seed):
    noise = np.random.default_rng(seed).normal(15, 12, (24, 240, 320, 3))
    results = run(noise.clip(0).astype(np.uint8))
    assert sum(result.is_keyframe for result in results) <= 6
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
def test_a_piece_comes_and_goes_by_degrees_from_its_core(arriving):
    one, other = (with_ball(ground(), x)[1] for x in (80, 230))
    ends = np.float32(one), np.float32(one | other)
    shown, wanted = ends if arriving else ends[::-1]
    halfway = morphed(shown, wanted, kept=0.5) > 0
    assert halfway[one].all()
    assert iou(halfway & ~one, with_ball(ground(), 230, radius=36 * 0.5**0.5)[1]) > 0.9
    for _ in range(5):
        shown = morphed(shown, wanted, kept=0.5)
    np.testing.assert_array_equal(shown, wanted)


def test_colours_keep_a_fast_objects_mask_from_smearing():
    pictures, balls = zip(*(with_ball(ground(), 60 + 12 * i) for i in range(8)), strict=True)
    pulled, bare = (
        iou(run(pictures, keyframe_interval_s=10, colour_pull=on)[-1].mask, balls[-1])
        for on in (True, False)
    )
    assert pulled > max(bare + 0.1, 0.8)


def test_a_mask_does_not_creep_while_nothing_moves():
    first, *_, last = run([shrink(data.astronaut())] * 30, keyframe_interval_s=10)
    np.testing.assert_allclose(last.saliency, first.saliency, atol=1e-5)


@pytest.mark.parametrize(("moves_from", "still_is_lit"), [(0, 0), (32, 1)])
def test_before_a_still_camera_only_lasting_motion_takes_the_subject(moves_from, still_is_lit):
    world, still = with_ball(ground(), 250, y=55, radius=30, colour=(30, 70, 230))
    clip = [with_ball(world, 60 + 4 * max(i - moves_from, 0), y=170) for i in range(42)]
    mask = run([picture for picture, _ in clip])[-1].mask
    assert mask[clip[-1][1]].mean() > 0.9
    assert mask[still].mean() == pytest.approx(still_is_lit, abs=0.1)


def test_an_object_that_the_camera_follows_is_found_though_the_network_overlooks_it():
    class Blind(Refiner):
        def __init__(self):
            self.name, self.device = "blind", "CPU"

        def refine(self, frame, small_rgb, hints):
            return (np.zeros((256, 256), np.float32),) * 2

    networks = load_networks(salcam.Config().refiner)._replace(refiner=Blind())
    pipeline, world = salcam.Pipeline(networks=networks), ground(2 * WIDTH)
    for step in range(20):
        picture, ball = with_ball(world[:, 4 * step :][:, :WIDTH], 160, radius=28)
        mask = pipeline.process(picture).mask
    assert iou(mask, ball) > 0.8
