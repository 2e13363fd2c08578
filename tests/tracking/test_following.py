"""The rules of picking, following and finding, with a stand-in for the network's looks."""

import numpy as np
import pytest

from salcam.core.frame import Frame
from salcam.core.patch import Patch, Point, Sighting
from salcam.core.resize import Window, window_around
from salcam.tracking import choosing
from salcam.tracking.flow import COARSE, Motion, identity
from salcam.tracking.follower import Follower
from salcam.tracking.memory import Memory
from tests.scenes import ground, with_ball

RGB = np.zeros((1000, 1000, 3), np.uint8)


def around(x, y=0.5, half=0.05):
    return Window(x - half, y - half, x + half, y + half)


def filled(box, window=None):
    window = window or Window()
    return Patch(Patch(np.ones((256, 256), np.float32), box).over(window), window)


class Looks:
    """Finds a box wherever it looks, and notes what it was asked."""

    def __init__(self, box, confidence=0.9, colour=0):
        self.box, self.confidence, self.colour = box, confidence, colour
        self.windows, self.rough = [], None

    def __call__(self, window=Window(), rough=None, points=(), memory=()):  # noqa: B008
        self.windows.append(window)
        self.rough = rough
        picture = np.full((256, 256, 3), self.colour, np.uint8)
        return Sighting(filled(self.box, window), self.confidence, picture, np.zeros((256, 64)))


@pytest.mark.parametrize("half, sides", [(0.4, [1]), (0.1, [1, 0.36]), (0.02, [1, 0.2, 0.07])])
def test_the_smaller_an_object_the_more_looks_close_in_on_it(half, sides):
    look = Looks(around(0.5, half=half))
    choosing.pick(look, RGB, Point(0.5, 0.5))
    assert [each.right - each.left for each in look.windows] == pytest.approx(sides, abs=0.01)


def test_the_wider_look_has_a_say_in_what_is_picked():
    wide, close = Looks(around(0.5, half=0.2)), Looks(around(0.5, half=0.1))

    def look(window, **asked):
        return (wide if window == Window() else close)(window, **asked)

    values = choosing.pick(look, RGB, Point(0.5, 0.5)).patch.over(Window())
    assert 0.05 < values[128, 90] < 0.5 < values[128, 128]


def test_the_window_shrinks_slowly_so_that_a_half_hidden_object_can_come_back():
    look = Looks(around(0.5))
    choosing.follow(look, RGB, filled(around(0.5), around(0.5, half=0.3)), [], None)
    assert look.windows[0].area > 0.25


def test_a_doubtful_fringe_is_no_prompt():
    look, carried = Looks(around(0.5)), filled(around(0.5))
    choosing.follow(look, RGB, Patch(np.maximum(carried.values, 0.3)), [], None)
    assert look.rough.values.min() == 0


@pytest.mark.parametrize("moving_to, right", [(0.6, 0.63), (0.4, 0.7)])
def test_scenery_under_a_mostly_moving_mask_is_no_prompt(moving_to, right):
    look, moving = Looks(around(0.5)), np.zeros((COARSE, COARSE), bool)
    moving[:, : round(moving_to * COARSE)] = True
    choosing.follow(look, RGB, filled(around(0.5, half=0.2)), [], moving)
    assert look.rough.box.right == pytest.approx(right, abs=0.02)


def test_a_match_is_looked_at_again_through_its_own_window():
    found = choosing.search(Looks(around(0.3)), RGB, [Window()], [])
    assert found.patch.window.centre == pytest.approx((0.3, 0.5), abs=0.01)


def still(shift=0.0):
    flow = np.full((COARSE, COARSE, 2), (-shift * COARSE, 0), np.float32)
    return Motion(flow, identity(COARSE) + flow, RGB, RGB)


def looked(follower, time_s, look, rgb=RGB, **scene):
    task = follower.task(Frame(rgb, time_s), **scene)
    follower.accept(task, task.run(look))
    return follower.patch


def lost_at(x):
    follower = Follower(Point(x, 0.5))
    assert looked(follower, 0, Looks(around(x)))
    assert looked(follower, 0.1, Looks(around(x), 0.4))  # a weak sighting keeps it
    assert not looked(follower, 0.2, Looks(around(x), 0.1))
    return follower


