"""The web server of ``salcam live``, from its start to Ctrl-C."""

import asyncio
import errno
import logging
import secrets
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

import cv2
from aiohttp import web

from salcam.config import Config
from salcam.core.errors import SalcamError
from salcam.live.clients import Clients
from salcam.live.guard import is_loopback
from salcam.live.routes import make_app
from salcam.live.session import Session
from salcam.live.sources import DEMO, SourceEntry, first_sources

log = logging.getLogger("salcam")


class LiveServer:
    """The page on one address. ``run`` serves it until ``stop`` is called from anywhere."""

    def __init__(
        self,
        config: Config,
        sources: Sequence[SourceEntry],
        *,
        host: str,
        port: int,
        recordings: Path,
    ) -> None:
        self._config, self._sources, self._recordings = config, sources, recordings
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
        def on_picture() -> None:
            self._soon(lambda: clients.notify())

        session = Session(self._config, self._sources, self._recordings, on_picture, self.stop)
        with session:
            clients = Clients(session, self._sources[0])
            runner = web.AppRunner(make_app(clients, self.token), shutdown_timeout=0.05)
            try:
                await runner.setup()
                await web.SockSite(runner, self._socket).start()
                await self._stopped.wait()
            finally:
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
    sources = first_sources(name)
    server = LiveServer(config, sources, host=host, port=port, recordings=recordings)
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
    if name is None and sources == [DEMO]:
        log.info("No camera was found, so this is the demo.")
    with _browser_opening(server.url) if open_page else nullcontext():
        server.run()


@contextmanager
def _browser_opening(url: str) -> Iterator[None]:
    """Open ``url`` from a child process: for some browsers, the call returns only when they end."""
    line = [sys.executable, "-I", "-c", "import sys, webbrowser; webbrowser.open(sys.argv[1])", url]
    with subprocess.Popen(line, stderr=subprocess.DEVNULL) as opener:
        try:
            yield
        finally:
            opener.terminate()
