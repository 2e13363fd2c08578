import pytest

from tests.live.pages import DISC, LIVE, NETWORK, SCREEN_SHARE, point_at, show, unfold, violations

expect = pytest.importorskip("playwright.sync_api", reason="needs playwright").expect

SIZES = (1280, 720), (640, 360), (360, 640), (320, 256), (320, 180)  # 200%, a phone, 400%
GAZE = {"stimulation.framing": "gaze"}


def test_axe_finds_no_violation(page, start, webcam):
    unfold(show(page, start("desk", GAZE | NETWORK)))
    page.get_by_label("Say where the object is").check()
    page.get_by_role("button", name="Record").click()
    page.mouse.click(*point_at(page, *DISC))
    page.keyboard.press("p")
    page.get_by_label("Spread ρ in µm").fill("0")
    page.keyboard.press("Enter")
    for shown in "#recording", "#cue", "#frozen", "#choice", "#refusal":
        expect(page.locator(shown)).not_to_be_empty()
    page.evaluate("document.querySelectorAll('#controls div[hidden]').forEach(e => e.hidden = 0)")
    assert violations(page) == []
    page.get_by_role("button", name="Stop recording").click()
    expect(page.get_by_role("link", name="Download the recording")).to_be_visible()
    page.keyboard.press("p")
    page.set_viewport_size({"width": 360, "height": 640})
    webcam.state = "unplugged"
    page.wait_for_selector("#stage[data-state=fault]")
    assert violations(page) == []


def test_at_any_zoom_all_fits_and_the_picture_stays_in_view_beside_any_control(page, start):
    unfold(show(page, start("desk", GAZE)))
    page.get_by_label("Say where the object is").check()
    expect(page.locator("#cue")).not_to_be_empty()
    sticking_out = """() => [...document.querySelectorAll("main *")].filter(each => {
        const {left, right} = each.getBoundingClientRect();
        const cut = each.matches("button, label") && each.scrollWidth > each.clientWidth + 1;
        return cut || left < 0 || right > innerWidth;
    }).map(each => each.outerHTML)"""
    hidden_while_used = """() => {
        const shows = (each) => {
            const {x, y, width, height} = each.getBoundingClientRect();
            return each.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        };
        const all = [...document.querySelectorAll("button, input, select, summary")];
        return all.reverse().filter(each => {
            each.focus();
            if (document.activeElement !== each) return false;
            return ![each, ...document.querySelectorAll("canvas")].every(shows);
        }).map(each => each.outerHTML);
    }"""
    for width, height in SIZES:
        page.set_viewport_size({"width": width, "height": height})
        assert page.evaluate(sticking_out) == [], width
        assert page.evaluate(hidden_while_used) == [], width
        expect(page.locator("#cue")).to_be_in_viewport(ratio=0.99)
    page.set_viewport_size({"width": 360, "height": 640})
    expect(page.get_by_text("implant wearer’s view").locator("visible=true")).to_have_count(2)


@pytest.mark.parametrize("view", ["highlight", "compare"])
def test_full_screen_is_filled_at_any_zoom_with_the_words_over_the_picture(page, start, view):
    page.add_init_script("Element.prototype.requestFullscreen = undefined")  # so it can be resized
    show(page, start("desk", {"view.name": view})).keyboard.type("wf")
    expect(page.locator("#cue")).not_to_be_empty()
    for width, height in SIZES:
        page.set_viewport_size({"width": width, "height": height})
        assert page.evaluate(SCREEN_SHARE) >= 0.85, width
        expect(page.locator("#cue")).to_be_in_viewport(ratio=0.99)


def test_shortcuts_act_until_turned_off_and_never_while_typing(page, start):
    unfold(show(page, start())).keyboard.type("vrlm")
    expect(page.get_by_role("radio", name="Highlight")).to_be_checked()
    expect(page.get_by_label("Colours", exact=True)).to_have_value("white-on-black")
    expect(page.get_by_label("Contrast lift")).to_have_value("0.25")
    expect(page.get_by_label("Magnifier", exact=True)).to_have_value("follow")
    page.get_by_label("Spread ρ in µm").press("v")
    page.get_by_label("Single-key shortcuts").uncheck()
    page.reload()
    page.wait_for_selector(LIVE)
    page.keyboard.press("v")
    assert page.get_by_role("radio", name="Highlight").is_checked()


def test_the_keyboard_reaches_and_works_every_control(page, start):
    unfold(show(page, start("desk", GAZE)))
    controls = (
        ":is(button, summary, #panels, select, input:not([type=radio]:not(:checked))):visible"
    )
    page.evaluate("addEventListener('focusin', ({target}) => (target.dataset.reached = ''))")
    for _ in range(page.locator(controls).count() + 2):
        page.keyboard.press("Tab")
    assert page.locator(f"{controls}:not([data-reached], :disabled)").count() == 0
    page.get_by_role("radio", name="Compare").press("ArrowRight")
    expect(page.locator("canvas")).to_have_count(1)
    slider = page.get_by_role("slider", name="Spread ρ")
    slider.press("Home")
    for value in "11", "11", "12":
        slider.press("ArrowRight")
        expect(slider).to_have_attribute("aria-valuetext", f"{value} µm")


def test_the_cue_is_off_until_asked_for_and_says_where_the_object_is(page, start):
    show(page, start())
    cue = page.locator("#cue[role=status]")
    expect(cue).to_be_empty()
    page.get_by_label("Say where the object is").press("Space")
    expect(cue).to_have_text("one object, left, medium")
    page.reload()
    expect(cue).to_have_text("one object, left, medium")
