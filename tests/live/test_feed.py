import time

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from salcam.config import Config
from salcam.core.frame import Frame
from salcam.core.resize import shrink
from salcam.core.result import Result
from salcam.live.feed import MAX_SIDE, Feed
from salcam.live.picture import make_picture
from salcam.live.sources import first_source
from salcam.media.video_writer import VideoWriter
from salcam.views.renderer import Renderer


@pytest.fixture
def play():
    feeds = []

    def play(path):
        feeds.append(Feed(first_source(str(path)), pytest.fail))
        return feeds[-1]

    yield play
    for feed in feeds:
        feed.stopped.set()
        feed.thread.join()


def test_a_video_is_never_played_faster_than_its_own_times_and_loops(play, tmp_path):
    times = [0, 0.1, 0.2, 0.8, 0.9]
    with VideoWriter(tmp_path / "steps.mp4") as writer:
        for step, time_s in enumerate(times):
            writer.write(np.full((48, 64, 3), 50 * step, np.uint8), time_s)
    began, feed, steps = time.monotonic(), play(tmp_path / "steps.mp4"), [0]
    while len(steps) < 2 or steps[-1] >= steps[-2]:
        capture = feed.captures.take(60)
        steps.append(round(capture.rgb.mean() / 50))
        assert capture.taken_at - began >= times[steps[-1]] - 0.01
    assert time.monotonic() - began >= 0.99


def test_a_large_photo_is_shrunk_and_held_in_view(play, tmp_path):
    stripes = np.zeros((1500, 4000), np.uint8)
    stripes[:, ::2] = 200
    cv2.imwrite(str(tmp_path / "wide.png"), stripes)
    feed = play(tmp_path / "wide.png")
    first, second = feed.captures.take(60), feed.captures.take(60)
    assert first.rgb.shape == (480, MAX_SIDE, 3)
    assert np.unique(first.rgb).tolist() == [100]
    assert second.taken_at > first.taken_at


@given(st.integers(16, 900), st.integers(16, 900))
def test_the_pages_panels_are_the_pictures_on_the_compare_sheet(width, height):
    rgb = np.full((height, width, 3), (200, 100, 50), np.uint8)
    result = Result(Frame(rgb), shrink(rgb), np.zeros((64, 64), np.float32), False, None)
    renderer = Renderer(Config().updated({"implant.model": "scoreboard", "view.strength": 0}))
    sheet = renderer.render(result, "compare")
    picture = make_picture(sheet, "compare", result, 0)
    camera, highlight, plain, ours = (sheet[y : y + h, x : x + w] for x, y, w, h in picture.panels)
    assert (camera == rgb[0, 0]).all()
    assert (highlight == rgb[0, 0]).all()
    assert (sheet == rgb[0, 0]).all(axis=2).sum() == 2 * camera[..., 0].size
    percept = cv2.resize(renderer.render(result, "phosphene"), ours.shape[1::-1])
    assert np.abs(ours.astype(int) - percept).max() <= 8
    assert (plain == plain[..., :1]).all()  # grey: none of the sheet's paper
