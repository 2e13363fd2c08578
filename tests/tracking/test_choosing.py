"""Choosing an object and following it, through the default pipeline."""

import time
from itertools import islice

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from skimage import data

import salcam
from salcam.core.frame import Frame
from salcam.core.patch import Patch
from salcam.core.resize import Window, shrink
from salcam.tracking.choosing import whole_of
from tests.scenes import HEIGHT, WIDTH, ground, iou, with_ball

BLUE = 30, 70, 230


@pytest.fixture(scope="module")
def loaded():
    return salcam.Pipeline()


@pytest.fixture
def pipeline(loaded):
    loaded.reset()
    return loaded


def two_balls(red_x=80, blue_x=240):
    picture, red = with_ball(ground(), red_x, y=80)
    picture, blue = with_ball(picture, blue_x, y=170, colour=BLUE)
    return picture, red, blue


@given(st.floats(0, 0.5), st.floats(0, 0.5), st.floats(0.3, 0.5), st.floats(0.3, 0.5))
def test_a_patch_is_drawn_over_the_picture_as_scipy_samples_it(left, top, width, height):
    values = ndimage.gaussian_filter(np.random.default_rng(0).random((40, 50), "f"), 2)
    drawn = Patch(values, Window(left, top, left + width, top + height)).over(Window(), (90, 70))
    y, x = np.meshgrid((np.arange(70) + 0.5) / 70, (np.arange(90) + 0.5) / 90, indexing="ij")
    y, x = (y - top) / height, (x - left) / width
    expected = ndimage.map_coordinates(
        values, [y * 40 - 0.5, x * 50 - 0.5], order=1, mode="nearest"
    )
    margin = np.minimum.reduce([x, y, 1 - x, 1 - y])
    np.testing.assert_allclose(drawn[margin > 1e-6], expected[margin > 1e-6], atol=5e-3)
    assert not drawn[margin < -1e-6].any()


@pytest.mark.parametrize("still", [False, True])
def test_the_chosen_object_alone_is_the_subject_until_it_is_let_go(pipeline, still):
    picture, red, blue = two_balls()
    pipeline.choose(240 / WIDTH, 170 / HEIGHT)
    result = pipeline.process(Frame(picture, 0, still))
    assert (result.choice, iou(result.mask, blue) > 0.9) == ("following", True)
    subject, other = result.objects
    assert (subject.is_subject, other.is_subject) == (True, False)
    assert np.array_equal(subject.mask, result.mask) and iou(other.mask, red) > 0.85

    pipeline.choose(*other.point)
    assert iou(pipeline.process(Frame(picture, 0.03, still)).mask, red) > 0.9
    pipeline.release()
    result = pipeline.process(Frame(picture, 0.06, still))
    assert (result.choice, iou(result.mask, red | blue) > 0.9) == ("none", True)


def test_a_further_point_adds_a_part_and_takes_it_away(pipeline):
    picture, red = with_ball(ground(), 125)
    picture, blue = with_ball(picture, 195, colour=BLUE)
    pipeline.choose(125 / WIDTH, 0.5)
    pipeline.process(picture)
    pipeline.choose(195 / WIDTH, 0.5, part="add")
    assert min(iou(pipeline.process(picture).mask, red | blue) for _ in range(10)) > 0.85
    pipeline.choose(125 / WIDTH, 0.5, part="remove")
    assert min(iou(pipeline.process(picture).mask, blue) for _ in range(10)) > 0.85


def test_a_choice_waits_for_its_time(pipeline):
    pipeline.choose(80 / WIDTH, 80 / HEIGHT, at_s=0.1)
    states = [pipeline.process(two_balls()[0]).choice for _ in range(5)]
    assert states == ["none"] * 3 + ["following"] * 2


def test_a_small_object_is_followed_in_a_large_picture(pipeline):
    behind, _ = with_ball(cv2.resize(ground(), (1280, 960)), 900, y=600, radius=150, colour=BLUE)
    pipeline.choose(300 / 1280, 200 / 960)
    for step in range(12):
        picture, ball = with_ball(behind, 300 + 6 * step, y=200 + 2 * step, radius=14)
        assert iou(pipeline.process(picture).mask, ball) > 0.6


def test_an_object_that_leaves_is_lost_and_is_taken_up_when_it_returns(pipeline):
    pipeline.choose(80 / WIDTH, 80 / HEIGHT)
    path = [*range(80, -80, -8), *[-80] * 20, *range(440, 200, -10), *[200] * 20]
    seen = [(pipeline.process(picture), red) for picture, red, _ in map(two_balls, path)]
    away = [result for result, _ in seen[22:48]]
    assert {result.choice for result in away} == {"lost"}
    assert not any(result.mask.any() for result in away)
    (first, _), (last, red) = seen[0], seen[-1]
    assert (last.choice, iou(last.mask, red) > 0.85) == ("following", True)
    assert last.objects[0].id == first.objects[0].id


