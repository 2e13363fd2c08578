"""One source on its own thread: played in real time, and opened again after a fault."""

import io
import logging
import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from salcam.core.errors import SalcamError
from salcam.live.newest import Newest
from salcam.live.sources import Source
from salcam.media.camera import FIRST_FRAME_S, SILENCE_S, Camera
from salcam.media.source import open_source

MAX_SIDE = 1280
"""Longer pictures are shrunk to this many pixels: a page has no room for more."""
MAX_UPLOAD_BYTES = 2 * 2**20
MAX_UPLOAD_SIDE = 1920
RETRY_S = 0.5
PHOTO_S = 3.0
"""How long a photo stays in view."""

PAGE_FAULTS = {
    "denied": "The browser's camera is denied. Allow it beside the address bar.",
    "missing": "The browser's camera is missing. Plug one in.",
    "busy": "The browser's camera is busy. Close other programs that use it.",
    "unplugged": "The browser's camera was unplugged. Plug it in again.",
    "insecure": "The browser gives its camera only to localhost or HTTPS. Choose another source.",
    "no-file": "No video file is chosen. Choose one on the page.",
    "unplayable": "The browser cannot play this file. Name it to `salcam live` instead.",
}
"""What the page can report about its own camera or file."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Capture:
    rgb: np.ndarray
    taken_at: float
    """On the clock of ``time.monotonic()``."""


@dataclass(frozen=True)
class Upload:
    jpeg: bytes
    taken_at: float


class Feed:
    """Offers the newest picture of ``source`` in ``captures``, or says why not in ``fault``."""

    def __init__(self, source: Source, on_crash: Callable[[Exception], object]) -> None:
        self.source, self._on_crash = source, on_crash
        self.fault: str | None = None
        self.captures: Newest[Capture] = Newest()
        self.uploads: Newest[Upload | SalcamError] = Newest()
        """Where the page's own frames and faults come in."""
        self.stopped = threading.Event()
        self.thread = threading.Thread(target=self._run, name="feed", daemon=True)
        self.thread.start()

    def _run(self) -> None:
        read = {"camera": self._camera, "file": self._file, "page": self._page}[self.source.kind]
        while not self.stopped.is_set():
            try:
                with closing(read()) as captures:
                    for capture in captures:
                        if self.stopped.is_set():
                            return
                        self._report(None)
                        self.captures.put(capture)
            except SalcamError as error:
                self._report(str(error))
                self.stopped.wait(RETRY_S)
            except Exception as error:
                self._on_crash(error)
                return

    def _report(self, fault: str | None) -> None:
        if fault != self.fault and not self.stopped.is_set():
            log.warning(fault or f"{self.source.label} is live again.")
        self.fault = fault

    def _camera(self) -> Generator[Capture]:
        with Camera(str(self.source.target)) as camera:
            for frame in camera:
                # A camera that is still frozen gives its one picture again each time it is opened.
                if frame.time_s or not self.fault:
                    yield Capture(_fit(frame.rgb), camera.first_frame_at + frame.time_s)

    def _file(self) -> Generator[Capture]:
        """One pass through a video at its own speed, or through photos as slides."""
        due, last_time_s, gap_s = time.monotonic(), 0.0, 1 / 30
        shown = None
        with open_source(self.source.target) as frames:
            for frame in frames:
                rgb = _fit(frame.rgb)
                if shown is not None:
                    gap_s = PHOTO_S if frame.still else frame.time_s - last_time_s
                    due = max(due + gap_s, time.monotonic() - 0.5)  # a stall is not made up for
                    yield from self._hold(shown, due, gap_s)
                elif frame.still:
                    gap_s = PHOTO_S
                shown, last_time_s = rgb, frame.time_s
                yield Capture(rgb, time.monotonic())
        if shown is None:
            raise SalcamError(f"{self.source.label} holds no pictures. Choose another source.")
        yield from self._hold(shown, due + gap_s, gap_s)

    def _hold(self, rgb: np.ndarray, until: float, gap_s: float) -> Generator[Capture]:
        """Wait for the next frame. Over a long gap repeat this one, so that controls still act."""
        while gap_s > 0.25 and until - time.monotonic() > 0.05 and not self.stopped.wait(1 / 30):
            yield Capture(rgb, time.monotonic())
        self.stopped.wait(until - time.monotonic())

    def _page(self) -> Generator[Capture]:
        patience = FIRST_FRAME_S
        while upload := self.uploads.take(patience):
            if isinstance(upload, SalcamError):
                raise upload
            yield Capture(_fit(_decode(upload.jpeg)), upload.taken_at)
            patience = SILENCE_S
        raise SalcamError(
            self.fault or "The browser sends no pictures. Show the page, and allow its camera."
        )


def _decode(jpeg: bytes) -> np.ndarray:
    try:
        with Image.open(io.BytesIO(jpeg), formats=["JPEG"]) as header:
            fits = max(header.size) <= MAX_UPLOAD_SIDE
    except (OSError, Image.DecompressionBombError):
        fits = False
    bgr = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR) if fits else None
    if bgr is None:
        raise SalcamError(f"The page must send JPEG frames of at most {MAX_UPLOAD_SIDE} pixels.")
    return cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)


def _fit(rgb: np.ndarray) -> np.ndarray:
    while (side := max(rgb.shape[:2])) > MAX_SIDE:
        scale = max(MAX_SIDE / side, 0.5)  # a linear filter skips no pixel down to one half
        size = [max(round(length * scale), 1) for length in rgb.shape[1::-1]]
        rgb = cv2.resize(rgb, size, interpolation=cv2.INTER_LINEAR)
    return rgb
