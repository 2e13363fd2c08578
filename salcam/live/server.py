"""The web server of ``salcam live``, from its start to Ctrl-C."""

import asyncio
import errno
import logging
import secrets
import signal
import socket
import ssl
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path

import click
import cv2
from aiohttp import web

from salcam.config import Config
from salcam.core.errors import SalcamError
from salcam.live.clients import Clients
from salcam.live.guard import is_loopback
from salcam.live.routes import make_app
from salcam.live.session import Session
from salcam.live.sources import DEMO, PHONE, SourceEntry, first_sources
from salcam.replay.choices import Point

LOOPBACK, EVERYWHERE = "127.0.0.1", "0.0.0.0"
STOP_POLL_S = 0.05

log = logging.getLogger("salcam")


class LiveServer:
    """The page. ``run`` serves it until ``stop`` is called from anywhere.

    With ``phone``, ``host`` and ``port`` speak HTTPS, at ``phone_urls``. The page for this machine
    is then on a free port of loopback, where a browser needs no certificate.
    """

    def __init__(
        self,
        config: Config,
        sources: Sequence[SourceEntry],
        *,
        host: str,
        port: int,
        recordings: Path,
        points: Sequence[Point] = (),
        phone: bool = False,
    ) -> None:
        self._config, self._sources, self._points = config, sources, points
        self._recordings = recordings
        with ExitStack() as sockets:
            listener = sockets.enter_context(_listen(host, port))
            address, self.port = listener.getsockname()[:2]
            self.token = secrets.token_urlsafe(16) if phone or not is_loopback(address) else None
            self._listeners: dict[socket.socket, ssl.SSLContext | None] = {}
            self.phone_urls: list[str] = []
            if phone:
                from salcam.live.phone import local_addresses, make_certificate

                addresses = local_addresses() if address == EVERYWHERE else [address]
                self._listeners[listener], self.fingerprint = make_certificate(addresses)
                self.phone_urls = [self._url("https", each, self.port) for each in addresses]
                listener = sockets.enter_context(_listen(LOOPBACK, 0))
            self._listeners[listener] = None
            self.url = self._url("http", *listener.getsockname()[:2])
            self._sockets = sockets.pop_all()
        self._stopped = False
        self._crash: Exception | None = None

    def _url(self, scheme: str, address: str, port: int) -> str:
        address = {EVERYWHERE: LOOPBACK, "::": "::1"}.get(address, address)
        name = f"[{address}]" if ":" in address else address
        return f"{scheme}://{name}:{port}/" + (f"?token={self.token}" if self.token else "")

    def run(self) -> None:
        with self._sockets:
            asyncio.run(self._serve())
        if self._crash:
            raise self._crash

    def stop(self, crash: Exception | None = None) -> None:
        self._crash = self._crash or crash
        self._stopped = True

    async def _serve(self) -> None:
        loop = asyncio.get_running_loop()

        def on_picture() -> None:
            loop.call_soon_threadsafe(lambda: clients.notify())

        session = Session(
            self._config, self._sources, self._points, self._recordings, on_picture, self.stop
        )
        with session:
            clients = Clients(session, self._sources[0], next(iter(self.phone_urls), None))
            runner = web.AppRunner(make_app(clients, self.token), shutdown_timeout=0.05)
            try:
                await runner.setup()
                for listener, tls in self._listeners.items():
                    await web.SockSite(runner, listener, ssl_context=tls).start()
                # Polled: a signal's handler runs only when this thread wakes, and a signal that
                # comes as it falls asleep, or that another thread receives, does not wake it.
                while not self._stopped:
                    await asyncio.sleep(STOP_POLL_S)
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
    config: Config,
    name: str | None,
    *,
    host: str | None,
    port: int,
    recordings: Path,
    points: Sequence[Point],
    phone: bool,
    open_page: bool,
) -> None:
    """Run ``salcam live`` until Ctrl-C."""
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    logging.getLogger("aiohttp.access").disabled = True  # its lines would hold the token
    cv2.setNumThreads(1)  # the pictures are small, and the other cores have work of their own
    sources = [PHONE] if phone and name is None else first_sources(name)
    if host is None:
        host = EVERYWHERE if phone else LOOPBACK
    server = LiveServer(
        config, sources, host=host, port=port, recordings=recordings, points=points, phone=phone
    )
    stops = [signal.SIGINT, signal.SIGTERM]  # Ctrl-C, and `docker stop`
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        stops.append(signal.SIGHUP)  # a closed terminal, unless under nohup
    for stop in stops:
        signal.signal(stop, lambda *_: server.stop())
    if phone:
        click.echo(_phone_instructions(server))
    print(f"salcam is live at {server.url} (Ctrl-C stops it)", flush=True)
    if server.token and not phone:
        log.info(
            "It is open to the network, unencrypted, for whoever has the token. From another "
            "machine, put this one's name or address in the URL."
        )
    if name is None and sources == [DEMO]:
        log.info("No camera was found, so this is the demo.")
    with _browser_opening(server.url) if open_page else nullcontext():
        server.run()


def _phone_instructions(server: LiveServer) -> str:
    from salcam.live.phone import qr_text

    url, *others = server.phone_urls
    lines = [
        qr_text(url),
        f"On a phone on the same network, scan this code or open {url}",
        *(f"If that does not answer, try {other}" for other in others),
        "The phone warns that it does not know the certificate, which salcam has just made: go on.",
        f"Its SHA-256 fingerprint is {server.fingerprint}",
        "Frames cross the local network, encrypted, to whoever has the token.",
    ]
    return "\n".join(lines)


@contextmanager
def _browser_opening(url: str) -> Iterator[None]:
    """Open ``url`` from a child process: for some browsers, the call returns only when they end."""
    line = [sys.executable, "-I", "-c", "import sys, webbrowser; webbrowser.open(sys.argv[1])", url]
    with subprocess.Popen(line, stderr=subprocess.DEVNULL) as opener:
        try:
            yield
        finally:
            opener.terminate()
