"""``--choose``."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from salcam.core.errors import SalcamError
from salcam.replay.choices import read_points
from tests.replay.test_own_data import folder_of, frames
from tests.replay.test_replay import in_empty_folder, replay  # noqa: F401 (a fixture)
from tests.scenes import ground, iou, with_ball


def test_points_apply_in_order_of_time_and_a_second_plain_one_adds():
    typed = "0.9,0.1@2s", "-.2,.3", " 0.5, 0.4", "0.6,0.4@0", "+1,0@1.5", "0.8,0.1@2.0"
    assert read_points(typed) == (
        (0.5, 0.4, None, None),
        (0.6, 0.4, "add", None),
        (0.2, 0.3, "remove", None),
        (1, 0, "add", 1.5),
        (0.9, 0.1, None, 2),
        (0.8, 0.1, "add", 2),
    )


@given(st.lists(st.tuples(st.sampled_from(["", "+", "-"]), *[st.floats(0, 1)] * 3), max_size=5))
def test_points_are_read_back_from_their_text(typed):
    points = read_points(["0,0", *(f"{sign}{x},{y}@{at_s}" for sign, x, y, at_s in typed)])
    assert read_points(map(str, points)) == points


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("320,240", "not pixels"),
        ("-0.5,0.5", "nothing is chosen"),
        *[(text, "X,Y@SECONDS") for text in ("", "0.5", "0,5,0,5", "nan,0", "0,0@-1", "0,0@1e999")],
    ],
)
def test_a_wrong_point_is_explained(text, said):
    with pytest.raises(SalcamError, match=said):
        read_points([text])


def two_balls():
    picture, left = with_ball(ground(), 80)
    picture, right = with_ball(picture, 240, colour=(30, 60, 230))
    return picture, left, right


def test_the_points_apply_to_each_photo():
    picture, left, _ = two_balls()
    folder_of("in", [picture, picture[:, ::-1], picture])
    replay("in", "-o", "out", "--view", "mask", "--choose", "0.25,0.5")
    assert [iou(mask > 0, left) > 0.7 for mask in frames("out")] == [True] * 3


def test_a_later_choice_takes_over_its_loss_is_said_and_the_record_repeats_both():
    picture, left, right = two_balls()
    folder_of("in", [picture] * 4 + [np.zeros_like(picture)] * 2)
    points = "--choose", "0.75,0.5@0.5", "--choose", "0.25,0.5"
    said = replay("in", "--fps", 4, "-o", "out", "--view", "mask", *points)
    masks = frames("out") > 0
    assert min(iou(masks[1], left), iou(masks[2], right)) > 0.7
    assert re.search(r"lost from 1\.00 s to the end", said)
    (result,) = json.loads(Path("out.record.json").read_text())["results"]
    assert result["frames_with_no_object"] == [4, 5]
    replay("in", "-o", "again", "--config", "out.record.json")
    assert np.array_equal(frames("again"), frames("out"))
