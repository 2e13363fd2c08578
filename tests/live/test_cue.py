import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from salcam.live.cue import NOTHING, PAUSE_S, Cue


def square(x, y, side):
    rows, columns = (np.indices((128, 128)) + 0.5) / 128
    return np.float32((abs(columns - x) < side / 2) & (abs(rows - y) < side / 2))


def said(maps):
    """Each change of words, with its time, over maps at 30 fps."""
    cue, changes = Cue(), [(None, "")]
    for number, saliency in enumerate(maps):
        cue.update(saliency, number / 30)
        if cue.words != changes[-1][1]:
            changes.append((number / 30, cue.words))
    return changes[1:]


@pytest.mark.parametrize(
    ("place", "words"),
    [
        ((0.28, 0.5, 0.55), "left, large"),
        ((0.5, 0.5, 0.35), "centre, medium"),
        ((0.85, 0.15, 0.15), "top right, small"),
        ((0.5, 0.85, 0.15), "bottom, small"),
        ((0.5, 0.5, 0.02), NOTHING),
        ((0.5, 0.5, 0), NOTHING),
    ],
)
def test_words_say_where_and_how_large(place, words):
    assert [each for _, each in said([square(*place)] * 60)] == [words]


def test_an_object_that_sways_on_a_border_is_announced_once():
    swaying = (square(0.38 + 0.012 * np.sin(step / 30), 0.5, 0.35) for step in range(900))
    assert len(said(swaying)) == 1


@given(st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1), st.floats(0, 1), st.integers(1, 60))))
def test_cues_never_come_in_quick_succession(moves):
    times = [time for time, _ in said(m for *at, n in moves for m in [square(*at)] * n)]
    assert (np.diff(times) >= PAUSE_S).all()