@pytest.mark.parametrize(
    "x, back_x, back_s, confidence, taken",
    [
        (0.5, 0.5, 0.5, 0.7, True),
        (0.5, 0.5, 0.5, 0.4, False),
        (0.5, 0.5, 2, 0.7, False),
        (0.5, 0.8, 0.5, 0.7, False),
        (0.06, 0.06, 0.5, 0.7, False),
    ],
    ids=["just hidden", "too faint", "too late", "too far", "left the picture"],
)
def test_only_what_was_just_hidden_is_taken_up_without_a_clear_view(
    x, back_x, back_s, confidence, taken
):
    follower = Follower(Point(x, 0.5))
    looked(follower, 0, Looks(around(x)))
    looked(follower, 0.2, Looks(around(x), 0.1))
    assert bool(looked(follower, back_s, Looks(around(back_x), confidence))) == taken


def test_the_search_covers_each_quarter_and_the_last_place_as_the_scene_moves():
    follower, look = lost_at(0.3), Looks(around(0.5, half=1e-4).moved(2, 2), 0)
    follower.advance(Frame(RGB, 2), still(shift=0.25))
    for index in range(5):
        looked(follower, 2 + index, look)
    assert len(set(look.windows[::2])) == 5
    assert look.windows[1].centre == pytest.approx((0.55, 0.5), abs=0.01)


def test_a_just_hidden_object_is_not_carried_off_by_what_hides_it():
    follower, look = lost_at(0.3), Looks(around(0.3), 0)
    follower.advance(Frame(RGB, 0.3), still(shift=0.25))
    looked(follower, 0.3, look)
    assert look.windows[1].centre == pytest.approx((0.3, 0.5), abs=0.01)


@pytest.mark.parametrize("time_s, grows", [(0.3, True), (1, False)])
def test_a_choice_grows_to_what_moves_with_it_only_at_first(time_s, grows):
    follower, look = Follower(Point(0.5, 0.5)), Looks(around(0.5, half=0.1))
    looked(follower, 0, look)
    scene = {"moving": np.ones((COARSE, COARSE), bool)}
    patch = looked(
        follower, time_s, look, standing_out=filled(around(0.5, half=0.15)).values, **scene
    )
    assert (patch.area > 0.07) == grows


def test_the_window_runs_ahead_with_an_object_that_gathers_speed():
    places = 40 + np.cumsum(np.arange(8))
    follower = Follower(Point(40 / 320, 0.5))
    picture, ball = with_ball(ground(), 40, radius=20)

    def look(window, points):
        return Looks(window)(window).of(Patch(Patch(np.float32(ball)).over(window), window))

    looked(follower, 0, look, picture)
    for index, x in enumerate(places[1:], 1):
        follower.advance(Frame(with_ball(ground(), x, radius=20)[0], index / 30), still())
    assert follower.patch.window.centre[0] == pytest.approx(follower.patch.box.centre[0], abs=0.01)
    assert follower.patch.box.right * 320 == pytest.approx(places[-1] + 20, abs=3)


@pytest.mark.parametrize("centre", [(0.62, 0.5), (0.38, 0.5), (0.5, 0.66), (0.6, 0.35)])
def test_a_still_object_that_was_seen_off_centre_stays_where_it_is(centre):
    picture, ball = with_ball(ground(), 160, radius=15)
    window = window_around(centre, 120, picture)
    follower = Follower(Point(0.5, 0.5))

    def look(_, points):
        return Looks(window)(window).of(Patch(Patch(np.float32(ball)).over(window), window))

    before = looked(follower, 0, look, picture).box
    for index in range(1, 5):
        follower.advance(Frame(picture, index / 30), still())
    assert follower.patch.box == pytest.approx(before, abs=0.005)


def sighting(confidence, colour=0):
    return Looks(around(0.5), confidence, colour)()


def test_a_thing_of_quite_another_colour_is_a_stranger():
    memory = Memory(sighting(0.9), 0)
    assert memory.recognises(sighting(0.9, 40), 0.3)
    assert not memory.recognises(sighting(0.9, 100), 0.3)


def test_a_clear_view_is_one_as_good_as_is_usual_for_this_object():
    memory = Memory(sighting(0.9), 0)
    memory.add(sighting(0.6), 0.1)
    assert memory.recognises(sighting(0.6), None)
    for _ in range(10):
        memory.add(sighting(0.9), 0.2)
    assert not memory.recognises(sighting(0.6), None)


def test_a_poor_view_is_never_clear_however_usual():
    memory = Memory(sighting(0.9), 0)
    memory.add(sighting(0.4), 0.1)
    assert not memory.recognises(sighting(0.5), None)


def test_the_memory_keeps_clear_views_a_second_apart():
    memory, views = Memory(sighting(0.9), 0), [sighting(0.9) for _ in range(9)]
    for index, view in enumerate(views):
        memory.add(view, index / 4)
    memory.add(sighting(0.35), 2.1)
    kept = [id(each) for each in memory.appearances[1:]]
    assert kept == [id(views[index].appearance) for index in (3, 7, 8)]
