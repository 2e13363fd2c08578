"""When keyframes are taken, and of which kind, for motions that are made by hand."""

import numpy as np
import pytest

import salcam
from salcam.tracking.flow import COARSE, Motion, identity
from salcam.tracking.schedule import Schedule, is_cut
from salcam.tracking.settings import TrackingSettings
from tests.scenes import ground, with_ball

NOISE = np.random.default_rng(0).integers(0, 200, (COARSE, COARSE, 3), np.uint8)
DISC = np.float32(with_ball(ground(), 160)[1])


def motion(index=0, unexplained=0.0, speed=0.0):
    """A scene that never rests, of which the flow misses a share."""
    expected = np.roll(NOISE, index, axis=0)
    thumbnail = expected.copy()
    thumbnail[: round(unexplained * COARSE)] += 40
    return Motion(0 * identity(COARSE), identity(COARSE) + speed, thumbnail, expected)


def keyframes(salient=0.0, correction=30, **how):
    """The kind of each of the first 22 frames: full, the subject alone, a glance, or none."""
    schedule, kinds = Schedule(TrackingSettings()), ""
    for index in range(22):
        moved, time_s = motion(index, **how), index / 30
        if not schedule.is_due(time_s, moved, lambda: np.full((COARSE, COARSE), salient), 1):
            kinds += "."
            continue
        kinds += schedule.kind(time_s)[0]
        schedule.mark(time_s, moved)
        schedule.compare(DISC, np.roll(DISC, correction, axis=1))
    return kinds


@pytest.mark.parametrize(
    "how, kinds",
    [
        ({"unexplained": 0.1}, "f...s...s...f...s...s."),
        ({"unexplained": 0.1, "salient": 1}, "f.s.s.s.s.s.f.s.s.s.s."),
        ({}, "f......s......f......s"),
        ({"speed": 3}, "f...s...s...f...s...s."),
        ({"unexplained": 0.1, "correction": 1}, "f......g......f......g"),
        ({"speed": 3, "correction": 1}, "f...g...g...f...g...g."),
    ],
    ids=["busy", "a newcomer", "calm", "fast", "easy to follow", "easy but fast"],
)
def test_keyframes_are_spent_where_the_mask_needs_them(how, kinds):
    assert keyframes(**how) == kinds


def test_a_light_that_comes_on_is_a_cut_though_the_scene_is_the_same():
    assert is_cut(motion(unexplained=0.9))
    assert not is_cut(motion(unexplained=0.3))


def test_with_an_object_chosen_the_whole_scene_is_looked_at_half_as_often(monkeypatch):
    def scenes(chosen):
        pipeline, times = salcam.Pipeline(), []
        answer = pipeline._stages.answer
        monkeypatch.setattr(pipeline._stages, "answer", lambda *a: times.append(1) or answer(*a))
        if chosen:
            pipeline.choose(0.25, 0.5)
        for step in range(17):
            pipeline.process(with_ball(np.roll(ground(), 12 * step, axis=1), 80)[0])
        return len(times)

    assert (scenes(False), scenes(True)) == (5, 3)


def test_a_glance_finds_the_subject_and_keeps_the_people():
    from skimage import data

    with salcam.Pipeline() as pipeline:
        results = [pipeline.process(data.astronaut()) for _ in range(16)]
    *_, full, glance = (result for result in results if result.is_keyframe)
    assert not np.array_equal(glance.saliency, full.saliency)
    assert np.mean(glance.mask == full.mask) > 0.95
    assert [thing.kind for thing in glance.objects] == ["person"]
