"""The page's controls, in a real browser."""

import re

import cv2
import numpy as np
import pytest

from salcam.config import Config
from salcam.live.settings import SessionSettings
from salcam.media.video_writer import VideoWriter
from salcam.prosthesis.implants import IMPLANTS
from salcam.views.settings import VIEWS
from tests.live.pages import COUNT_DRAWN, DISC, WALL, near, point_at, show, unfold

expect = pytest.importorskip("playwright.sync_api", reason="needs playwright").expect


def download(page, name):
    with page.expect_download() as saved:
        page.get_by_text(name, exact=True).click()
    return saved.value


def test_it_opens_on_four_panels_with_a_status_and_asks_no_other_host(page, start, colour, until):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    show(page, server := start())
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
    expect(page.locator(":fullscreen canvas")).to_be_visible()
    page.get_by_role("button", name="Leave full screen").click()
    expect(page.locator(":fullscreen")).to_have_count(0)


def test_controls_change_the_picture_and_are_saved_for_the_command_line(page, start, colour, until):
    unfold(show(page, start()))
    page.get_by_label("Background colour").fill("#0000ff")
    page.get_by_label("Background dimming").fill("1")
    until(lambda: near(colour(1, *WALL), (0, 0, 255)))
    page.get_by_label("Outline colour").fill("#00ff00")
    page.get_by_label("Outline width").fill("2.5")
    page.get_by_label("Device").select_option(label="PRIMA")
    expect(page.get_by_label("Spread ρ in µm")).to_have_value(f"{IMPLANTS['prima'].rho:g}")
    expect(page.get_by_label("Streak length λ in µm")).to_be_hidden()
    page.get_by_label("What is sent").select_option(label="Edges")
    page.get_by_label("Follow object").check()
    page.get_by_label("Fading under").check()
    page.get_by_label("Model", exact=True).select_option(label="Axon map")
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


def test_a_refused_value_is_put_back_with_the_reason_in_view_and_in_the_pages_words(page, start):
    page.set_viewport_size({"width": 360, "height": 640})
    box = unfold(show(page, start())).get_by_label("Streak length λ in µm")
    box.fill("999999")
    box.press("Enter")
    reason = page.locator("#refusal")
    expect(reason).to_contain_text("Streak length λ cannot be 999999.")
    expect(reason).to_be_in_viewport(ratio=0.9)
    expect(box).to_have_value("500")
    box.fill("400")
    box.press("Enter")
    expect(reason).to_be_hidden()


def test_each_device_keeps_its_own_tuning(page, start):
    rho = unfold(show(page, start())).get_by_label("Spread ρ in µm")
    rho.fill("77")
    rho.press("Enter")
    page.get_by_label("Device", exact=True).press("ArrowDown")
    expect(rho).to_have_value(f"{list(IMPLANTS.values())[1].rho:g}")
    page.keyboard.press("ArrowUp")
    expect(rho).to_have_value("77")


def test_every_setting_has_a_control_and_a_new_one_needs_no_change(page, start, monkeypatch):
    schema = SessionSettings(Config(), print).schema()
    new = {"type": "number", "minimum": 1, "maximum": 9, "default": 2, "description": "<b>How</b>"}
    monkeypatch.setattr(SessionSettings, "schema", lambda _: schema | {"implant.gap_ms": new})
    show(page, start())
    lacking = [
        key for key in schema if not page.locator(f'[aria-describedby="{key}-hint"]').count()
    ]
    assert lacking == ["implant.electrodes"]
    expect(page.locator("#research").locator("input:visible, select:visible")).to_have_count(0)
    expect(unfold(page).get_by_label("Gap in ms")).to_have_value("2")
    expect(page.get_by_label("Gap in ms")).to_have_accessible_description("<b>How</b>")


def test_a_change_made_elsewhere_shows_but_does_not_wipe_what_is_being_typed(page, start):
    server, other = start(), page.context.new_page()
    unfold(show(page, server))
    page.get_by_label("Spread ρ in µm").fill("77")
    unfold(show(other, server)).get_by_label("Fading under").check()
    expect(page.get_by_label("Fading under")).to_be_checked()
    page.get_by_label("Spread ρ in µm").press("Enter")
    expect(other.get_by_label("Spread ρ in µm")).to_have_value("77")


