"""The live page in a real Chromium, with default settings and a 1280×720 window."""

import signal
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.browser import CLIP, LIVE, PHONE, launch, salcam_live, transcode, watch
from benchmarks.timing import Row
from salcam.prosthesis.implants import IMPLANTS
from salcam.views.settings import VIEWS

SIZES = (320, 240), (1280, 720), (1920, 1080), (3840, 2160)


def _watched(what: str, page: Page, seconds: float) -> Row:
    page.wait_for_timeout(750)  # for the last click to take effect
    page.wait_for_selector("#building", state="hidden")
    page.wait_for_selector(LIVE)
    seen = watch(page, seconds)
    note = f"{seen.fps:.1f} fps; 95th percentile {seen.p95_ms:.0f} ms"
    return Row(f"Capture to drawing: {what}", seen.median_ms, note=note)


def _start_and_stop_ms(page: Page, **environment: str) -> tuple[float, float]:
    """From the command to the first picture, and from Ctrl-C to the exit."""
    began = time.perf_counter()
    with salcam_live("demo", **environment) as command:
        page.goto(command.url)
        page.wait_for_selector(LIVE)
        shown = time.perf_counter()
        command.process.send_signal(signal.SIGINT)
        command.process.wait()
        ended = time.perf_counter()
    page.goto("about:blank")
    return 1000 * (shown - began), 1000 * (ended - shown)


def _starting(page: Page, empty_cache: Path) -> Iterator[Row]:
    first, _ = _start_and_stop_ms(page, NUMBA_CACHE_DIR=str(empty_cache))
    yield Row("Command to first picture, nothing compiled", first)
    runs = [_start_and_stop_ms(page, NUMBA_CACHE_DIR=str(empty_cache)) for _ in range(3)]
    starts, stops = zip(*runs, strict=True)
    yield Row("Command to first picture, later runs", statistics.median(starts))
    yield Row("Ctrl-C to exit", statistics.median(stops))


def _sources_and_controls(page: Page, folder: Path) -> Iterator[Row]:
    with salcam_live(CLIP) as command:
        page.goto(command.url)
        yield _watched(f"{CLIP.name} (640×360, 29.8 fps), compare", page, 10)
    clip = transcode(CLIP, folder / "vga.mp4", (640, 480), 600)
    with salcam_live(clip, "--recordings", folder) as command:
        page.goto(command.url)
        yield _watched("640×480 file, compare", page, 10)
        page.select_option("#source", "browser")
        yield _watched("640×480 browser's camera, compare", page, 10)
        page.select_option("#source", "file")
        page.click("#record")
        yield _watched("640×480 file, compare, recording", page, 4)
        page.click("#record")
        for view in (*VIEWS[1:], VIEWS[0]):
            page.check(f".bar [value={view}]")
            if view != "compare":
                yield _watched(f"640×480 file, {view}", page, 2)
        for device in (*IMPLANTS, "32x32"):
            page.get_by_label("Device", exact=True).select_option(device)
            yield _watched(f"640×480 file, compare, {device}", page, 2)
        page.click("#research summary")
        for device, model in ("32x32", "axon-map"), ("argus2", "biphasic"):
            page.get_by_label("Device", exact=True).select_option(device)
            page.get_by_label("Model", exact=True).select_option(model)
            yield _watched(f"640×480 file, compare, {device}, {model}", page, 3)


def phone_row(browser: Browser) -> Row:
    """A phone's page sends its camera over HTTPS, on loopback, and follows what it taps."""
    with (
        salcam_live("--phone", "--host", "127.0.0.1") as command,
        browser.new_context(permissions=["camera"], **PHONE) as context,
    ):
        phone = context.new_page()
        phone.set_default_timeout(120_000)
        phone.goto(command.phone_url)
        phone.wait_for_selector(LIVE)
        phone.locator("canvas").first.tap()  # the bottle in the middle
        phone.wait_for_selector("#choice[data-state=following]")
        row = _watched("640×480 phone's camera over HTTPS, compare, object chosen", phone, 10)
        state = phone.get_attribute("#choice", "data-state")
    return Row(row.what, row.ms, note=f"{row.note}; at the end: {state}")


def _sizes(page: Page, folder: Path) -> Iterator[Row]:
    for width, height in SIZES:
        with salcam_live(transcode(CLIP, folder / "sized.mp4", (width, height), 180)) as command:
            page.goto(command.url)
            row = _watched(f"{width}×{height} file, compare", page, 4)
            yield Row(row.what, row.ms, note=f"{row.note}; memory {command.memory_mb:.0f} MB")
        page.goto("about:blank")


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder = Path(name)
        camera = transcode(CLIP, folder / "camera.y4m", (640, 480), 300)
        browser = launch(playwright, camera)
        page = browser.new_page(permissions=["camera"])
        page.set_default_timeout(120_000)
        yield from _starting(page, folder / "numba")
        yield from _sources_and_controls(page, folder)
        yield from _sizes(page, folder)
        yield phone_row(browser)
