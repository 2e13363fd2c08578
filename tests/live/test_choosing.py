"""Choosing an object, through the real server and network."""

import asyncio
import subprocess
import sys
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from salcam.live.chooser import Chooser
from salcam.live.feed import STALE_S
from salcam.media.video_writer import VideoWriter
from salcam.replay.choices import Point
from tests.live.client import answer, talk
from tests.live.pages import DISC, NETWORK, point_at, show

expect = pytest.importorskip("playwright.sync_api", reason="needs playwright").expect

from benchmarks.browser import ROOT  # noqa: E402

TWO_DISCS = {(90, 120): (0, 0, 230), (240, 120): (230, 80, 0)}
BLUE = 0.75, 0.5
MASK = NETWORK | {"view.name": "mask"}


def lit(status):
    """Which of the two discs the mask shows."""
    if not status["picture"]:
        return None
    mask = cv2.imdecode(np.frombuffer(status["jpeg"], np.uint8), cv2.IMREAD_GRAYSCALE)
    return [name for name, x in (("red", 90), ("blue", 240)) if mask[120, x] > 128]


def test_a_choice_is_lost_and_found_and_outlives_a_pause_and_an_unwatched_page(start, webcam):
    def followed(status):
        return status["choice"] in ("following", "found") and lit(status) == ["blue"]

    async def conversation(ws):
        await answer(ws, lit)
        await ws.send_json({"choose": BLUE})
        await answer(ws, lambda status: followed(status) and "chosen object, r" in status["cue"])
        webcam.discs = {}
        lost = await answer(ws, lambda status: status["picture"] and "lost" in status["cue"])
        assert (lost["choice"], lit(lost)) == ("lost", [])
        webcam.discs = {(240, 120): TWO_DISCS[240, 120]}
        await answer(ws, lambda status: status["choice"] == "found" and followed(status))
        await asyncio.sleep(2 * STALE_S)
        await answer(ws, followed)
        webcam.state = "unplugged"
        await answer(ws, lambda status: status["fault"] and not status["picture"])
        await asyncio.sleep(STALE_S)
        webcam.state = "fine"
        await answer(ws, followed)
        await ws.send_json({"source": "demo"})
        await answer(ws, lambda status: status["choice"] == "none")

    webcam.discs = TWO_DISCS
    talk(start("desk", MASK), conversation)


def test_a_frozen_picture_is_chosen_in_and_then_left_alone(start, webcam, monkeypatch):
    from salcam.pipeline import Pipeline

    async def conversation(ws):
        await answer(ws, lit)
        await ws.send_json({"freeze": True})
        await answer(ws, lambda status: status["frozen"])
        webcam.state = "unplugged"
        steps = (BLUE, None, ["blue"]), (DISC, None, ["red"]), (BLUE, "add", ["red", "blue"])
        for place, part, wanted in steps:
            await ws.send_json({"choose": place, "part": part})
            await answer(ws, lambda s, wanted=wanted: s["choice"] != "none" and lit(s) == wanted)
        while True:
            before = len(processed)
            for _ in range(3):
                await answer(ws, lambda status: status["picture"])
            if len(processed) == before:
                break

    processed, process = [], Pipeline.process
    monkeypatch.setattr(Pipeline, "process", lambda *both: processed.append(0) or process(*both))
    webcam.discs = TWO_DISCS
    talk(start("desk", MASK), conversation)


def test_the_command_lines_point_is_chosen_in_a_files_first_frame(start, tmp_path, monkeypatch):
    from salcam.pipeline import Pipeline

    with VideoWriter(tmp_path / "brightening.mp4") as writer:
        for step in range(50):
            writer.write(np.full((48, 64, 3), 5 * step, np.uint8), step / 30)

    def noted(pipeline, frame):
        if pipeline.refiner_name != "none":  # not the warm-up
            greys.append(frame.rgb.mean())
        return process(pipeline, frame)

    greys, process = [], Pipeline.process
    monkeypatch.setattr(Pipeline, "process", noted)
    server = start(str(tmp_path / "brightening.mp4"), NETWORK, points=[Point(0.5, 0.5)])
    talk(server, lambda ws: answer(ws, lambda status: status["choice"] != "none" and any(greys)))
    assert greys[0] < 3


