"""The server's guards and its stream. Every connection goes to the test's own server."""

import asyncio
import struct
import threading
import time
from urllib.parse import urlsplit

import aiohttp
import cv2
import numpy as np
import pytest

from salcam.config import Config
from salcam.core.errors import SalcamError
from salcam.live.feed import MAX_UPLOAD_BYTES, MAX_UPLOAD_SIDE
from salcam.live.settings import SessionSettings
from tests.live.client import answer, get, talk

PRIVATE = (
    "/",
    "/schema",
    "/stream",
    "/snapshot",
    "/settings",
    "/recording",
    "/recording/a",
    "/qr",
    "/relay/a",
)


def test_by_default_it_is_on_loopback_and_cannot_be_framed(start):
    server = start()
    assert server.url == f"http://127.0.0.1:{server.port}/"
    for host in "127.0.0.1", "localhost", "[::1]":
        response = get(server, "/", {"Host": f"{host}:{server.port}"})
        assert response.status == 200
    assert "frame-ancestors 'none'" in response.getheader("Content-Security-Policy")


def test_another_name_or_site_is_refused_everywhere(start):
    server = start()
    hosts = "evil.example", f"localhost.evil.example:{server.port}", "127.0.0.1.evil.example", "["
    origins = "http://evil.example", "null", f"http://127.0.0.1:{server.port + 1}"
    for headers in [{"Host": host} for host in hosts] + [{"Origin": each} for each in origins]:
        assert {get(server, path, headers).status for path in PRIVATE} <= {400, 403}, headers
    for site in "cross-site", "same-site":
        assert {get(server, path, {"Sec-Fetch-Site": site}).status for path in PRIVATE[1:]} == {403}
    with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
        talk(server, answer, origin="http://evil.example")


def test_a_server_open_to_the_network_needs_its_token(start):
    server = start("demo", host="0.0.0.0")
    query = urlsplit(server.url).query
    assert len(query.removeprefix("token=")) >= 22
    for wrong in "", "?token=", f"?{query[:-1]}", "?token=%C3%A9":
        assert {get(server, path + wrong).status for path in PRIVATE} == {403}
    assert get(server, f"/settings?{query}", {"Host": "lab-laptop:8765"}).status == 200
    assert get(server, f"/settings?{query}", {"Origin": "http://evil.example"}).status == 403


def test_the_page_cannot_name_a_path(start, tmp_path):
    server, path = start(), str(tmp_path / "private.png")
    cv2.imwrite(path, np.zeros((8, 8), np.uint8))

    async def conversation(ws):
        before = await answer(ws)
        for message in {"source": path}, {"set": {"refiner.model": path}}, {"record": path}, []:
            await ws.send_json(message)
            after = await answer(ws, lambda status: status["notice"])
            assert (after["source"], after["recording"]) == (before["source"], None)

    talk(server, conversation)
    for name in "../server.py", "..%2Fserver.py", path:
        assert get(server, f"/static/{name}").status == 404


def test_no_setting_that_the_page_may_change_takes_a_path():
    settings = SessionSettings(Config(), print)
    for key in settings.schema():
        with pytest.raises(SalcamError):
            settings.change({key: "/tmp/private.png"})


def test_uploads_past_the_limits_are_refused(start):
    async def conversation(ws):
        async def upload(jpeg, wanted):
            while not wanted(status := await answer(ws)):
                await ws.send_bytes(struct.pack(">d", time.monotonic()) + jpeg)
            return status

        def jpeg(width):
            return cv2.imencode(".jpg", np.zeros((8, width), np.uint8))[1].tobytes()

        for bad in jpeg(MAX_UPLOAD_SIDE + 1), b"no picture", jpeg(64)[:200]:
            await upload(bad, lambda status: "at most 1920 pixels" in (status["fault"] or ""))
            await upload(jpeg(64), lambda status: status["picture"] and not status["fault"])
        with pytest.raises((ConnectionError, aiohttp.WSMessageTypeError)):
            await ws.send_bytes(bytes(MAX_UPLOAD_BYTES + 1))
            await answer(ws)

    server = start("browser")
    talk(server, conversation)
    assert get(server, "/").status == 200


def test_one_page_gives_its_camera_and_a_hidden_one_hands_over(start):
    async def conversation(hidden):
        assert (await answer(hidden))["upload"]
        await asyncio.to_thread(talk, server, in_view)

    async def in_view(ws):
        await answer(ws, lambda status: status["upload"])

    server = start("browser")
    talk(server, conversation)


