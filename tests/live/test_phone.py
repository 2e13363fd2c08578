"""A phone as the camera. Every connection goes to the test's own server, on loopback."""

import hashlib
import http.client
import re
import socket
import ssl
from types import SimpleNamespace
from urllib.parse import urlsplit

import cv2
import numpy as np
import psutil
import pytest

from salcam.core.errors import SalcamError
from salcam.live.phone import local_addresses
from tests.live.client import get
from tests.live.pages import LIVE, NETWORK, SCREEN_SHARE, near, point_at, show, violations

expect = pytest.importorskip("playwright.sync_api", reason="needs playwright").expect

from benchmarks.browser import PHONE, salcam_live  # noqa: E402

WATCH_PHONE = """
    const ask = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
    navigator.mediaDevices.getUserMedia = async (wish) => {
        window.wish = wish;
        return (window.stream = await ask(wish));
    };
    window.locks = 0;
    navigator.wakeLock.request = async () => (locks++, {release: () => locks--});
    Element.prototype.requestFullscreen = undefined;  // as on an iPhone
"""


def scanned(grey):
    return cv2.QRCodeDetectorAruco().detectAndDecode(grey)[0]


def interfaces(monkeypatch, down=(), **addresses):
    def entry(address):
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        return [SimpleNamespace(family=family, address=address)]

    states = {name: SimpleNamespace(isup=name not in down) for name in addresses}
    monkeypatch.setattr(psutil, "net_if_stats", lambda: states)
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: {n: entry(a) for n, a in addresses.items()})
    monkeypatch.setattr(socket, "socket", None)


def test_the_address_of_the_wifi_comes_first_and_is_found_without_a_socket(monkeypatch):
    useless = {"lo": "127.0.0.1", "eth0": "192.168.9.9", "eth1": "169.254.3.3", "eth2": "fe80::1"}
    interfaces(monkeypatch, ["eth0"], docker0="172.17.0.1", wlan0="10.0.0.7", **useless)
    assert local_addresses() == ["10.0.0.7", "172.17.0.1"]
    interfaces(monkeypatch, ["eth0"], **useless)
    with pytest.raises(SalcamError, match="no network"):
        local_addresses()


def test_the_terminal_shows_the_code_and_the_certificate_and_the_token_is_needed():
    with salcam_live("--phone", "--host", "127.0.0.1", "--stage", "histogram") as command:
        rows = [line for line in command.output.splitlines() if line.startswith("█")]
        halves = [[[c in lit for c in row] for lit in ("█▀", "█▄")] for row in rows]
        modules = np.concatenate(halves).astype(np.uint8) * 255
        code = np.pad(modules.repeat(6, 0).repeat(6, 1), 12, constant_values=255)
        assert scanned(code) == command.phone_url

        url = urlsplit(command.phone_url)
        for query, status in ("", 403), (url.query, 200):
            accepting = ssl._create_unverified_context()
            connection = http.client.HTTPSConnection(url.hostname, url.port, context=accepting)
            connection.request("GET", f"/qr?{query}")
            certificate = connection.sock.getpeercert(binary_form=True)
            assert connection.getresponse().status == status
            connection.close()
        assert hashlib.sha256(certificate).digest().hex(":").upper() in command.output
        assert get(command, "/").status == 403
        assert "Traceback" not in command.output


def test_a_phone_feeds_the_laptop_turns_and_chooses(page, new_page, start, colour, chosen, until):
    server = start("phone", NETWORK | {"view.name": "highlight"}, phone=True)
    page.goto(server.url)
    code = page.get_by_role("img", name="QR code")
    until(lambda: code.evaluate("(image) => image.naturalWidth"))
    url = scanned(cv2.imdecode(np.frombuffer(code.screenshot(), np.uint8), cv2.IMREAD_GRAYSCALE))
    assert url == server.phone_urls[0]
    assert violations(page) == []

    phone = new_page(**PHONE)
    phone.add_init_script(WATCH_PHONE)
    show(phone, SimpleNamespace(url=url))
    page.wait_for_selector(LIVE)
    assert near(colour(0, 0.5, 0.5), (0, 0, 230))  # the browser's disc, not the laptop's
    assert phone.evaluate("[wish.video.facingMode.ideal, locks]") == ["environment", 1]
    assert phone.evaluate(SCREEN_SHARE) > 0.99
    assert violations(phone) == []
    phone.touchscreen.tap(*point_at(phone, 0.45, 0.55))
    assert until(lambda: chosen) == [(0.45, 0.55, None)]
    expect(page.locator("#choice")).to_have_text(re.compile("Following|Found"))

    phone.set_viewport_size({"width": 640, "height": 360})
    phone.evaluate("stream.getTracks()[0].applyConstraints({width: 180, height: 240})")
    expect(page.locator("canvas")).to_have_attribute("width", "180")
    assert phone.evaluate(SCREEN_SHARE) > 0.99
    expect(page.locator("#choice")).to_have_text(re.compile("Following|Found"))

    page.get_by_label("Source", exact=True).select_option("demo")
    until(lambda: phone.evaluate("!stream.active && locks === 0"))
    page.get_by_label("Source", exact=True).select_option("phone")
    until(lambda: phone.evaluate("stream.active"))
    phone.close()
    expect(code).to_be_visible()


def test_a_phone_that_refuses_the_websocket_works_by_plain_requests(new_page, start, until):
    server, phone = start("phone", phone=True), new_page(**PHONE)
    phone.add_init_script("""
        window.WebSocket = class extends WebSocket {
            constructor(url) { super(url.replace("/stream", "/no-such-route")); }
        };
    """)
    phone.goto(server.phone_urls[0])
    phone.wait_for_selector(LIVE)
    phone.keyboard.press("v")
    expect(phone.locator("canvas")).to_have_count(1)
    server.end()
    expect(phone.locator("#veil")).to_contain_text("new address")