def test_points_wait_for_their_time_from_the_first_frame():
    calls = []
    pipeline = SimpleNamespace(choose=lambda x, y, part: calls.append((now, x)))
    chooser = Chooser([Point(0.1, 0.5), Point(0.9, 0.5, at_s=2)], print)
    for now in range(100, 105):
        chooser.apply(pipeline, now)
    assert calls == [(100, 0.1), (102, 0.9)]


@given(st.lists(st.floats(0, 1), min_size=2, max_size=6, unique=True), st.booleans())
def test_stepping_goes_round_every_object_in_order(places, forwards):
    objects = [
        SimpleNamespace(id=number, centre=(x, 0.5), point=(x, 0.5), is_subject=False)
        for number, x in enumerate(places)
    ]
    visited = []
    pipeline = SimpleNamespace(choose=lambda x, y, part: visited.append(x))
    chooser = Chooser([], print)
    for _ in range(2 * len(places)):
        for each in objects:
            each.is_subject = not visited or each.point[0] == visited[-1]
        choice, frame = "following" if visited else "none", SimpleNamespace(time_s=0)
        chooser.update(SimpleNamespace(objects=objects, choice=choice, frame=frame))
        chooser.ask("next" if forwards else "previous")
        chooser.apply(pipeline, 0)
    assert visited == 2 * sorted(places, reverse=not forwards)


def test_the_pointer_and_the_keyboard_choose_add_and_take_away(page, start, webcam, chosen, until):
    def asks(*call):
        until(lambda: chosen)
        assert chosen == [call]
        chosen.clear()
        expect(page.locator("#choice")).not_to_have_text("Choosing…")

    show(page, start("desk", NETWORK | {"view.magnification": 2, "view.centre_x": 0.3}))
    page.keyboard.press("n")
    asks(*DISC, None)
    page.mouse.click(*point_at(page, 0.5, 0.6, panel=1))  # magnified
    asks(0.3, 0.55, None)
    expect(page.locator("#choice")).to_have_text("Following")
    page.get_by_role("radio", name="Takes away").check()
    page.mouse.click(*point_at(page, 0.3, 0.35))
    asks(0.3, 0.35, "remove")
    page.keyboard.press("x")
    expect(page.locator("#hint")).to_contain_text("Let go")
    page.mouse.click(*point_at(page, 0.5, 0.5, panel=3))
    expect(page.locator("#hint")).to_contain_text("not in the implant’s")
    page.keyboard.press("c")
    asks(0.3, 0.5, None)
    expect(page.locator("#choice")).to_have_text("Following")  # else the point may pick the wall
    webcam.discs = {}
    expect(page.locator("#choice")).to_have_text("Chosen object lost")
    page.keyboard.type("--")
    expect(page.locator("canvas.magnified")).to_have_count(0)
    for key in "Home", "ArrowLeft", "ArrowLeft", "ArrowDown", "Shift+Enter":
        page.get_by_role("application").press(key)
    asks(0.42, 0.54, "add")


def test_without_a_network_the_page_and_the_command_say_why_not(page, start):
    show(page, start()).mouse.click(*point_at(page, *DISC))
    expect(page.locator("#hint")).to_contain_text("needs a network")
    expect(page.get_by_role("button", name="Next object")).to_be_disabled()
    page.close()
    options = ["--refiner", "none", "--choose", "0.5,0.5@60", "--port", "0", "--no-browser"]
    line = [sys.executable, ROOT / "app.py", "live", "demo", *options]
    done = subprocess.run(line, capture_output=True, text=True, timeout=90)
    assert done.returncode == 1
    assert "needs a network" in done.stderr.splitlines()[-1]
