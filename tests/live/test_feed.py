import itertools
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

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
from salcam.live.newest import Newest
from salcam.live.picture import make_picture
from salcam.live.sources import DEMO, first_sources
from salcam.media import camera
from salcam.media.video_writer import VideoWriter
from salcam.views.renderer import Renderer


@pytest.fixture
def play():
    feeds, runs = [], []

    def play(name):
        feeds.append(Feed(first_sources(name and str(name))))
        runs.append(threads.submit(feeds[-1].run))
        return feeds[-1]

    with ThreadPoolExecutor() as threads:
        yield play
        for feed in feeds:
            feed.stop()
    for run in runs:
        run.result()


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


@pytest.mark.parametrize("broken", [0, 1, 2])
def test_a_broken_picture_is_named_and_hides_no_other(play, tmp_path, monkeypatch, until, broken):
    monkeypatch.setattr("salcam.live.feed.PHOTO_S", 0.3)
    for number in range(3):
        cv2.imwrite(str(tmp_path / f"{number}.png"), np.full((48, 64), number, np.uint8))
    (tmp_path / f"{broken}.png").write_bytes(b"not a picture")
    offered, put = [], Newest.put
    monkeypatch.setattr(Newest, "put", lambda *both: offered.append(both[1]) or put(*both))
    feed = play(tmp_path)

    def turns():
        runs = itertools.groupby(list(offered), lambda capture: capture.rgb[0, 0, 0])
        return [(number, next(run).taken_at) for number, run in runs]

    until(lambda: len(turns()) > 4)
    numbers, times = zip(*turns()[:5], strict=True)
    assert list(numbers[:4]) == 2 * sorted({0, 1, 2} - {broken})
    assert times[4] - times[0] > 1
    assert f"{broken}.png" in feed.warning
    assert feed.fault is None


@pytest.mark.parametrize("works", [True, False])
def test_with_no_source_named_cameras_that_give_no_frame_are_passed_over(
    webcam, play, monkeypatch, works
):
    nodes = [SimpleNamespace(index=index, name="bcm2835-isp", path=None) for index in (14, 15)]
    dead = SimpleNamespace(isOpened=lambda: True, grab=lambda: False, release=lambda: None)
    webcam.index, webcam.state = 20, "fine" if works else "silent"
    monkeypatch.setattr(camera, "enumerate_cameras", lambda api: nodes + webcam.listed(api))
    monkeypatch.setattr(
        cv2, "VideoCapture", lambda n, api: webcam.open(n, api) if n == 20 else dead
    )
    feed = play(None)
    assert feed.captures.take(60)
    assert feed.source.label == ("Desk <b>cam</b>" if works else DEMO.label)
    assert "Camera 14" in feed.warning
    assert feed.fault is None


def test_a_default_camera_that_has_worked_is_waited_for(webcam, play, until):
    feed = play(None)
    assert feed.captures.take(60)
    webcam.state = "unplugged"
    until(lambda: "missing" in (feed.fault or ""))
    assert feed.source.kind == "camera"


@given(st.integers(16, 900), st.integers(16, 900))
def test_the_pages_panels_are_the_pictures_on_the_compare_sheet(width, height):
    rgb = np.full((height, width, 3), (200, 100, 50), np.uint8)
    result = Result(Frame(rgb), shrink(rgb), np.zeros((64, 64), np.float32), False, None)
    renderer = Renderer(Config().updated({"implant.model": "scoreboard", "view.strength": 0}))
    sheet = renderer.render(result, "compare")
    picture = make_picture(sheet, renderer.config, renderer.layout, result, 0)
    boxes = [panel.box for panel in picture.panels]
    camera, highlight, plain, ours = (sheet[y : y + h, x : x + w] for x, y, w, h in boxes)
    assert (camera == rgb[0, 0]).all()
    assert (highlight == rgb[0, 0]).all()
    assert (sheet == rgb[0, 0]).all(axis=2).sum() == 2 * camera[..., 0].size
    percept = cv2.resize(renderer.render(result, "phosphene"), ours.shape[1::-1])
    assert np.abs(ours.astype(int) - percept).max() <= 8
    assert (plain == plain[..., :1]).all()  # grey: none of the sheet's paper
