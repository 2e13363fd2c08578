"""The flow, and what the tracker and the ids do with it."""

import itertools

import cv2
import numpy as np
import pytest

from salcam.core.objects import find_objects
from salcam.core.resize import VIDEO_SIZE
from salcam.tracking.flow import COARSE, DenseFlow, Motion, identity
from salcam.tracking.identities import Identities
from salcam.tracking.settings import TrackingSettings
from salcam.tracking.tracker import Tracker
from tests.scenes import ground

GREY = np.full((VIDEO_SIZE, VIDEO_SIZE, 3), 128, np.uint8)
LEVELS = np.dstack([np.arange(256, dtype=np.uint8) // 32] * 3)


def square(left, top=60, side=40):
    values = np.zeros((VIDEO_SIZE, VIDEO_SIZE), np.float32)
    values[top : top + side, left : left + side] = 1
    return values


def rightwards(pixels):
    flow = np.full((COARSE, COARSE, 2), (-pixels * COARSE / VIDEO_SIZE, 0), np.float32)
    return Motion(flow, identity(COARSE) + flow, GREY[:COARSE, :COARSE], GREY[:COARSE, :COARSE])


def left_edge(values):
    return np.flatnonzero((values >= 0.5).any(axis=0))[0] * VIDEO_SIZE // len(values)


@pytest.mark.parametrize("step, side", [(0, 48), (3, 96)])
def test_the_flow_is_finer_after_a_large_motion(step, side):
    grey, flow = cv2.cvtColor(ground(), cv2.COLOR_RGB2GRAY), DenseFlow()
    frames = [grey[:96, step * i :][:, :96].copy() for i in range(3)]
    *_, last = (flow.back(now, earlier) for earlier, now in itertools.pairwise(frames))
    assert last.shape == (side, side, 2)
    assert np.median(last, axis=(0, 1)) == pytest.approx((step, 0), abs=0.1)


@pytest.fixture
def tracker():
    return Tracker(TrackingSettings(colour_pull=False))


@pytest.mark.parametrize("late", [False, True])
def test_people_travel_with_the_flow_whenever_the_answer_comes(tracker, late):
    answer = square(20), square(100), GREY, LEVELS
    tracker.expect() if late else tracker.accept(*answer)
    for _ in range(3):
        tracker.blend(1 / 30)
        tracker.advance(GREY, rightwards(8), 1 / 30)
    if late:
        tracker.accept(*answer)
    assert (left_edge(tracker.answer), left_edge(tracker.people)) == (44, 124)


@pytest.mark.parametrize("waited_s, stays", [(0.45, True), (1, False)])
def test_a_person_whom_one_keyframe_misses_stays_a_moment(tracker, waited_s, stays):
    tracker.accept(square(20), square(100), GREY, LEVELS)
    tracker.advance(GREY, rightwards(0), waited_s)
    tracker.accept(square(20), 0 * square(100), GREY, LEVELS)
    assert (tracker.people.max() >= 0.5) == stays


def test_a_person_who_is_found_again_leaves_no_trail(tracker):
    for left in 100, 120:
        tracker.accept(square(20), square(left), GREY, LEVELS)
    assert left_edge(tracker.people) == 120


def test_a_piece_that_is_fading_out_still_travels(tracker):
    for subject in square(20) + square(120), square(120):
        tracker.accept(subject, None, GREY, LEVELS)
        before = left_edge(tracker.blend(0.001))
    tracker.advance(GREY, rightwards(16), 0.001)
    assert before == 20 and left_edge(tracker.blend(0.001)) == 36


class Ids:
    def __init__(self):
        self.identities = Identities(itertools.count(1))

    def at(self, time_s, subject, rgb=GREY, people=None):
        found = find_objects(rgb, subject, people)
        self.identities.update(found, rgb, time_s, None)
        named = self.identities.snapshot(None)(found)
        return [thing.id for thing in sorted(named, key=lambda thing: thing.centre)]


def test_an_id_travels_with_the_flow():
    ids = Ids()
    ids.at(0, square(20))
    ids.identities.advance(rightwards(60))
    assert ids.at(0.1, square(20) + square(80)) == [2, 1]


@pytest.mark.parametrize(
    "back_s, left, colour, same",
    [(0.3, 50, 0, True), (5, 20, 128, True), (5, 50, 128, False), (5, 20, 0, False)],
    ids=["at once, changed", "later", "later, beside", "later, in another colour"],
)
def test_the_longer_an_object_is_unseen_the_more_alike_it_must_be(back_s, left, colour, same):
    ids = Ids()
    ids.at(0, square(20))
    ids.at(back_s - 0.1, 0 * square(20))
    assert (ids.at(back_s, square(left), np.full_like(GREY, colour)) == [1]) == same


def test_an_id_is_forgotten_in_the_end():
    ids = Ids()
    ids.at(0, square(20))
    ids.at(40, 0 * square(20))
    assert ids.at(41, square(20)) == [2]


def test_when_a_hand_lets_go_the_id_stays_with_the_thing():
    ids, hand, thing = Ids(), square(0, side=46), square(50)
    ids.at(0, np.maximum.reduce([hand, thing, square(30)]))
    assert ids.at(0.1, hand + thing) == [2, 1]


def test_a_thing_does_not_swap_ids_with_the_person_whose_place_it_takes():
    ids = Ids()
    assert ids.at(0, square(20), people=square(50)) == [1, 2]
    assert ids.at(0.1, square(44), people=square(24)) == [2, 1]


def test_when_a_crumb_breaks_off_the_id_stays_with_the_rest():
    ids = Ids()
    ids.at(0, square(20, side=60))
    assert ids.at(0.1, square(20, side=8) + square(32, side=60)) == [2, 1]