def test_a_slow_page_is_sent_nothing_unasked_and_then_the_newest_picture(start):
    async def conversation(ws):
        first = await answer(ws, lambda status: status["picture"])
        with pytest.raises(TimeoutError):
            await ws.receive(timeout=1.5)
        second = await answer(ws, lambda status: status["picture"])
        assert second["picture"]["takenAt"] > first["picture"]["takenAt"] + 0.5

    talk(start(), conversation)


def test_the_frame_loop_goes_on_while_a_model_is_built(start, monkeypatch):
    from salcam.live import settings

    async def conversation(ws):
        await answer(ws, lambda status: status["picture"])
        build, seen = settings._build, []

        def slow(config):
            while len(seen) < 5:
                time.sleep(0.01)
            return build(config)

        monkeypatch.setattr(settings, "_build", slow)
        await ws.send_json({"set": {"view.name": "mask"}})
        while len(seen) < 5:
            seen.append(await answer(ws, lambda status: status["picture"] and status["building"]))
        await answer(ws, lambda status: status["picture"] and status["picture"]["view"] == "mask")

    talk(start(), conversation)


def test_a_change_that_keeps_the_electrodes_does_not_bring_a_faded_percept_back(start):
    def peak(status):
        return cv2.imdecode(np.frombuffer(status["jpeg"], np.uint8), cv2.IMREAD_GRAYSCALE).max()

    async def peaks_after(ws, changes):
        await ws.send_json({"set": changes})
        return [
            peak(await answer(ws, lambda status: status["picture"] and not status["building"]))
            for _ in range(4)
        ]

    async def conversation(ws):
        first = peak(await answer(ws, lambda status: status["picture"]))
        await answer(ws, lambda status: status["picture"] and peak(status) < first / 4)
        for changes in {"view.outline_width": 2.5}, {"view.strength": 0.1}, {"implant.lam": 480}:
            assert max(await peaks_after(ws, changes)) < first / 3
        assert max(await peaks_after(ws, {"stimulation.fading": False})) > first / 2

    steady = {"view.name": "phosphene", "stimulation.send": "plain", "stimulation.fading": True}
    talk(start(settings=steady | {"stimulation.fade_s": 1}), conversation)


def test_a_model_that_cannot_be_built_is_refused_and_the_settings_return(start):
    async def conversation(ws):
        await answer(ws, lambda status: status["picture"])
        await ws.send_json({"set": {"implant.name": "128x128", "implant.pitch_um": 3000}})
        assert "limit" in (await answer(ws, lambda status: status["notice"]))["notice"]
        await answer(ws, lambda status: status["settings"]["implant.name"] == "argus2")
        await answer(ws, lambda status: status["picture"])

    talk(start(), conversation)


def test_the_frame_loop_builds_no_model(start, monkeypatch):
    from salcam.prosthesis.models.model import PhospheneModel

    async def conversation(ws):
        await answer(ws, lambda status: status["picture"])
        for changes in {"implant.rho": 171}, {"implant.name": "7x9"}, {"view.name": "compare"}:
            await ws.send_json({"set": changes})
            for _ in range(3):
                await answer(ws, lambda status: status["picture"] and not status["building"])

    def noted(*arguments, **options):
        builders.add(threading.current_thread().name)
        build(*arguments, **options)

    builders, build = set(), PhospheneModel.__init__
    monkeypatch.setattr(PhospheneModel, "__init__", noted)
    talk(start(settings={"view.name": "phosphene"}), conversation)
    assert builders == {"models_0"}


def test_stopping_joins_every_thread_and_nothing_was_saved(start, webcam):
    before = set(threading.enumerate())
    server = start()
    talk(server, lambda ws: answer(ws, lambda status: status["picture"]))
    assert webcam.held
    server.end()
    assert not webcam.held
    assert set(threading.enumerate()) <= before
    assert not list(server.folder.iterdir())


def test_a_camera_is_released_before_it_is_opened_again_and_the_server_answers_meanwhile(
    start, webcam
):
    async def conversation(ws):
        source = (await answer(ws, lambda status: status["picture"]))["source"]
        running.clear()
        await asyncio.to_thread(hanging.wait, 90)
        for each in source, "demo", source, source:
            await ws.send_json({"source": each})
            assert (await answer(ws))["source"] == each
        running.set()
        await answer(ws, lambda status: status["picture"] and len(webcam.opened_on) > 1)

    def slow_read():
        if not running.is_set():
            hanging.set()
        return running.wait(90) and read()

    running, hanging = threading.Event(), threading.Event()
    running.set()
    read, webcam.read = webcam.read, slow_read
    talk(start(), conversation)
    assert not webcam.clashes
