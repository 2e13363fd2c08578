"""The machine's cameras: listed by name, and read so that a slow reader never sees the past."""

import functools
import os
import sys
import threading
import time
from collections.abc import Generator
from dataclasses import dataclass

import cv2
import numpy as np
from cv2_enumerate_cameras import enumerate_cameras

from salcam.core.errors import SalcamError
from salcam.core.frame import Frame
from salcam.media.base import Source

FIRST_FRAME_S = 5.0
"""How long a camera may take to wake."""
SILENCE_S = 2.0
"""How long a running camera may go without a new picture."""
RELEASE_S = 0.5
"""How long closing waits for a driver that hangs."""

# A camera's number means something only to the back end that listed it.
_BACKEND = {"win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_V4L2)
_hung_readers: dict[int, threading.Thread] = {}
"""By camera number, the threads that were still inside the driver when their camera was closed."""


@dataclass(frozen=True)
class CameraInfo:
    index: int
    name: str
    path: str | None = None

    def __str__(self) -> str:
        return f"Camera {self.index} ({self.name})"


def list_cameras() -> list[CameraInfo]:
    """The cameras now plugged in, by number. None of them is switched on."""
    found = (CameraInfo(each.index, each.name, each.path) for each in enumerate_cameras(_BACKEND))
    return sorted(found, key=lambda camera: camera.index)


def find_camera(which: int | str) -> CameraInfo | None:
    """The camera with this number, device or name, or else the first whose name contains it."""
    cameras, wanted = list_cameras(), str(which).casefold()
    if wanted.isdecimal():
        return next((each for each in cameras if each.index == int(wanted)), None)
    matches = [each for each in cameras if wanted in each.name.casefold() or wanted == each.path]
    return min(matches, key=lambda each: each.name.casefold() != wanted, default=None)


@functools.cache
def prompt_for_access() -> None:
    """Call this on the main thread before a camera is opened on another.

    macOS asks the user for permission only when a camera is first opened on the main thread.
    """
    if sys.platform == "darwin":
        cv2.VideoCapture(0, _BACKEND).release()


class Camera(Source):
    """A camera, by number or name. Iterating gives its newest frame each time.

    Raises SalcamError when the camera is missing, denied or busy, and from the loop when it is
    unplugged or freezes. Leaving a ``with`` block or a ``for`` loop frees the camera.
    ``first_frame_s`` is how long it may take to wake.
    """

    def __init__(self, which: int | str, first_frame_s: float = FIRST_FRAME_S) -> None:
        super().__init__()
        self._first_frame_s = first_frame_s
        info = find_camera(which)
        self.label = str(info or f"Camera {which}")
        self.first_frame_at = 0.0
        """``time.monotonic()`` at ``time_s`` 0."""
        self._capture = self._open(which, info)
        self._changed = threading.Condition()
        self._newest: tuple[np.ndarray, float] | None = None
        self._closed = self._lost = False
        self._reader = threading.Thread(target=self._read, name="camera", daemon=True)
        self._reader.start()

    def _open(self, which: int | str, info: CameraInfo | None) -> cv2.VideoCapture:
        # A number may open although no list shows it. From 100 on, OpenCV takes it for a back end.
        if info or (str(which).isdecimal() and int(which) < 100):
            getattr(cv2.utils, "logging", cv2).setLogLevel(0)  # the errors below say it better
            self._index = info.index if info else int(which)
            self._await_release()
            capture = cv2.VideoCapture(self._index, _BACKEND)
            if capture.isOpened():
                return capture
            capture.release()
        if info is None:
            raise SalcamError(
                f"{self.label} is missing. Plug it in; `salcam devices` lists the cameras."
            )
        if sys.platform == "linux" and info.path and not os.access(info.path, os.R_OK | os.W_OK):
            raise SalcamError(
                f"Access to {self.label} is denied. Add your user to the group that owns "
                f"{info.path} (usually video), and log in again."
            )
        raise self._busy()

    def _await_release(self) -> None:
        if reader := _hung_readers.get(self._index):
            reader.join(RELEASE_S)
            if reader.is_alive():
                raise SalcamError(f"{self.label} does not answer. Wait, or plug it in again.")

    def _busy(self) -> SalcamError:
        return SalcamError(
            f"{self.label} is busy or blocked. Close other programs that use it, and allow the "
            "camera in the system's privacy settings."
        )

    def _read(self) -> None:
        """Drain the driver's queue as fast as it fills."""
        previous = None
        try:
            while not self._closed:
                # Not read(): on Windows a busy camera makes it return True and an unfilled frame.
                ok, bgr = self._capture.retrieve() if self._capture.grab() else (False, None)
                now = time.monotonic()
                if not ok or bgr is None:
                    return
                # A sensor's noise makes every real frame differ; some back ends repeat the last
                # frame after an unplug.
                if previous is not None and np.array_equal(bgr, previous):
                    time.sleep(0.005)
                    continue
                previous = bgr
                with self._changed:
                    self.first_frame_at = self.first_frame_at or now
                    self._newest = bgr, now - self.first_frame_at
                    self._changed.notify()
        finally:
            self._capture.release()
            with self._changed:
                self._lost = True
                self._changed.notify()

    def _frames(self) -> Generator[Frame]:
        try:
            while newest := self._take():
                yield Frame(cv2.cvtColor(newest[0], cv2.COLOR_BGR2RGB), newest[1])
        finally:
            self.close()

    def _take(self) -> tuple[np.ndarray, float] | None:
        with self._changed:
            timeout_s = SILENCE_S if self.first_frame_at else self._first_frame_s
            self._changed.wait_for(lambda: self._newest or self._lost or self._closed, timeout_s)
            newest, self._newest = self._newest, None
        if self._closed:
            return None
        if newest:
            return newest
        if not self.first_frame_at:
            raise self._busy()
        if self._lost:
            raise SalcamError(f"{self.label} was unplugged or has stopped. Plug it in again.")
        raise SalcamError(f"{self.label} is frozen. Open its shutter, or plug it in again.")

    def stop(self) -> None:
        """End a loop over the frames, from any thread, without waiting for the driver."""
        with self._changed:
            self._closed = True
            self._changed.notify()

    def close(self) -> None:
        """Free the camera. May be called from any thread, and ends a loop over the frames."""
        self.stop()
        if _hung_readers.get(self._index) is not self._reader:
            self._reader.join(RELEASE_S)
            if self._reader.is_alive():  # it frees the camera when the driver returns
                _hung_readers[self._index] = self._reader
