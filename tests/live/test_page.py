"""The page's controls, in a real browser."""

import re

import cv2
import numpy as np
import pytest

from salcam.config import Config
from salcam.media.video_writer import VideoWriter
from salcam.prosthesis.implants import IMPLANTS
from salcam.views.settings import VIEWS

expect = pytest.importorskip("playwright.sync_api", reason="needs playwright").expect

LIVE = "#stage[data-state=live]"
DISC, WALL = (90 / 320, 0.5), (0.85, 0.5)


def show(page, server):
    page.goto(server.url)
    page.wait_for_selector(LIVE)
    return server


def near(found, wanted):
    return np.abs(found - wanted).max() < 16


def download(page, name):
    with page.expect_download() as saved:
        page.get_by_text(name, exact=True).click()
    return saved.value


def test_it_opens_on_four_panels_with_a_status_and_asks_no_other_host(page, start, colour, until):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    server = show(page, start())
    titles = [re.compile(f"^{each}") for each in ("Camera", "Highlight", "Argus II", "Argus II")]
    expect(page.locator("figcaption")).to_have_text(titles)
    assert near(colour(0, *DISC), (230, 0, 0))
    until(lambda: near(colour(1, *DISC), (230, 0, 0)) and colour(1, *WALL).max() < 60)
    expect(page.locator("#status")).to_contain_text(
        re.compile(r"Live\s+Rate\d+ fps\s+Delay[\d.]+ m?s\s+Keyframe age[\d.]+ m?s\s+Refinernone")
    )
    expect(page.locator("#source option:checked")).to_have_text("Desk <b>cam</b>")
    assert all(url.startswith(server.url) for url in asked)


def test_each_view_shows_alone_and_in_full_screen(page, start, colour, until):
    show(page, start())
    assert page.locator(".bar [type=radio]").count() == len(VIEWS)
    for name in "Highlight", "Heat map", "Saliency", "Mask":
        page.get_by_role("radio", name=name).check()
        expect(page.locator("figcaption")).to_have_text([re.compile(f"^{name}")])
    until(lambda: near(colour(0, *DISC), 255) and near(colour(0, *WALL), 0))
    page.get_by_role("button", name="Full screen").click()
    expect(page.locator("#viewer:fullscreen canvas")).to_be_visible()
    page.get_by_role("button", name="Leave full screen").click()
    expect(page.locator(":fullscreen")).to_have_count(0)


def test_controls_change_the_picture_and_are_saved_for_the_command_line(page, start, colour, until):
    show(page, start())
    page.get_by_label("Background colour").fill("#0000ff")
    page.get_by_label("Background dimming").fill("1")
    until(lambda: near(colour(1, *WALL), (0, 0, 255)))
    page.get_by_label("Outline colour").fill("#00ff00")
    page.get_by_label("Outline width").fill("2.5")
    page.get_by_label("Device").select_option(label="PRIMA")
    expect(page.get_by_label("Spread ρ in µm")).to_have_value(f"{IMPLANTS['prima'].rho:g}")
    expect(page.get_by_label("Streak length λ in µm")).to_be_disabled()
    page.get_by_label("What is sent").select_option(label="Edges")
    page.get_by_label("Follow object").check()
    page.get_by_label("Fading").check()
    page.get_by_label("Axon map").check()
    for name, value in ("Spread ρ in µm", "44"), ("Streak length λ in µm", "123"):
        page.get_by_label(name).fill(value)
        page.keyboard.press("Enter")
    page.get_by_label("Electrode dropout").fill("1")
    wanted = {
        "pipeline.stage": "initial",
        "view.background_colour": "#0000ff",
        "view.strength": 1,
        "view.outline_colour": "#00ff00",
        "view.outline_width": 2.5,
        "implant.name": "prima",
        "implant.model": "axon-map",
        "implant.rho": 44,
        "implant.lam": 123,
        "stimulation.send": "edges",
        "stimulation.framing": "zoom",
        "stimulation.fading": True,
        "stimulation.dropout": 1,
    }
    until(lambda: all(near(colour(2, x / 10, 0.5), 0) for x in range(10)))
    wanted = Config().updated(wanted).model_dump()
    until(lambda: Config.load(download(page, "Save settings").path()).model_dump() == wanted)
    page.reload()
    expect(page.get_by_label("Device")).to_have_value("prima")


