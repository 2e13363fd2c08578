"""``result.objects``: the separate things in view, and the ids that they keep."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage import measure

import salcam
from salcam.core.frame import Frame
from salcam.core.result import Result
from tests.scenes import HEIGHT, WIDTH, ground, iou, with_ball

BLUE = 30, 70, 230


def ids_by_place(result):
    return [thing.id for thing in sorted(result.objects, key=lambda thing: thing.centre[0])]


@given(st.integers(0, 2**32 - 1))
def test_objects_are_the_regions_that_scikit_image_finds(seed):
    saliency = np.kron(np.random.default_rng(seed).random((6, 8)) < 0.25, np.ones((8, 8), "f4"))
    rgb = np.zeros((48, 64, 3), np.uint8)
    result = Result(Frame(rgb), rgb, saliency, True, 0)
    regions = measure.regionprops(measure.label(result.mask))
    assert len({thing.id for thing in result.objects}) == len(regions)
    for region in regions:
        (thing,) = [thing for thing in result.objects if thing.mask[tuple(region.coords[0])]]
        top, left, bottom, right = region.bbox
        assert thing.box == pytest.approx((left / 64, top / 48, right / 64, bottom / 48))
        assert thing.centre == pytest.approx(np.add(region.centroid[::-1], 0.5) / (64, 48))
        assert thing.area * 48 * 64 == pytest.approx(region.area) == thing.mask.sum()


def test_two_objects_that_pass_each_other_keep_their_ids():
    ids = set()
    with salcam.Pipeline() as pipeline:
        for step in range(40):
            picture, upper = with_ball(ground(), 60 + 5 * step, y=60)
            picture, lower = with_ball(picture, 260 - 5 * step, y=175, colour=BLUE)
            one, other = sorted(pipeline.process(picture).objects, key=lambda o: o.centre[1])
            assert min(iou(one.mask, upper), iou(other.mask, lower)) > 0.7
            assert one.centre == pytest.approx(((60 + 5 * step) / WIDTH, 60 / HEIGHT), abs=0.02)
            ids.add((one.id, other.id))
    assert len(ids) == 1


@pytest.mark.parametrize(("colour", "same"), [((225, 40, 30), True), (BLUE, False)])
def test_an_id_waits_for_its_own_object_and_passes_to_no_other(colour, same):
    other, _ = with_ball(ground(), 240, colour=(240, 220, 40))
    clip = (
        [with_ball(other, 80)[0]] * 5 + [other] * 45 + [with_ball(other, 80, colour=colour)[0]] * 9
    )
    with salcam.Pipeline() as pipeline:
        first, *_, last = (ids_by_place(pipeline.process(picture)) for picture in clip)
    assert (first[0] == last[0]) is same
    assert first[1] == last[1] != last[0]


def test_a_bottle_keeps_its_id_while_it_stands_in_view(shared):
    """The frames over which a bottle stands at each of three places, with a hand on it or not."""
    stays = {0.15: [(0, 195), (375, 505), (860, 1188)], 0.5: [(0, 505), (700, 1188)]}
    stays[0.84] = [(0, 935), (1080, 1188)]
    seen = {(x, stay): set() for x in stays for stay in stays[x]}
    with salcam.Pipeline() as pipeline, salcam.open_source(shared / "clips/bottles.mp4") as clip:
        for index, result in enumerate(pipeline.process_all(clip)):
            for (x, (start, end)), thing in itertools.product(seen, result.objects):
                left, _, right, bottom = thing.box
                if thing.is_subject and start <= index <= end and left < x < right and bottom > 0.7:
                    seen[x, (start, end)].add(thing.id)
    assert [len(ids) for ids in seen.values()] == [1] * 7


def test_someone_who_touches_the_subject_is_still_named():
    subject, people = np.zeros((2, 256, 256), np.float32)
    subject[40:, 60:160] = people[38:, 58:162] = 1
    rgb = np.zeros((256, 256, 3), np.uint8)
    assert len(Result(Frame(rgb), rgb, subject, True, 0, people).objects) == 1
    people[120:, 160:200] = 1
    first, second = Result(Frame(rgb), rgb, subject, True, 0, people).objects
    assert [(o.kind, o.is_subject) for o in (first, second)] == [
        ("person", True),
        ("person", False),
    ]
    assert second.box == pytest.approx((160 / 256, 120 / 256, 200 / 256, 1), abs=0.01)
