import sys
from pathlib import Path

import pytest

expect = pytest.importorskip("playwright.sync_api", reason="needs playwright").expect

AXE = Path(sys.prefix) / "node_modules" / "axe-core" / "axe.min.js"
LIVE = "#stage[data-state=live]"
SIZES = (1280, 720), (640, 360), (390, 844), (320, 256)  # 100% and 200%, a phone, 400%


def test_axe_finds_no_violation(page, start, webcam):
    if not AXE.is_file():
        pytest.skip("needs axe-core: npm install --no-save --prefix .venv axe-core")

    def violations():
        found = page.evaluate("axe.run({rules: {'color-contrast-enhanced': {enabled: true}}})")
        return [(each["id"], each["nodes"][0]["html"]) for each in found["violations"]]

    page.goto(start("desk", {"stimulation.framing": "gaze"}).url)
    page.evaluate(AXE.read_text(encoding="utf-8"))
    page.wait_for_selector(LIVE)
    page.get_by_label("Say where the object is").check()
    page.get_by_role("button", name="Record").click()
    expect(page.locator("#recording")).not_to_be_empty()
    expect(page.locator("#cue")).not_to_be_empty()
    assert violations() == []
    page.get_by_role("button", name="Stop recording").click()
    expect(page.get_by_role("link", name="Download the recording")).to_be_visible()
    page.set_viewport_size({"width": 390, "height": 844})
    webcam.state = "unplugged"
    page.wait_for_selector("#stage[data-state=fault]")
    assert violations() == []


def test_the_layout_holds_at_any_zoom_and_on_a_phone(page, start):
    page.goto(start("desk", {"stimulation.framing": "gaze"}).url)
    page.wait_for_selector(LIVE)
    sticking_out = """() => [...document.querySelectorAll("main *")].filter(each => {
        const {left, right} = each.getBoundingClientRect();
        const cut = each.matches("button, label") && each.scrollWidth > each.clientWidth + 1;
        return cut || left < 0 || right > innerWidth;
    }).map(each => each.outerHTML)"""
    for width, height in SIZES:
        page.set_viewport_size({"width": width, "height": height})
        assert page.evaluate(sticking_out) == [], width
        assert page.locator("canvas").first.bounding_box()["width"] > width / 4


def test_the_keyboard_reaches_and_works_every_control(page, start):
    page.goto(start("desk", {"stimulation.framing": "gaze"}).url)
    page.wait_for_selector(LIVE)
    controls = ":is(button, select, input:not([type=radio]), :checked[type=radio]):visible"
    page.evaluate("addEventListener('focusin', ({target}) => (target.dataset.reached = ''))")
    for _ in range(page.locator(controls).count() + 2):
        page.keyboard.press("Tab")
    assert page.locator(f"{controls}:not([data-reached]):enabled").count() == 0
    page.get_by_role("radio", name="Compare").press("ArrowRight")
    expect(page.locator("canvas")).to_have_count(1)
    slider = page.get_by_role("slider", name="Spread ρ")
    slider.press("Home")
    for value in "11", "11", "12":
        slider.press("ArrowRight")
        expect(slider).to_have_attribute("aria-valuetext", f"{value} µm")


def test_the_cue_is_off_until_asked_for_and_says_where_the_object_is(page, start):
    page.goto(start().url)
    page.wait_for_selector(LIVE)
    cue = page.locator("#cue[role=status]")
    expect(cue).to_be_empty()
    page.get_by_label("Say where the object is").press("Space")
    expect(cue).to_have_text("one object, left, medium")
