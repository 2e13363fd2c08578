import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from salcam.views.settings import VIEWS
from tests.views.scenes import NOTHING, disc, renderer, result_of

SHARES = st.floats(0, 1)


def ramps(width, height):
    """A frame whose red is each pixel's x, and whose green is its y."""
    y, x = (np.mgrid[:height, :width] + 0.5) / [[[height]], [[width]]]
    return result_of(np.dstack([x * 255, y * 255, 0 * x]).round().astype(np.uint8), NOTHING)


@given(st.sampled_from([(320, 240), (200, 360)]), st.floats(1, 8), SHARES, SHARES)
def test_a_place_on_the_drawing_maps_to_the_place_of_the_frame_shown_there(size, times, x, y):
    own = renderer(magnification=times, centre_x=x, centre_y=y)
    for view in "highlight", "compare":
        drawn = own.draw(ramps(*size), view)
        for panel in own.layout.panels[:2]:
            left, top, width, height = panel.box
            for column, row in (
                (left + width // 5, top + height // 3),
                (left + width - 20, top + 20),
            ):
                shares = (column + 0.5) / drawn.shape[1], (row + 0.5) / drawn.shape[0]
                shown = drawn[row, column, :2] / 255
                assert own.layout.to_frame(*shares) == pytest.approx(shown, abs=0.006)


def test_labels_margins_and_percepts_show_no_frame():
    own = renderer()
    assert own.layout.to_frame(0.5, 0.5) is None
    own.draw(disc(200, 360)[0], "compare")
    assert [each.name for each in own.layout.panels] == [
        "camera",
        "highlight",
        "alone",
        "phosphene",
    ]
    for place in (0.25, 0.01), (0.01, 0.3), (0.25, 0.8), (0.75, 0.8), (-1, 0.3), (np.nan, 0.3):
        assert own.layout.to_frame(*place) is None


@pytest.mark.parametrize("view", [view for view in VIEWS if view != "compare"])
def test_a_view_of_one_picture_is_one_panel(view):
    own = renderer()
    drawn = own.draw(disc(64, 48)[0], view)
    assert [each[:2] for each in own.layout.panels] == [(view, (0, 0, *drawn.shape[1::-1]))]
    assert own.layout.to_frame(0.25, 1) == (None if view == "phosphene" else (0.25, 1))
