"""What counts as moving of its own accord, and how that changes a keyframe's answer."""

import numpy as np
import pytest

from salcam.core.patch import Patch, Sighting
from salcam.core.resize import VIDEO_SIZE, shrink
from salcam.tracking.favouring import favour_movers
from salcam.tracking.flow import COARSE, Motion, identity
from salcam.tracking.movers import Movement, Movers

RGB = np.zeros((VIDEO_SIZE, VIDEO_SIZE, 3), np.uint8)


def cells(left, top=16, width=10, height=10):
    mask = np.zeros((COARSE, COARSE), bool)
    mask[top : top + height, left : left + width] = True
    return mask


def as_map(mask):
    return shrink(np.float32(mask), VIDEO_SIZE)


def judged(thing, scene_speed, own_speeds, every=4):
    """The last judgement of a thing that has each of these speeds for a frame."""
    movers = Movers()
    for index, speed in enumerate(own_speeds, 1):
        flow = np.zeros((COARSE, COARSE, 2), np.float32)
        flow[..., 1] = -np.where(thing, speed, scene_speed) * COARSE / 30
        movers.advance(Motion(flow, identity(COARSE) + flow, RGB, RGB), 1 / 30)
        if index % every == 0:
            movement = movers.judge(as_map(thing))
    return tuple(bool(each[thing].mean() > 0.5) for each in movement)


@pytest.mark.parametrize(
    "own_speed, moving, followed",
    [(0, True, True), (-0.2, True, False), (0.2, False, False), (0.3, False, False)],
    ids=["held in the middle", "going the other way", "scenery", "nearer scenery"],
)
def test_in_a_pan_what_streams_by_is_scenery(own_speed, moving, followed):
    assert judged(cells(16, height=20), 0.2, [own_speed] * 8) == (moving, followed)


def test_what_has_only_just_begun_to_keep_up_with_a_pan_is_not_yet_followed():
    assert judged(cells(16, height=20), 0.2, [0.2] * 60 + [0] * 8) == (True, False)


@pytest.mark.parametrize("left, moving", [(16, True), (0, False)])
def test_before_a_still_camera_an_arm_that_reaches_in_is_no_mover(left, moving):
    assert judged(cells(left, height=20), 0, [0.06] * 8)[0] == moving


def test_motion_at_the_end_of_a_long_wait_is_not_lasting_motion():
    assert not judged(cells(16, height=20), 0, [0] * 24 + [0.1] * 6, every=30)[0]


def favoured(lit, moving, followed, outline=None, confidence=0.9):
    """The cells that stay lit, where each look finds ``outline``, or else the rough mask."""

    def look(window, rough):
        patch = rough if outline is None else Patch(as_map(outline))
        return Sighting(patch, confidence, RGB, RGB)

    answer = favour_movers(as_map(lit), Movement(moving, followed), look, RGB)
    return shrink(answer, COARSE) >= 0.5


RIDER, PARKED, NOTHING = cells(8), cells(30), cells(0, width=0)


def test_a_moving_speck_does_not_darken_the_rest():
    speck = cells(8, width=3, height=3)
    assert favoured(speck | PARKED, speck, NOTHING)[PARKED].all()


def test_what_moves_only_in_part_does_not_darken_the_rest():
    assert favoured(RIDER | PARKED, cells(8, width=4), NOTHING)[PARKED].all()


@pytest.mark.parametrize("confidence, parted", [(0.9, True), (0.3, False)])
def test_a_followed_object_is_parted_from_scenery_that_it_touches(confidence, parted):
    beside = cells(18)
    lit = favoured(RIDER | beside, RIDER, RIDER, RIDER, confidence)
    assert lit[RIDER].mean() > 0.9 and (lit[beside].mean() < 0.1) == parted


@pytest.mark.parametrize(
    "followed, outline, found",
    [(RIDER, RIDER, True), (cells(8, 8, 24, 24), None, False), (RIDER, RIDER | PARKED, False)],
    ids=["small", "too large to overlook", "outlined with scenery"],
)
def test_a_followed_object_that_the_network_overlooked_is_added(followed, outline, found):
    assert favoured(NOTHING, followed, followed, outline).any() == found
