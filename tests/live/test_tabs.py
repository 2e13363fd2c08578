"""Several tabs, hidden tabs, and a server that is started again."""

import numpy as np
import pytest

from salcam.media.video_writer import VideoWriter
from tests.live.pages import COUNT_DRAWN, LIVE, show

expect = pytest.importorskip("playwright.sync_api", reason="needs playwright").expect

KEEP_STREAM = """
    const ask = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
    navigator.mediaDevices.getUserMedia = async (wish) => (window.stream = await ask(wish));
"""


def hide(page, hidden=True):
    """Playwright keeps every page visible, so the page is only told that it is hidden."""
    script = """hidden => {
        Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
        document.dispatchEvent(new Event("visibilitychange"));
    }"""
    page.evaluate(script, hidden)


def play_own_file(page, path, times):
    with VideoWriter(path) as writer:
        for time_s in times:
            writer.write(np.full((120, 160, 3), 200, np.uint8), time_s)
    page.get_by_label("Source", exact=True).select_option("browser-file")
    expect(page.locator("#veil")).to_contain_text("No video file")
    page.get_by_label("Video file").set_input_files(path)
    page.wait_for_selector(LIVE)


def test_a_hidden_tab_takes_no_pictures(page, start):
    hide(show(page, start()))
    expect(page.locator("#veil")).to_contain_text("No new picture")
    page.evaluate(COUNT_DRAWN)
    page.wait_for_timeout(600)
    assert page.evaluate("drawn") == 0
    hide(page, False)
    page.wait_for_selector(LIVE)


def test_a_file_stays_with_its_hidden_page_and_plays_on_when_that_returns(
    page, start, tmp_path, monkeypatch
):
    monkeypatch.setattr("salcam.live.clients.HANDOVER_S", 0.1)
    server = start()
    play_own_file(show(page, server), tmp_path / "own.webm", np.arange(15) / 30)
    projector = show(page.context.new_page(), server)
    hide(page)
    expect(projector.locator("#veil")).to_contain_text("is hidden")
    projector.wait_for_timeout(1000)
    expect(projector.locator("#veil")).to_contain_text("is hidden")
    hide(page, False)
    projector.wait_for_selector(LIVE)


def test_a_slide_is_sent_again_while_it_stays(page, start, tmp_path, until):
    play_own_file(show(page, start()), tmp_path / "slides.webm", [0, 600])
    page.evaluate(COUNT_DRAWN)
    until(lambda: page.evaluate("drawn") >= 5)


def test_a_hidden_tab_pauses_its_recording_and_frees_its_camera_when_told(page, start, until):
    page.add_init_script(KEEP_STREAM)
    server = start("browser")
    show(page, server).get_by_role("button", name="Record").click()
    hide(page)
    expect(page.locator("#recording")).to_contain_text("paused")
    assert page.evaluate("stream.active")
    other = page.context.new_page()
    other.goto(server.url)
    other.get_by_label("Source", exact=True).select_option("demo")
    until(lambda: not page.evaluate("stream.active"))


def test_after_a_restart_the_page_carries_on_unless_the_command_differs(page, start):
    server = start()
    show(page, server).get_by_label("Source", exact=True).select_option("demo")
    page.get_by_label("Device").select_option("prima")
    expect(page.locator("figcaption").last).to_contain_text("PRIMA")
    server.end()
    expect(page.locator("#veil")).to_contain_text("salcam has stopped")
    page.get_by_role("radio", name="Implant").check()
    server = start(port=server.port)
    page.wait_for_selector(LIVE)
    expect(page.locator("figcaption")).to_contain_text(["PRIMA with salcam"])
    expect(page.locator("canvas")).to_have_count(1)
    expect(page.get_by_label("Source", exact=True)).to_have_value("demo")
    server.end()
    start(settings={"implant.name": "16x16"}, port=server.port)
    expect(page.get_by_label("Device")).to_have_value("16x16")
    expect(page.locator("canvas")).to_have_count(4)


def test_a_page_whose_token_has_expired_says_so(page, start, monkeypatch):
    monkeypatch.setattr("salcam.live.server.is_loopback", lambda _: False)  # asks for a token
    server = start()
    show(page, server)
    server.end()
    start(port=server.port)
    expect(page.locator("#veil")).to_contain_text("new token")
