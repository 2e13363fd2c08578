"""``--choose``."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from salcam.core.errors import SalcamError
from salcam.replay.choices import read_points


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
