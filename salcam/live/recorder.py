"""Records what the page shows, without holding up the frame loop."""

import os
import time
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from salcam.core.errors import SalcamError
from salcam.live.feed import STALE_S
from salcam.live.newest import Newest
from salcam.media.settings import OutputSettings

if TYPE_CHECKING:
    from salcam.media.recording import RecordingWriter

SIZE = 1280, 800
"""Holds the compare sheet and a 720p frame unshrunk, as view and source may change midway."""
_JOIN_S = 1 / 30  # what is left of a gap that is cut out


def stamped_name(ending: str = "") -> str:
    return time.strftime(f"salcam-%Y%m%d-%H%M%S{ending}")


class Recorder:
    """One new video in ``folder``, written by ``run`` until ``stop``.

    Pictures keep their times, so dropping some is harmless. Where none comes for ``STALE_S``,
    the recording pauses, so that the file never shows a frozen picture as if it were live.
    """

    def __init__(self, folder: Path, settings: OutputSettings) -> None:
        self.path: Path | None = None
        """Set when the file is closed, if it holds any picture."""
        self.duration_s = 0.0
        """The length of what is written so far."""
        self.fault: str | None = None
        self._folder, self._settings, self._stem = folder.resolve(), settings, stamped_name()
        self._pictures: Newest[tuple[np.ndarray, float]] = Newest()
        self._started_at = self._added_at = time.monotonic()
        self._stopped_at: float | None = None

    @property
    def running(self) -> bool:
        return self._stopped_at is None

    @property
    def paused(self) -> bool:
        return time.monotonic() - self._added_at > STALE_S

    def add(self, picture: np.ndarray, taken_at: float) -> None:
        """Offer an RGB or grey picture, with its time on the clock of ``time.monotonic()``."""
        self._added_at = time.monotonic()
        self._pictures.put((picture, taken_at))

    def stop(self) -> None:
        self._stopped_at = self._stopped_at or time.monotonic()

    def run(self) -> str:
        """Write the file, and return a message that says what it holds."""
        writer = None
        try:
            with self._create() as writer:
                self._write(writer)
        except SalcamError as error:
            self.fault = str(error)
        finally:
            self.stop()
        if writer and writer.frames:
            if not writer.path.exists():
                return f"{writer.path} was moved or deleted while it was being recorded."
            self.duration_s, self.path = writer.duration_s, writer.path
        return self.fault or self._summary()

    def _create(self) -> RecordingWriter:
        from salcam.media.recording import RecordingWriter

        path, number = self._folder / f"{self._stem}.mp4", 1
        while True:
            try:
                return RecordingWriter(path, self._settings, size=SIZE)
            except SalcamError:
                if not os.path.lexists(path):
                    raise
            number += 1  # another recording began in the same second
            path = self._folder / f"{self._stem}-{number}.mp4"

    def _write(self, writer: RecordingWriter) -> None:
        time_s, last_at = 0.0, None
        while (item := self._pictures.take(0.05)) or self.running:
            if item:
                picture, taken_at = item
                if last_at is not None:
                    time_s += taken_at - last_at if taken_at - last_at <= STALE_S else _JOIN_S
                last_at = taken_at
                writer.write(picture, time_s)
                self.duration_s = writer.duration_s

    def _summary(self) -> str:
        if not (self.path and self._stopped_at):
            return "Nothing was recorded: no picture came."
        saved = f"Saved {self.duration_s:.1f} s as {self.path}"
        missing_s = self._stopped_at - self._started_at - self.duration_s
        if missing_s > STALE_S:
            return f"No picture came for {missing_s:.0f} s, which the recording leaves out. {saved}"
        return saved
