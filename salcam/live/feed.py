"""One source, played in real time and opened again after a fault."""

import io
import logging
import threading
import time
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from salcam.core.errors import SalcamError
from salcam.core.resize import fitted
from salcam.live.newest import Newest
from salcam.live.sources import BROWSER, PHONE, SourceEntry
from salcam.media.base import PartlyRead
from salcam.media.camera import FIRST_FRAME_S, SILENCE_S, Camera
from salcam.media.source import open_source

STALE_S = 1.0
"""A picture older than this is not live."""
MAX_SIDE = 1280
"""Longer pictures are shrunk to this many pixels: a page has no room for more."""
MAX_UPLOAD_BYTES = 2 * 2**20
MAX_UPLOAD_SIDE = 1920
RETRY_S = 0.5
REPEAT_S = 1 / 30
"""How often a picture that stays is given again, so that the controls still act on it."""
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
    "no-picture": (
        "This file holds only sound, or video that the browser cannot decode, such as HEVC. "
        "If it is a video, name it to `salcam live` instead."
    ),
    "hidden": "Paused: the page that supplies the picture is hidden. Bring it back into view.",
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
    """Offers a source's newest frame in ``captures``, or says why not in ``fault``.

    The source is the first of ``sources`` that gives a frame, or else the last.
    """

    def __init__(self, sources: Sequence[SourceEntry], frozen: bool = False) -> None:
        self.source, *self._fallbacks = sources
        self.fault: str | None = None
        self.warning: str | None = None
        """What is wrong although frames come, such as a broken file in a folder."""
        self.captures: Newest[Capture] = Newest()
        self.uploads: Newest[Upload | SalcamError] = Newest()
        """Where the page's own frames and faults come in."""
        self.frozen = frozen
        """While set, ``take`` repeats its last frame, and a file waits where it is."""
        self._taken: Capture | None = None
        self._stopped = threading.Event()
        self._camera: Camera | None = None
        self._first_refusal: str | None = None

    def take(self) -> Capture | None:
        """The next frame to show, or None if none comes soon. For one thread."""
        if self.frozen and self._taken:
            self._stopped.wait(self._taken.taken_at + REPEAT_S - time.monotonic())
            capture: Capture | None = Capture(self._taken.rgb, time.monotonic())
        else:
            capture = self.captures.take(0.05)
        self._taken = capture or self._taken
        return capture

    def stop(self) -> None:
        """Make ``run`` release the source and return. Does not wait for that."""
        self._stopped.set()
        self.uploads.put(SalcamError("Stopped."))  # ends a wait for the page's next frame
        if camera := self._camera:
            camera.stop()

    def run(self) -> None:
        readers = {"camera": self._read_camera, "file": self._read_file, "page": self._read_page}
        while not self._stopped.is_set():
            try:
                with closing(readers[self.source.kind]()) as captures:
                    for capture in captures:
                        if self._stopped.is_set():
                            return
                        self._fallbacks.clear()
                        self._report(None)
                        self.captures.put(capture)
            except SalcamError as error:
                if self._fallbacks:
                    self._fall_back(str(error))
                else:
                    self._report(str(error))
                    self._stopped.wait(RETRY_S)

    def _fall_back(self, refusal: str) -> None:
        self._first_refusal = self._first_refusal or refusal
        self.source = self._fallbacks.pop(0)
        self._warn(f"{self._first_refusal} The source is now {self.source.label}.")

    def _report(self, fault: str | None) -> None:
        if fault != self.fault and not self._stopped.is_set():
            log.warning(fault or f"{self.source.label} is live again.")
        self.fault = fault

    def _warn(self, warning: str | None) -> None:
        if warning and warning != self.warning:
            log.warning(warning)
        self.warning = warning

    def _read_camera(self) -> Generator[Capture]:
        # A Raspberry Pi lists several devices that never give a frame: spend less time on each.
        searching = self._first_refusal and self._fallbacks
        with Camera(str(self.source.target), SILENCE_S if searching else FIRST_FRAME_S) as camera:
            self._camera = camera
            if self._stopped.is_set():
                return
            for frame in camera:
                # A camera that is still frozen gives its one picture again each time it is opened.
                if frame.time_s or not self.fault:
                    yield Capture(_limited(frame.rgb), camera.first_frame_at + frame.time_s)

    def _read_file(self) -> Generator[Capture]:
        """One pass through a video at its own speed, or through photos as slides."""
        due, last_time_s, gap_s = time.monotonic(), 0.0, 1 / 30
        shown = None
        try:
            with open_source(self.source.target) as frames:
                for frame in frames:
                    rgb = _limited(frame.rgb)
                    if shown is not None:
                        gap_s = PHOTO_S if frame.still else frame.time_s - last_time_s
                        due = max(due + gap_s, time.monotonic() - 0.5)  # a stall is not made up for
                        yield from self._hold(shown, due, gap_s)
                        while self.frozen and not self._stopped.wait(REPEAT_S):
                            due = time.monotonic()
                    elif frame.still:
                        gap_s = PHOTO_S
                    shown, last_time_s = rgb, frame.time_s
                    yield Capture(rgb, time.monotonic())
        except PartlyRead as error:
            self._warn(str(error))
        else:
            if not self._first_refusal:
                self._warn(None)  # the broken file was mended or removed
        if shown is None:
            raise SalcamError(f"{self.source.label} holds no pictures. Choose another source.")
        yield from self._hold(shown, due + gap_s, gap_s)

    def _hold(self, rgb: np.ndarray, until: float, gap_s: float) -> Generator[Capture]:
        """Wait for the next frame. Over a long gap, repeat this one."""
        while gap_s > 0.25 and until - time.monotonic() > 0.05 and not self._stopped.wait(REPEAT_S):
            yield Capture(rgb, time.monotonic())
        self._stopped.wait(until - time.monotonic())

    def _read_page(self) -> Generator[Capture]:
        timeout_s = FIRST_FRAME_S
        while upload := self.uploads.take(timeout_s):
            if isinstance(upload, SalcamError):
                raise upload
            yield Capture(_limited(_decode(upload.jpeg)), upload.taken_at)
            timeout_s = SILENCE_S
        if self.source is PHONE:
            raise SalcamError(
                self.fault or "No phone sends pictures. Scan the QR code, and allow its camera."
            )
        advice = "allow its camera" if self.source is BROWSER else "choose its file again"
        raise SalcamError(
            self.fault or f"The browser sends no pictures. Show the page, and {advice}."
        )


def _decode(jpeg: bytes) -> np.ndarray:
    try:
        with Image.open(io.BytesIO(jpeg), formats=["JPEG"]) as header:
            fits = max(header.size) <= MAX_UPLOAD_SIDE
    except OSError, Image.DecompressionBombError:
        fits = False
    bgr = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR) if fits else None
    if bgr is None:
        raise SalcamError(f"The page must send JPEG frames of at most {MAX_UPLOAD_SIDE} pixels.")
    return cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)


def _limited(rgb: np.ndarray) -> np.ndarray:
    while (side := max(rgb.shape[:2])) > MAX_SIDE:
        side = max(MAX_SIDE, (side + 1) // 2)  # by halves, which is quickest and skips no pixel
        rgb = fitted(rgb, side, side)
    return rgb
