import itertools
import shutil
import threading
import time
from contextlib import ExitStack
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from salcam.config import Config
from salcam.live.server import LiveServer
from salcam.live.sources import PHONE, first_sources
from salcam.media import camera

PATIENCE_S = 90  # a busy machine may still be compiling the kernels


class Webcam:
    """Stands in for a camera's driver. It shows a red disc, left of centre, on grey."""

    def __init__(self):
        self.state, self.index, self.path = "fine", 0, None
        self.discs = {(90, 120): (0, 0, 230)}  # by place, blue, green and red
        self.held, self.reads = 0, 0
        self.opened_on = []  # the thread of each attempt
        self.clashes = 0  # attempts made while it was held

    def listed(self, _backend):
        found = SimpleNamespace(index=self.index, name="Desk <b>cam</b>", path=self.path)
        return [] if self.state == "unplugged" else [found]

    def open(self, index, _backend):
        self.opened_on.append(threading.current_thread())
        self.clashes += self.held
        opened = index == self.index and self.state not in ("unplugged", "busy") and not self.held
        self.held += opened

        def release():
            self.held -= opened

        return SimpleNamespace(
            isOpened=lambda: opened,
            grab=lambda: self.state != "unplugged",
            retrieve=lambda: self.read(),
            release=release,
        )

    def read(self):
        time.sleep(1 / 30)
        if self.state in ("unplugged", "silent"):  # as DirectShow does, with an unfilled frame
            return False, np.zeros((240, 320, 3), np.uint8)
        self.reads += self.state != "frozen"
        bgr = np.full((240, 320, 3), 120, np.uint8)
        for place, colour in self.discs.items():
            cv2.circle(bgr, place, 50, colour, -1)
        bgr[0, 0] = list(self.reads.to_bytes(3))
        return True, bgr


@pytest.fixture
def webcam(monkeypatch):
    webcam = Webcam()
    monkeypatch.setattr(cv2, "VideoCapture", webcam.open)
    monkeypatch.setattr(camera, "enumerate_cameras", webcam.listed)
    return webcam


@pytest.fixture
def until():
    def wait(condition):
        deadline = time.monotonic() + PATIENCE_S
        while not (value := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.05)
        return value

    return wait


@pytest.fixture
def start(webcam, tmp_path):
    """Starts a server on a thread, fed by default from the stand-in camera."""
    running, numbers = [], itertools.count()

    def start(source="desk", settings=None, host="127.0.0.1", port=0, **options):
        config = Config().updated({"pipeline.stage": "initial"} | (settings or {}))
        folder = tmp_path / f"recordings{next(numbers)}"
        folder.mkdir()
        sources = [PHONE] if source == PHONE.id else first_sources(source)
        server = LiveServer(config, sources, host=host, port=port, recordings=folder, **options)
        thread = threading.Thread(target=server.run)
        thread.start()

        def end():
            server.stop()
            thread.join()

        running.append(end)
        urls = {"url": server.url, "phone_urls": server.phone_urls}
        return SimpleNamespace(port=server.port, folder=folder, end=end, **urls)

    yield start
    for end in running:
        end()


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """Chromium, whose own camera shows a blue disc that moves over grey."""
    api = pytest.importorskip("playwright.sync_api", reason="needs playwright")
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on the PATH")
    from benchmarks.browser import launch

    clip = tmp_path_factory.mktemp("camera") / "disc.y4m"
    with clip.open("wb") as file:
        file.write(b"YUV4MPEG2 W320 H240 F30:1 Ip A1:1 C420jpeg\n")
        for x in range(150, 170):
            bgr = cv2.circle(np.full((240, 320, 3), 120, np.uint8), (x, 120), 50, (230, 0, 0), -1)
            file.write(b"FRAME\n" + cv2.cvtColor(bgr, cv2.COLOR_BGR2YUV_I420).tobytes())
    api.expect.set_options(timeout=1000 * PATIENCE_S)
    with api.sync_playwright() as playwright:
        yield launch(playwright, clip)


@pytest.fixture
def new_page(browser):
    """Opens a tab on a device of its own. Any script error fails the test."""
    errors = []

    def new_page(**device):
        context = contexts.enter_context(browser.new_context(permissions=["camera"], **device))
        context.set_default_timeout(1000 * PATIENCE_S)
        context.on("weberror", lambda error: errors.append(error.error))
        return context.new_page()

    with ExitStack() as contexts:
        yield new_page
    assert not errors


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def chosen(monkeypatch):
    """The place and part of each call of ``Pipeline.choose``, which must be the frame loop's."""
    from salcam.pipeline import Pipeline

    def noted(pipeline, x, y, *, part=None, at_s=None):
        assert threading.current_thread().name == "frames_0"
        choose(pipeline, x, y, part=part, at_s=at_s)
        calls.append((pytest.approx(x, abs=0.02), pytest.approx(y, abs=0.02), part))

    calls, choose = [], Pipeline.choose
    monkeypatch.setattr(Pipeline, "choose", noted)
    return calls


@pytest.fixture
def colour(page):
    """Reads the red, green and blue of a point on the page, given in shares of a panel."""
    script = """([panel, x, y]) => {
        const canvas = document.querySelectorAll("canvas")[panel];
        const pen = canvas.getContext("2d");
        return [...pen.getImageData(x * canvas.width, y * canvas.height, 1, 1).data].slice(0, 3);
    }"""
    return lambda panel, x, y: np.array(page.evaluate(script, [panel, x, y]))
