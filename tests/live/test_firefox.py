"""The page in Firefox, whose tabs are really hidden when another is in front."""

import shutil

import numpy as np
import pytest

import salcam
from salcam.views.settings import VIEWS
from tests.live.pages import DISC, NETWORK, PAST_THE_VEIL, SCREEN_SHARE
from tests.media.clips import card, corners, make_video

webdriver = pytest.importorskip("selenium.webdriver", reason="needs selenium")

PREFERENCES = {
    "media.navigator.streams.fake": True,
    "media.navigator.permission.disabled": True,
    "network.dns.disabled": True,  # the tests' own server has a number, and nothing else is needed
}
CORNERS = """
    const canvas = document.querySelector("canvas");
    const pen = canvas.getContext("2d");
    const at = (x, y) => pen.getImageData(x * canvas.width, y * canvas.height, 1, 1);
    const rows = [0.25, 0.75].map((y) => [0.25, 0.75].map((x) => [...at(x, y).data].slice(0, 3)));
    return [canvas.width / canvas.height, rows];
"""


@pytest.fixture(scope="module")
def driver():
    programs = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")
    if not all(programs):
        pytest.skip("needs Firefox and geckodriver on the PATH")
    options = webdriver.FirefoxOptions()
    options.binary_location = programs[0]
    options.add_argument("-headless")
    for name, value in PREFERENCES.items():
        options.set_preference(name, value)
    with webdriver.Firefox(options, webdriver.FirefoxService(programs[1])) as driver:
        yield driver


@pytest.fixture
def firefox(driver):
    yield driver
    first, *others = driver.window_handles
    for handle in others:
        driver.switch_to.window(handle)
        driver.close()
    driver.switch_to.window(first)
    driver.get("about:blank")


@pytest.fixture
def shows(firefox, until):
    """Waits until an element of the page holds some text."""
    return lambda name, text: until(lambda: text in firefox.find_element("id", name).text)


@pytest.fixture
def play_file(firefox, shows, until):
    def play(server, path):
        firefox.get(server.url)
        until(lambda: firefox.find_elements("css selector", "[value=browser-file]"))[0].click()
        shows("veil", "No video file")
        firefox.find_element("id", "file").send_keys(str(path))
        shows("lamp", "Live")

    return play


@pytest.fixture
def find(firefox):
    return lambda selector: firefox.find_element("css selector", selector)


def on_picture(firefox, x, y):
    """Actions that begin by moving the mouse to a place in the first panel."""
    firefox.execute_script(PAST_THE_VEIL)
    canvas = firefox.find_element("css selector", "canvas")
    width = min(canvas.rect["width"], canvas.rect["height"] * 4 / 3)
    offset = round((x - 0.5) * width), round((y - 0.5) * width * 3 / 4)
    return webdriver.ActionChains(firefox, duration=0).move_to_element_with_offset(canvas, *offset)


def test_views_controls_and_full_screen_work(firefox, start, shows, find, until):
    def view():
        return firefox.execute_script("return document.querySelector('figcaption').textContent")

    firefox.get(start().url)
    shows("lamp", "Live")
    for name in (*VIEWS[1:], "highlight"):
        before = view()
        find(f".bar [value={name}]").click()
        until(lambda before=before: view() != before)
    find("#research summary").click()
    rho = find("[aria-label='Spread ρ in µm']")
    rho.send_keys("00", webdriver.Keys.ENTER)
    until(lambda: firefox.find_elements("id", "refusal"))
    shows("refusal", "Spread ρ cannot be")
    until(lambda: rho.get_property("value") == "200")
    find("#cue-wanted").click()
    find("#full-screen").click()
    shows("cue", "one object, left")
    assert firefox.execute_script(f"return {SCREEN_SHARE}") >= 0.85
    find("[aria-label='Leave full screen']").send_keys(webdriver.Keys.ENTER)
    until(find("#record").is_displayed)


def test_a_frozen_picture_is_chosen_in_magnified_and_dragged(
    firefox, start, shows, find, chosen, until
):
    firefox.get(start("desk", NETWORK | {"view.name": "highlight"}).url)
    shows("lamp", "Live")
    find("#panels").send_keys("pw")
    shows("lamp", "Frozen")
    on_picture(firefox, *DISC).click().perform()
    shows("cue", "chosen object, left")
    find("#panels").send_keys("++++")
    until(lambda: firefox.find_elements("css selector", "canvas.magnified"))
    on_picture(firefox, 0.5, 0.5).click_and_hold().move_by_offset(60, 0).release().perform()
    until(lambda: float(find("[id='view.centre_x']").get_property("value")) < 0.5)
    assert chosen == [(*DISC, None)]


def test_the_gaze_follows_the_pointer_and_the_keys(firefox, start, shows, find, until):
    firefox.get(start("desk", {"stimulation.framing": "gaze"}).url)
    shows("lamp", "Live")
    on_picture(firefox, 0.2, 0.5).perform()
    until(lambda: find("#gaze-x").get_property("value") == "20")
    find("#panels").send_keys(webdriver.Keys.DOWN * 2)
    until(lambda: find("#gaze-y").get_property("value") == "42")


@pytest.mark.parametrize("degrees", [0, 90, 180])
def test_a_phone_video_is_upright(firefox, start, play_file, tmp_path, degrees):
    def turn(_, video):
        video.set_display_rotation(degrees)

    path = make_video(tmp_path / "phone.mp4", [card(320, 240)] * 25, prepare=turn)
    upright = next(iter(salcam.open_source(path))).rgb
    play_file(start("browser"), path)
    shape, colours = firefox.execute_script(CORNERS)
    assert shape == pytest.approx(upright.shape[1] / upright.shape[0])
    assert np.abs(colours - corners(upright)).max() < 50


def test_a_file_pauses_with_its_hidden_tab_and_plays_on(firefox, start, play_file, shows, tmp_path):
    server = start()
    play_file(server, make_video(tmp_path / "own.mp4", [card()] * 25))
    player = firefox.current_window_handle
    firefox.switch_to.new_window("tab")
    firefox.get(server.url)
    shows("veil", "is hidden")
    firefox.switch_to.window(player)
    shows("lamp", "Live")


def test_a_hidden_tab_frees_its_camera(firefox, start, shows, until):
    server = start("demo")
    firefox.get(server.url)
    firefox.execute_script("""
        const ask = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
        navigator.mediaDevices.getUserMedia = async (wish) => {
            const stream = await ask(wish);
            const [track] = stream.getTracks(), stop = track.stop.bind(track);
            track.stop = () => (stop(), (localStorage.freed = document.visibilityState));
            localStorage.opened = "yes";
            return stream;
        };
    """)
    until(lambda: firefox.find_elements("css selector", "[value=browser]"))[0].click()
    until(lambda: firefox.execute_script("return localStorage.opened"))
    shows("lamp", "Live")
    firefox.switch_to.new_window("tab")
    firefox.get(server.url)
    until(lambda: firefox.find_elements("css selector", "[value=demo]"))[0].click()
    assert until(lambda: firefox.execute_script("return localStorage.freed")) == "hidden"