def test_the_pointer_and_the_keyboard_steer_the_gaze(page, start, colour, until):
    implant = {"implant.name": "16x16", "implant.pitch_um": 100}
    unfold(show(page, start("desk", implant | {"stimulation.send": "object"})))
    page.get_by_role("radio", name="Gaze").check()
    across, up = (page.get_by_label(f"Gaze, {way}") for way in ("left to right", "bottom to top"))
    expect(across).to_be_visible()
    page.mouse.move(*point_at(page, *DISC))
    expect(across).to_have_value("28")
    until(lambda: colour(3, 0.5, 0.5).min() > 100)
    across.press("End")
    until(lambda: colour(3, 0.5, 0.5).max() < 30)
    up.press("ArrowDown")
    page.reload()
    expect(across).to_have_value("100")
    expect(up).to_have_value("48")


def test_the_gaze_stays_where_the_pointer_rested_and_can_be_held(page, start):
    page.add_init_script(
        "const now = performance.now.bind(performance);"
        "performance.now = () => window.stopped ?? now();"
    )
    show(page, start("desk", {"stimulation.framing": "gaze"}))
    across = page.get_by_label("Gaze, left to right")
    page.mouse.move(*point_at(page, 0.2, 0.5))
    page.wait_for_timeout(400)
    page.evaluate("stopped = performance.now()")  # on a busy machine, no move would be quick
    page.mouse.move(*point_at(page, 0.9, 0.5), steps=3)
    expect(across).to_have_value("90")
    page.get_by_role("button", name="Snapshot").hover()
    expect(across).to_have_value("20")
    page.keyboard.press("g")
    page.mouse.move(*point_at(page, 0.6, 0.5))
    expect(page.get_by_label("Hold the gaze")).to_be_checked()
    assert across.input_value() == "20"
    page.get_by_role("application").press("ArrowDown")
    expect(page.get_by_label("Gaze, bottom to top")).to_have_value("46")


def test_a_frozen_picture_is_magnified_and_moved_about_in(page, start, webcam, colour, until):
    show(page, start("desk", {"view.name": "highlight", "view.strength": 0}))
    page.get_by_role("button", name="Freeze").click()
    expect(page.locator("#lamp")).to_have_text("Frozen")
    # The lamp does not wait for the server, and the frame then on its way is the one that stays.
    expect(page.locator("#frozen")).to_have_text("Frozen")
    page.evaluate(COUNT_DRAWN)
    until(lambda: page.evaluate("drawn") > 3)
    webcam.discs = {}
    page.keyboard.type("++")
    page.wait_for_selector("canvas.magnified")
    until(lambda: near(colour(0, 0.2, 0.5), (230, 0, 0)) and near(colour(0, 0.4, 0.5), 120))
    for key in ["+"] + ["ArrowLeft"] * 7:  # sooner than the picture can follow
        page.keyboard.press(key)
    expect(page.get_by_label("Magnification")).to_have_value("3")
    until(lambda: near(colour(0, 0.93, 0.5), (230, 0, 0)))  # only after the last key
    assert near(colour(0, 0.8, 0.5), (230, 0, 0))
    page.mouse.move(*point_at(page, 0.95, 0.5))
    page.mouse.down()
    page.mouse.move(*point_at(page, 0.05, 0.5), steps=2)
    page.mouse.up()
    until(lambda: near(colour(0, 0.3, 0.5), 120))
    assert float(page.get_by_label("Magnifier, from the left").input_value()) == pytest.approx(
        0.5 - 7 / 30 + 0.9 / 3, abs=0.04
    )
    expect(page.locator("#hint")).to_be_empty()  # a drag is no click
    page.get_by_label("Magnification").fill("1")
    until(lambda: near(colour(0, *DISC), (230, 0, 0)))
    page.keyboard.press("p")
    until(lambda: near(colour(0, *DISC), 120))
    expect(page.locator("#lamp")).to_have_text("Live")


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
    show(page, server := start("desk", {"view.name": "highlight", "view.strength": 0}))
    saved = download(page, "Snapshot")
    assert saved.suggested_filename.endswith(".png")
    picture = cv2.imread(str(saved.path()))
    assert picture.shape == (240, 320, 3)
    assert picture[120, 90].tolist() == [0, 0, 230]
    assert not list(server.folder.iterdir())
