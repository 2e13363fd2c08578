"""Starts the live page, and ends it promptly."""

import asyncio
import errno
import logging
import os
import secrets
import signal
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import cv2
from aiohttp import web

from salcam.config import Config
from salcam.core.errors import SalcamError
from salcam.live.guard import is_loopback
from salcam.live.routes import make_app
from salcam.live.show import Show
from salcam.live.sources import DEMO, Source, first_source
from salcam.live.viewer import Audience

CLOSING_S = 0.7
"""How long the threads get to end."""

log = logging.getLogger("salcam")


class LiveServer:
    """The page on one address. ``run`` serves it until ``stop`` is called from anywhere."""

    def __init__(
        self, config: Config, source: Source, *, host: str, port: int, recordings: Path
    ) -> None:
        self._config, self._source, self._recordings = config, source, recordings
        self._socket = _listen(host, port)
        address, self.port = self._socket.getsockname()[:2]
        self.token = None if is_loopback(address) else secrets.token_urlsafe(16)
        address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
        name = f"[{address}]" if ":" in address else address
        self.url = f"http://{name}:{self.port}/" + (f"?token={self.token}" if self.token else "")
        self._loop = asyncio.new_event_loop()
        self._stopped = asyncio.Event()
        self._crash: Exception | None = None

    def run(self) -> None:
        with self._socket, asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._serve())
        if self._crash:
            raise self._crash

    def stop(self, crash: Exception | None = None) -> None:
        self._crash = self._crash or crash
        self._soon(self._stopped.set)

    def _soon(self, job: Callable[[], Any]) -> None:
        with suppress(RuntimeError):  # the loop has ended
            self._loop.call_soon_threadsafe(job)

    async def _serve(self) -> None:
        def tell() -> None:
            for viewer in audience.viewers:
                viewer.news.set()

        show = Show(
            self._config, self._source, self._recordings, lambda: self._soon(tell), self.stop
        )
        audience = Audience(show, self._source)
        runner = web.AppRunner(make_app(audience, self.token), shutdown_timeout=0.05)
        try:
            await runner.setup()
            await web.SockSite(runner, self._socket).start()
            await self._stopped.wait()
        finally:
            show.close(CLOSING_S)
            await runner.cleanup()


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:  # TypeError: a name that no host can have
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise SalcamError(
                f"Port {port} is busy: is salcam already running? Stop that program, or choose "
                "another port with --port (0 takes any free one)."
            ) from None
        raise SalcamError(
            f"Cannot listen on {host!r}, port {port}: {error}. Check --host and --port."
        ) from None


def serve(
    config: Config, name: str | None, *, host: str, port: int, recordings: Path, open_page: bool
) -> None:
    """Run ``salcam live`` until Ctrl-C."""
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    logging.getLogger("aiohttp.access").disabled = True  # its lines would hold the token
    cv2.setNumThreads(1)  # the pictures are small, and the other cores have work of their own
    source = first_source(name)
    server = LiveServer(config, source, host=host, port=port, recordings=recordings)
    stops = [signal.SIGINT, signal.SIGTERM]  # Ctrl-C, and `docker stop`
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        stops.append(signal.SIGHUP)  # a closed terminal, unless under nohup
    for stop in stops:
        signal.signal(stop, lambda *_: server.stop())
    print(f"salcam is live at {server.url} (Ctrl-C stops it)", flush=True)
    if server.token:
        log.info(
            "It is open to the network, unencrypted, for whoever has the token. From another "
            "machine, put this one's name or address in the URL."
        )
    if name is None and source is DEMO:
        log.info("No camera was found, so this is the demo.")
    if open_page:  # on a thread: a text browser would not return
        threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
    server.run()
    if threading.active_count() > 1:
        # A compiler, a slow network or a hung driver is still at work. Nothing is left to save,
        # and Python's own exit would wait for it or crash under it.
        os._exit(0)
