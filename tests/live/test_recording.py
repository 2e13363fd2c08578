"""A live recording cannot be taken again: these run through the real server."""

import asyncio
import re
import signal
import sys
import time

import av
import numpy as np
import pytest

from salcam.live.recorder import SIZE
from tests.live.client import answer, get, talk

expect = pytest.importorskip("playwright.sync_api", reason="needs playwright").expect

from benchmarks.browser import LIVE, salcam_live  # noqa: E402


def frames(video):
    with av.open(video) as container:
        yield from container.decode(video=0)


def times(video):
    return [frame.time for frame in frames(video)]


async def record(ws, seconds):
    """Start a recording, and go on until its clock shows ``seconds``."""
    await answer(ws, lambda status: status["picture"])
    await ws.send_json({"record": True})
    return await recorded(ws, seconds)


async def recorded(ws, seconds):
    status = await answer(
        ws, lambda status: (status["recording"] or {}).get("seconds", 0) > seconds
    )
    return status["recording"]["seconds"]


async def stop(ws):
    await ws.send_json({"record": False})
    return (await answer(ws, lambda status: status["notice"]))["notice"]


@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_all_that_the_clock_showed_plays_after_the_command_is_ended(tmp_path, ending):
    with salcam_live("demo", "--stage", "histogram", "--recordings", tmp_path) as command:
        seconds = talk(command, lambda ws: record(ws, 1))
        command.process.send_signal(getattr(signal, ending))
        assert command.process.wait(90) == (0 if ending == "SIGINT" else -signal.SIGKILL)
        assert "Traceback" not in command.output
        (video,) = tmp_path.iterdir()
        assert (str(video) in command.output) == (ending == "SIGINT")
    assert times(video)[-1] >= seconds - 1


@pytest.mark.skipif(sys.platform != "linux", reason="limits a running process's files")
def test_a_full_disk_keeps_what_was_recorded_and_says_where(tmp_path):
    import resource

    async def conversation(ws):
        seconds = await record(ws, 1)
        (video,) = tmp_path.iterdir()
        room = video.stat().st_size + 1000
        resource.prlimit(command.process.pid, resource.RLIMIT_FSIZE, (room, room))
        notice = (await answer(ws, lambda status: status["notice"]))["notice"]
        assert f"saved in {video}" in notice
        status = await answer(ws, lambda status: status["picture"])
        assert status["recording"] is None
        assert [each["cutShort"] for each in status["recordings"]] == [True]
        assert times(video)[-1] >= seconds - 1

    with salcam_live("demo", "--stage", "histogram", "--recordings", tmp_path) as command:
        talk(command, conversation)


def test_a_folder_that_is_made_read_only_loses_nothing(start):
    async def conversation(ws):
        await record(ws, 0)
        server.folder.chmod(0o555)
        await recorded(ws, 1)
        assert "Saved" in await stop(ws)

    server = start()
    talk(server, conversation)
    (video,) = server.folder.iterdir()
    assert times(video)[-1] >= 1


def test_a_recording_that_cannot_be_begun_or_is_deleted_is_not_called_saved(start):
    async def conversation(ws):
        await record(ws, 0)
        next(server.folder.iterdir()).unlink()
        assert "moved or deleted" in await stop(ws)
        server.folder.rmdir()
        await ws.send_json({"record": True})
        status = await answer(ws, lambda status: status["notice"])
        assert "Cannot write" in status["notice"]
        assert (status["recording"], status["recordings"]) == (None, [])

    server = start()
    talk(server, conversation)