def test_a_value_out_of_range_is_named_and_put_back(page, start):
    show(page, start())
    page.get_by_label("Streak length λ in µm").fill("999999")
    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_contain_text("implant.lam")
    expect(page.get_by_label("Streak length λ in µm")).to_have_value("500")


def test_a_change_made_elsewhere_shows_but_does_not_wipe_what_is_being_typed(page, start):
    server, other = show(page, start()), page.context.new_page()
    page.get_by_label("Spread ρ in µm").fill("77")
    show(other, server)
    other.get_by_label("Fading").check()
    expect(page.get_by_label("Fading")).to_be_checked()
    page.get_by_label("Spread ρ in µm").press("Enter")
    expect(other.get_by_label("Spread ρ in µm")).to_have_value("77")


def test_the_pointer_and_the_keyboard_steer_the_gaze(page, start, colour, until):
    implant = {"implant.name": "16x16", "implant.pitch_um": 100}
    show(page, start("desk", implant | {"stimulation.send": "object"}))
    page.get_by_role("radio", name="Gaze").check()
    expect(page.locator("#panels.steered")).to_be_visible()
    box = page.locator("canvas").first.bounding_box()
    width = min(box["width"], box["height"] * 4 / 3)
    page.mouse.move(
        box["x"] + box["width"] / 2 + (DISC[0] - 0.5) * width, box["y"] + box["height"] / 2
    )
    expect(page.get_by_label("Gaze, left to right")).to_have_value("28")
    until(lambda: colour(3, 0.5, 0.5).min() > 100)
    page.get_by_label("Gaze, left to right").press("End")
    until(lambda: colour(3, 0.5, 0.5).max() < 30)


def test_sources_switch_while_running(page, start, webcam, colour, until, tmp_path):
    for name, rgb in ("served.mp4", (0, 200, 0)), ("own.webm", (200, 200, 0)):
        with VideoWriter(tmp_path / name) as writer:
            for step in range(15):
                writer.write(np.full((120, 160, 3), rgb, np.uint8), step / 30)
    page.add_init_script("""
        const ask = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
        navigator.mediaDevices.getUserMedia = async (wish) => (window.stream = await ask(wish));
    """)
    show(page, start(str(tmp_path / "served.mp4")))
    source = page.get_by_label("Source", exact=True)
    until(lambda: near(colour(0, 0.5, 0.5), (0, 200, 0)))
    source.select_option(label="Desk <b>cam</b>")
    until(lambda: near(colour(0, *DISC), (230, 0, 0)))
    source.select_option(label="This browser's camera")
    until(lambda: near(colour(0, 0.5, 0.5), (0, 0, 230)) and not webcam.held)
    source.select_option(label="A video file of your own")
    until(lambda: not page.evaluate("stream.active"))
    page.get_by_label("Video file").set_input_files(tmp_path / "own.webm")
    until(lambda: near(colour(0, 0.5, 0.5), (200, 200, 0)))
    source.select_option(label="Demo scene")
    until(lambda: np.ptp([colour(0, x / 10, 0.5) for x in range(10)], axis=0).max() > 50)


def test_a_snapshot_is_the_view_without_loss(page, start):
    server = show(page, start("desk", {"view.name": "highlight", "view.strength": 0}))
    saved = download(page, "Snapshot")
    assert saved.suggested_filename.endswith(".png")
    picture = cv2.imread(str(saved.path()))
    assert picture.shape == (240, 320, 3)
    assert picture[120, 90].tolist() == [0, 0, 230]
    assert not list(server.folder.iterdir())
