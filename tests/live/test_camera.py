import os
import sys
import threading
from types import SimpleNamespace

import pytest

from salcam.config import Config
from salcam.core.errors import SalcamError
from salcam.live.session import Session
from salcam.live.sources import DEMO, first_sources
from salcam.media import camera
from salcam.media.camera import Camera, list_cameras
from salcam.media.source import open_source


def number(frame):
    return int.from_bytes(frame.rgb[0, 0, ::-1].tobytes())


def test_cameras_are_listed_without_being_opened(webcam):
    assert [(each.index, each.name) for each in list_cameras()] == [(0, "Desk <b>cam</b>")]
    assert webcam.held == webcam.reads == 0


@pytest.mark.parametrize("which", [3, "3", "desk", "Desk <b>cam</b>", "/dev/video3"])
def test_a_camera_opens_by_number_name_or_device_and_gives_rgb(webcam, which):
    webcam.index, webcam.path = 3, "/dev/video3"
    with Camera(which) as frames:
        assert next(iter(frames)).rgb[120, 90].tolist() == [230, 0, 0]


def test_a_slow_reader_gets_the_newest_frame(webcam, until):
    with Camera(0) as frames:
        loop = iter(frames)
        first = next(loop)
        until(lambda: webcam.reads > number(first) + 10)
        later = next(loop)
    assert number(later) >= number(first) + 10
    assert later.time_s - first.time_s >= 10 / 30


def test_leaving_a_bare_loop_frees_the_camera(webcam, until):
    for _ in open_source(0):
        assert webcam.held
        break
    until(lambda: not webcam.held)


@pytest.mark.parametrize(
    ("state", "words"), [("unplugged", "is missing"), ("busy", "is busy"), ("silent", "is busy")]
)
def test_a_camera_that_will_not_start_is_named(webcam, state, words):
    webcam.state = state
    with pytest.raises(SalcamError, match=f"Camera 0.* {words}"):
        next(iter(Camera(0)))
    assert not webcam.held


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux's cameras are files")
def test_a_denied_camera_names_its_device(webcam, monkeypatch):
    webcam.state, webcam.path = "busy", "/dev/video0"
    monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(SalcamError, match=r"denied.*/dev/video0"):
        Camera(0)


@pytest.mark.parametrize("state", ["unplugged", "frozen"])
def test_a_camera_that_stops_is_named_and_no_frame_comes_twice(webcam, monkeypatch, state):
    seen = []
    with pytest.raises(SalcamError, match=f"Desk.* {state}"):
        for frame in Camera(0):
            seen.append(number(frame))
            webcam.state = state
            if state == "frozen":
                monkeypatch.setattr(camera, "SILENCE_S", 0.3)
    assert len(seen) == len(set(seen)) > 0


def test_the_default_sources_are_the_cameras_and_then_the_demo(webcam):
    assert [each.label for each in first_sources(None)] == ["Desk <b>cam</b>", DEMO.label]
    webcam.state = "unplugged"
    assert first_sources(None) == [DEMO]
    assert first_sources("Desk")[0].kind == first_sources("/dev/video0")[0].kind == "camera"
    with pytest.raises(SalcamError, match=r"walk\.mp4"):
        first_sources("walk.mp4")


def test_a_camera_whose_driver_hangs_is_not_opened_again_until_it_is_released(webcam, until):
    entered, returns = threading.Event(), threading.Event()
    read, webcam.read = webcam.read, lambda: entered.set() or (returns.wait(90) and read())
    with Camera(0):
        entered.wait(90)
    with pytest.raises(SalcamError, match="does not answer"):
        Camera(0)
    returns.set()
    until(lambda: not webcam.held)
    with Camera(0) as frames:
        next(iter(frames))
    assert not webcam.clashes


def test_on_macos_a_camera_is_first_opened_on_the_main_thread(webcam, monkeypatch, tmp_path, until):
    monkeypatch.setattr(camera, "sys", SimpleNamespace(platform="darwin"))
    camera.prompt_for_access.cache_clear()
    config = Config().updated({"pipeline.stage": "histogram"})
    with Session(config, [DEMO], (), tmp_path, lambda: None, print) as session:
        assert not webcam.opened_on  # the demo asks for no camera
        session.switch(*first_sources("desk"))
        until(lambda: webcam.reads)
    assert webcam.opened_on[0] is threading.main_thread()
