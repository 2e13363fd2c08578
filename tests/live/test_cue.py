import itertools
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import salcam
from salcam.live.cue import NOTHING, PAUSE_S, Cue


def scene(*things):
    """Objects from (x, y, side) or (x, y, side, kind)."""
    return [
        SimpleNamespace(
            id=number,
            centre=(x, y),
            area=side**2,
            is_subject=number == 0,
            kind=kind[0] if kind else "object",
        )
        for number, (x, y, side, *kind) in enumerate(things)
    ]


def spoken(scenes):
    """The words at each frame, at 30 fps."""
    cue = Cue()
    return [cue.update(each, number / 30) or cue.words for number, each in enumerate(scenes)]


def said(scenes):
    return [words for words, _ in itertools.groupby(spoken(scenes)) if words]


LEFT, RIGHT = (0.2, 0.5, 0.2), (0.8, 0.5, 0.2)


@pytest.mark.parametrize(
    ("things", "words"),
    [
        ([], "nothing stands out"),
        ([(0.28, 0.5, 0.55)], "one object, left, large"),
        ([(0.5, 0.5, 0.35, "person")], "one person, centre, medium"),
        ([(0.85, 0.15, 0.01)], "one object, top right, small"),
        ([(*RIGHT, "person"), (*LEFT, "person")], "two people, left and right"),
        ([LEFT, LEFT], "two objects, both left"),
        ([LEFT, RIGHT, (0.5, 0.9, 0.1)], "three objects, left, bottom and right"),
        ([LEFT, RIGHT, LEFT], "three objects, two left and one right"),
        ([LEFT, (*RIGHT, "person")], "one person, right; one object, left"),
        ([RIGHT] * 12, "12 objects, all right"),
    ],
)
def test_words_say_how_many_where_and_which_are_people(things, words):
    assert said([scene(*things)] * 60) == [words]


def test_an_object_that_sways_on_a_border_is_announced_once():
    swaying = (scene((0.38 + 0.02 * np.sin(step / 30), 0.5, 0.35)) for step in range(900))
    assert len(said(swaying)) == 1


def test_a_flicker_is_not_spoken():
    assert said([scene(LEFT), scene(LEFT), scene(LEFT), []] * 60) == ["one object, left, small"]
    assert said(([[]] * 20 + [scene(LEFT)] * 3) * 10) == [NOTHING]


def test_a_scene_that_never_settles_is_not_called_empty():
    busy = [scene(*[LEFT] * (step % 30)) if step % 3 else [] for step in range(300)]
    assert said([[]] * 30 + busy).count(NOTHING) == 1


CLEAR_OF_BORDERS = st.tuples(
    *[st.sampled_from([0.1, 0.5, 0.9])] * 2, st.just(0.1), st.sampled_from(["person", "object"])
)


@given(
    st.lists(st.tuples(st.lists(CLEAR_OF_BORDERS, max_size=3), st.integers(1, 100)), max_size=20)
)
def test_words_were_true_within_three_seconds_and_never_come_in_quick_succession(shots):
    scenes = [scene(*things) for things, length in shots for _ in range(length)]
    true = [w for things, length in shots for w in said([scene(*things)] * 30) * length]
    words = spoken(scenes)
    for now, each in enumerate(words):
        assert each in true[max(now - 89, 0) : now + 1] or (not each and now < 30)
    changes = [now for now in range(1, len(words)) if words[now] != words[now - 1]]
    assert (np.diff(changes) >= 30 * PAUSE_S).all()


def test_the_words_follow_a_chosen_object_through_its_loss():
    cue, words = Cue(), []
    person = scene(LEFT, (*RIGHT, "person"))[1:]
    shots = ("following", scene(LEFT, RIGHT)), ("lost", person), ("following", scene(RIGHT))
    for number in range(450):
        choice, objects = shots[number // 150]
        cue.update(objects, number / 30, choice)
        words.append(cue.words)
    assert [each for each, _ in itertools.groupby(words) if each] == [
        "chosen object, left, small",
        "chosen object lost; one person, right",
        "found again: chosen object, right, small",
    ]


def said_of(pictures):
    with salcam.Pipeline() as pipeline:
        return said(pipeline.process(picture).objects for picture in pictures)


def test_two_balls_are_two_objects(shared):
    (frame,) = salcam.open_source(shared / "faults" / "two_balls.png")
    assert said_of([frame.rgb] * 30) == ["two objects, left and right"]


def test_a_swinging_ball_is_mentioned_from_when_it_appears(shared):
    with salcam.open_source(shared / "faults" / "swinging_ball.mp4") as frames:
        empty, *words = said_of(itertools.islice(frames, 60, 240))  # it appears at frame 90
    assert empty == NOTHING
    assert len(words) > 1
    assert all(each.startswith("one object") for each in words)


def test_a_small_outlined_ball_is_mentioned():
    picture = cv2.circle(np.full((480, 640, 3), 120, np.uint8), (150, 240), 16, (230, 0, 0), -1)
    assert said_of([picture] * 30) == ["one object, left, small"]