def test_recordings_begun_in_the_same_second_are_all_kept(start, monkeypatch):
    async def conversation(ws):
        for _ in range(3):
            await ws.send_json({"record": True})
            await recorded(ws, 0)
            await ws.send_json({"record": False})
        return (await answer(ws, lambda status: len(status["recordings"]) == 3))["recordings"]

    monkeypatch.setattr("salcam.live.recorder.stamped_name", lambda: "same")
    server = start()
    (server.folder / "same.mp4").write_text("another program's")
    names = [each["name"] for each in talk(server, conversation)]
    assert names == ["same-2.mp4", "same-3.mp4", "same-4.mp4"]
    assert all(times(server.folder / name) for name in names)
    assert (server.folder / "same.mp4").read_text() == "another program's"
    assert [get(server, f"/recording/{name}").status for name in ("same.mp4", names[0])] == [
        404,
        200,
    ]


def test_every_view_fills_a_recording_that_began_in_a_small_one(start):
    async def conversation(ws):
        await record(ws, 0)
        await ws.send_json({"set": {"view.name": "compare"}})
        status = await answer(ws, lambda status: (status["picture"] or {}).get("view") == "compare")
        await stop(ws)
        return status["picture"]["panels"][0]["box"]

    server = start(settings={"view.name": "phosphene"})
    _, _, width, height = talk(server, conversation)
    *_, last = frames(next(server.folder.iterdir()))
    assert (last.width, last.height) == SIZE
    rgb = last.to_ndarray(format="rgb24")[: SIZE[1] // 2, : SIZE[0] // 2]
    disc = (rgb[..., 0] > 180) & (rgb[..., 1] < 60)
    assert disc.sum() >= 0.95 * np.pi * (50 / 320 * width) * (50 / 240 * height)


def test_when_frames_stop_so_does_the_clock_and_the_message_says_so(start, webcam):
    async def conversation(ws):
        await record(ws, 0)
        webcam.state = "unplugged"
        await answer(ws, lambda status: status["recording"]["paused"] and status["fault"])
        before = (await answer(ws))["recording"]["seconds"]
        await asyncio.sleep(1)
        assert (await answer(ws))["recording"] == {"seconds": before, "paused": True}
        webcam.state = "fine"
        await recorded(ws, before + 0.5)
        message = await stop(ws)
        webcam.state = "unplugged"
        await answer(ws, lambda status: status["fault"] and not status["picture"])
        await asyncio.sleep(1)
        await ws.send_json({"record": True})
        assert "Nothing was recorded" in await stop(ws)
        return message

    server = start()
    message = talk(server, conversation)
    (video,) = server.folder.iterdir()
    missing, saved = re.match(r"No picture came for (\d+) s.*Saved ([\d.]+) s", message).groups()
    assert int(missing) >= 2
    with av.open(video) as container:
        assert container.duration / av.time_base == pytest.approx(float(saved), abs=0.2)
    assert np.diff(times(video)).max() <= 1


def test_the_page_records_at_true_speed_and_lists_each_take(page, start, webcam):
    read = webcam.read
    webcam.read = lambda: time.sleep(0.1) or read()
    server = start()
    page.goto(server.url)
    page.wait_for_selector(LIVE)
    began = time.monotonic()
    page.get_by_role("button", name="Record").click()
    expect(page.locator("#recording")).to_have_text(re.compile(r" 0:(0[2-9]|[1-5])"))
    stop_button = page.get_by_role("button", name="Stop recording")
    stop_button.dblclick(delay=100)
    expect(page.locator("#notice")).to_contain_text("Saved")
    took = time.monotonic() - began
    expect(page.locator("#record")).to_have_text("Record")
    (video,) = server.folder.iterdir()
    assert 1.5 < times(video)[-1] < took
    assert len(times(video)) < 10 * took

    page.get_by_role("button", name="Record").click()
    expect(page.locator("#notice")).to_be_empty()
    expect(page.locator("#recording")).to_have_text(re.compile(r" 0:(0[1-9]|[1-5])"))
    stop_button.click()
    page.reload()
    expect(page.locator("#recordings a")).to_have_count(2)
    with page.expect_download() as saved:
        page.get_by_role("link", name=video.name).click()
    assert saved.value.path().read_bytes() == video.read_bytes()
