"""A live recording, which cannot be taken again and so must survive any fault."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

import av
import numpy as np

from salcam.core.errors import SalcamError
from salcam.media.base import Source
from salcam.media.encoder import FORMATS, Encoder
from salcam.media.files import VIDEO_LIMIT
from salcam.media.output import cannot_write, writing
from salcam.media.settings import OutputSettings

_MP4 = FORMATS[".mp4"]
_FRAGMENTED = {
    "movflags": "empty_moov+default_base_moof",
    "frag_duration": "500000",  # microseconds
    "flush_packets": "1",
}


class _Pending(bytearray):
    """What the muxer has made and the file does not yet hold."""

    write = bytearray.extend


class RecordingWriter:
    """Writes a new fragmented MP4 of ``size`` (width, height), which plays at every moment.

    The file is made at once, under its final name, and grows by a whole fragment every half
    second. A fault raises ``SalcamError``, which says what was kept, and closes the writer.
    A file that holds no picture is removed; nothing else ever is.
    """

    def __init__(
        self, path: str | os.PathLike[str], settings: OutputSettings, size: tuple[int, int]
    ) -> None:
        self.path = Path(path)
        self.frames = 0
        """How many pictures the file holds. Until it is closed, the last half second is not in."""
        self.duration_s = 0.0
        """How long they play."""
        VIDEO_LIMIT.check(self.path, *size)
        self._pending, self._muxed, self._whole_bytes = _Pending(), 0, 0
        self._container = av.open(self._pending, "w", _MP4.muxer, container_options=_FRAGMENTED)
        self._encoder = Encoder(self._container, _MP4, settings, size, Source.rate, low_delay=True)
        with writing(self.path):
            self._file = self.path.open("xb", buffering=0)

    def write(self, picture: np.ndarray, time_s: float) -> None:
        """Add an RGB or grey picture, fitted into the file's size. The first sets time zero."""
        with self._keeping_what_plays():
            for packet in self._encoder.encode(picture, time_s):
                start = packet.pts or 0
                packet.duration = self._encoder.gap_ticks  # a guess, which the next one corrects
                self._container.mux(packet)  # may end the fragment before this packet
                self._append(start)
                self._muxed += 1

    def close(self) -> None:
        if self._file.closed:
            return
        with self._keeping_what_plays():
            self._container.close()
            self._append(self._encoder.last_ticks + self._encoder.gap_ticks)
            os.fsync(self._file.fileno())
        self._release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _append(self, end_ticks: int) -> None:
        if not self._pending:
            return
        while self._pending:
            del self._pending[: self._file.write(self._pending)]
        self._whole_bytes = self._file.tell()
        if self._muxed:
            self.frames, self.duration_s = self._muxed, end_ticks / _MP4.ticks_per_s

    @contextmanager
    def _keeping_what_plays(self) -> Iterator[None]:
        try:
            yield
        except (av.FFmpegError, OSError, MemoryError) as error:
            with suppress(OSError):
                self._file.truncate(self._whole_bytes)  # players stumble on half a fragment
            self._release()
            kept = f"The first {self.duration_s:.1f} s are saved in {self.path.absolute()}."
            kept = kept if self.frames else "Nothing was recorded."
            raise SalcamError(f"{cannot_write(self.path, error)} {kept}") from error

    def _release(self) -> None:
        with suppress(av.FFmpegError):
            self._container.close()
        with suppress(OSError):
            self._file.close()
            if not self.frames:
                self.path.unlink()