def test_nothing_is_lit_in_place_of_a_hidden_object(pipeline):
    picture, red, _ = two_balls()
    pipeline.choose(80 / WIDTH, 80 / HEIGHT)
    pipeline.process(picture)
    hidden = picture.copy()
    hidden[25:135, 25:135] = data.brick()[:110, :110, None]
    assert not [pipeline.process(hidden) for _ in range(15)][-1].mask.any()
    assert iou([pipeline.process(picture) for _ in range(15)][-1].mask, red) > 0.85


def test_a_choice_outlasts_a_cut(pipeline):
    pipeline.choose(80 / WIDTH, 80 / HEIGHT)
    pipeline.process(two_balls()[0])
    assert pipeline.process(cv2.resize(data.chelsea(), (WIDTH, HEIGHT))).choice == "lost"
    picture, red, _ = two_balls(230, 70)
    assert iou([pipeline.process(picture) for _ in range(20)][-1].mask, red) > 0.85


def test_live_a_late_answer_is_moved_on_to_where_the_object_is_now():
    with salcam.Pipeline(live=True) as pipeline:
        pipeline.choose(80 / WIDTH, 80 / HEIGHT)
        picture = two_balls()[0]
        pipeline.process(picture)
        moved, red, _ = two_balls(92)
        deadline = time.monotonic() + 60
        while (result := pipeline.process(moved)).choice == "none" and time.monotonic() < deadline:
            time.sleep(0.02)
    assert iou(result.mask, red) > 0.8


@pytest.mark.parametrize(
    "place", [(320, 240), (-0.1, 0.5), (float("nan"), 0.5), ("0.5", "0.5"), (None, 0)]
)
def test_a_place_off_the_picture_is_refused(pipeline, place):
    with pytest.raises(salcam.SalcamError, match="from 0 to 1"):
        pipeline.choose(*place)


@pytest.mark.parametrize("place", [(0, 0), (1, 1), (1, 0.5)])
@pytest.mark.parametrize("shape", [(1, 1), (3, 200), (240, 320)])
def test_any_place_in_any_picture_can_be_chosen(pipeline, place, shape):
    picture = cv2.resize(ground(), shape[::-1])
    pipeline.choose(*place)
    for _ in range(6):
        result = pipeline.process(picture)
        assert result.mask.shape == shape and result.choice != "none"


def test_choosing_without_a_network_names_the_cause():
    with pytest.raises(salcam.SalcamError, match="needs a network"):
        salcam.Pipeline(salcam.Config().updated({"refiner.model": "none"})).choose(0.5, 0.5)


def test_a_person_is_named_whether_or_not_they_are_the_subject(pipeline):
    pipeline.choose(0.8, 0.3)  # the model shuttle
    result = pipeline.process(data.astronaut())
    (person,) = [thing for thing in result.objects if thing.kind == "person"]
    assert not person.is_subject and person.mask[120, 225] and not result.mask[:, :300].any()
    pipeline.choose(*person.point)
    subject = pipeline.process(data.astronaut()).objects[0]
    assert (subject.kind, subject.is_subject) == ("person", True)


def test_the_highlight_leaves_all_four_people_in_the_classroom_bright(pipeline, shared):
    people = np.s_[150:215, 58:105], np.s_[127:167, 120:148], np.s_[127:167, 226:254]
    people += (np.s_[150:215, 298:336],)
    renderer = salcam.Renderer(salcam.Config().updated({"view.outline_width": 0}))
    for frame in salcam.open_source(shared / "clips" / "classroom.mp4"):
        result = pipeline.process(frame)
        drawn = renderer.draw(result, "highlight")
        assert all(drawn[box].mean() > 0.9 * frame.rgb[box].mean() for box in people)
        named = np.any([thing.mask for thing in result.objects if thing.kind == "person"], axis=0)
        assert all(named[box].mean() > 0.5 for box in people[1:])  # the first is found only in part


def test_the_mug_is_found_again_and_nothing_else_is_lit_meanwhile(pipeline, shared):
    pipeline.choose(0.595, 0.38)
    with salcam.open_source(shared / "clips" / "kitchen.mp4") as clip:
        results = [(r.choice, r.objects[:1]) for r in pipeline.process_all(islice(clip, 240))]
    assert {choice for choice, _ in results[:85]} == {"following"}
    assert {choice for choice, _ in results[100:178]} == {"lost"}
    choice, (mug,) = results[236]
    assert choice == "following" and mug.centre == pytest.approx((0.38, 0.7), abs=0.03)


def test_a_point_on_one_part_takes_all_that_moves_as_one():
    mine, other = with_ball(ground(), 125)[1], with_ball(ground(), 190)[1]
    part, standing_out = Patch(np.float32(mine)), shrink(np.float32(mine | other))
    together, alone = (shrink(np.float32(each), 64) > 0 for each in (mine | other, mine))
    np.testing.assert_allclose(
        whole_of(part, standing_out, together, 0.9).values, standing_out, atol=0.5
    )
    assert whole_of(part, standing_out, alone, 0.9) is None
    cup = Patch(np.float32(with_ball(ground(), 125, radius=12)[1]))
    assert whole_of(cup, standing_out, together, 0.9) is None
    assert whole_of(cup, standing_out, together, 0.5)
