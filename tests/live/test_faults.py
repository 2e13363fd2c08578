"""Faults, as the page and the terminal report them."""

import logging
import os
import signal
import socket
import subprocess
import sys
import threading
import wave
from types import SimpleNamespace

import psutil
import pytest

from salcam.pipeline import Pipeline
from salcam.pipeline.keyframes import KeyframeStages
from tests.live.client import get
from tests.live.pages import COUNT_DRAWN

expect = pytest.importorskip("playwright.sync_api", reason="needs playwright").expect

from benchmarks.browser import LIVE, ROOT, salcam_live  # noqa: E402


def shows_fault(page, words):
    expect(page.locator("#stage[data-state=fault] [role=alert]")).to_contain_text(words)
    expect(page.locator("#lamp")).to_have_text("Not live")


def test_the_page_is_served_while_the_kernels_compile(page, start, monkeypatch, caplog):
    caplog.set_level(logging.INFO)
    compiled = threading.Event()
    monkeypatch.setattr(Pipeline, "warm_up", lambda _: compiled.wait(90))
    page.goto(start().url)
    expect(page.locator("#veil")).to_contain_text("compiling")
    assert "compiling" in caplog.text
    compiled.set()
    page.wait_for_selector(LIVE)


def test_each_camera_fault_is_named_and_the_camera_picked_up_again(page, start, webcam, caplog):
    webcam.state = "unplugged"
    page.goto(start("desk").url)
    for state, words in ("unplugged", "missing"), ("busy", "busy"), ("frozen", "frozen"):
        webcam.state = state
        shows_fault(page, words)
        assert words in caplog.text
    webcam.state = "fine"
    page.wait_for_selector(LIVE)
    webcam.state, webcam.index = "unplugged", 2
    shows_fault(page, "missing")
    assert "(Desk <b>cam</b>) was unplugged" in caplog.text
    webcam.state = "fine"
    page.wait_for_selector(LIVE)


def test_each_fault_of_the_browsers_camera_is_named_and_mended(page, start, caplog):
    page.add_init_script("""
        window.refusal = "NotFoundError";
        const ask = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
        navigator.mediaDevices.getUserMedia = async (wish) => {
            if (refusal) throw new DOMException("", refusal);
            return (window.stream = await ask(wish));
        };
    """)
    page.goto(start("browser").url)
    shows_fault(page, "camera is missing")
    page.evaluate("refusal = ''")
    page.wait_for_selector(LIVE)
    page.evaluate("refusal = 'NotReadableError'")
    page.evaluate("stream.getTracks()[0].dispatchEvent(new Event('ended'))")
    shows_fault(page, "camera is busy")
    assert all(words in caplog.text for words in ("is missing", "is busy"))


def test_a_denied_browser_camera_starts_when_it_is_allowed(page, start, caplog):
    page.context.clear_permissions()
    page.context.grant_permissions(["geolocation"])  # which denies all others
    page.goto(start("browser").url)
    shows_fault(page, "camera is denied")
    assert "camera is denied" in caplog.text
    page.context.grant_permissions(["camera"])
    page.wait_for_selector(LIVE)


def test_a_file_that_the_browser_cannot_play_is_named(page, start, tmp_path):
    page.goto(start().url)
    page.get_by_label("Source", exact=True).select_option("browser-file")
    shows_fault(page, "No video file is chosen")
    file = {"name": "notes.mp4", "mimeType": "video/mp4", "buffer": b"not a video"}
    page.get_by_label("Video file").set_input_files(file)
    shows_fault(page, "cannot play this file")
    with wave.open(str(tmp_path / "sound.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(16000))
    page.get_by_label("Video file").set_input_files(tmp_path / "sound.wav")
    shows_fault(page, "only sound")


def test_a_stalled_or_stopped_server_is_not_shown_as_live(page, start, monkeypatch):
    running, process = threading.Event(), Pipeline.process
    running.set()
    monkeypatch.setattr(Pipeline, "process", lambda *both: running.wait(90) and process(*both))
    server = start()
    page.goto(server.url)
    page.wait_for_selector(LIVE)
    running.clear()
    shows_fault(page, "No new picture")
    running.set()
    page.wait_for_selector(LIVE)
    server.end()
    shows_fault(page, "salcam has stopped")
    start(port=server.port)
    page.wait_for_selector(LIVE)


def test_a_failing_refiner_is_reported_and_pictures_go_on(page, start, monkeypatch, caplog, until):
    def fail(*_):
        raise RuntimeError("the network ran out of memory")

    page.goto(start().url)
    page.wait_for_selector(LIVE)
    monkeypatch.setattr(KeyframeStages, "answer", fail)
    expect(page.locator("#refiner-fault")).to_contain_text("ran out of memory")
    page.evaluate(COUNT_DRAWN)
    until(lambda: page.evaluate("drawn") > 10)
    assert caplog.text.count("ran out of memory") == 1


def test_ctrl_c_ends_the_first_runs_compilation_quietly(tmp_path, until):
    with salcam_live("demo", NUMBA_CACHE_DIR=str(tmp_path)) as command:
        until(lambda: list(tmp_path.rglob("*.nbc")))
        command.process.send_signal(signal.SIGINT)
        compiled = len(list(tmp_path.rglob("*.nbc")))
        assert command.process.wait(90) == 0
        assert len(command.output.splitlines()) == 2, command.output  # the URL, and "Preparing"
    assert len(list(tmp_path.rglob("*.nbc"))) <= compiled + 1


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can signal another's thread")
def test_an_idle_server_stops_whichever_thread_receives_the_signal(until):
    with salcam_live("demo") as command:
        until(lambda: "Ready" in command.output)
        threads = {each.id for each in psutil.Process(command.process.pid).threads()}
        os.kill(min(threads - {command.process.pid}), signal.SIGTERM)
        assert command.process.wait(90) == 0


def test_a_browser_that_does_not_return_holds_up_neither_the_page_nor_the_exit(tmp_path, until):
    opened = tmp_path / "url"
    browser = {"BROWSER": f"sh -c 'echo %s > {opened}; read line'"}  # ends with its input
    line = [sys.executable, ROOT / "app.py", "live", "demo", "--port", "0"]
    with subprocess.Popen(line, env=os.environ | browser, stdin=subprocess.PIPE) as process:
        try:
            url = until(lambda: opened.exists() and opened.read_text().strip())
            assert get(SimpleNamespace(url=url), "/").status == 200
        finally:
            process.terminate()
        assert process.wait(90) == 0


def test_a_busy_port_gets_one_clear_line():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        line = [sys.executable, ROOT / "app.py", "live", "demo", "--port", port, "--no-browser"]
        done = subprocess.run(line, capture_output=True, text=True, timeout=90)
    assert done.returncode == 1
    (message,) = done.stderr.splitlines()
    assert f"Port {port} is busy" in message
