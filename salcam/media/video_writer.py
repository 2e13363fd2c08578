"""Pictures to a video file, each at its own time."""

import os
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

import av
import numpy as np

from salcam.core.errors import SalcamError
from salcam.media.base import Source
from salcam.media.encoder import FORMATS, Encoder
from salcam.media.files import VIDEO_LIMIT
from salcam.media.output import cannot_write, flush_to_disk, safe_output
from salcam.media.settings import OutputSettings
from salcam.media.sound import Sound
from salcam.media.video import Video


class VideoWriter:
    """Writes the kind of video that ``path``'s extension names, with no metadata.

    The file takes its name, whole and playable, at ``close()`` or the end of a ``with`` block,
    however that ends. ``discard()``, or a failure to write, leaves nothing. ``source``, if given,
    supplies the sound, the nominal rate and the last frame's duration, and is never overwritten.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        settings: OutputSettings | None = None,
        *,
        overwrite: bool = False,
        source: Source | None = None,
    ) -> None:
        self.path = Path(path)
        if self.path.suffix.lower() not in FORMATS:
            raise SalcamError(f"Cannot write {path}: a video must end in {', '.join(FORMATS)}.")
        self._format = FORMATS[self.path.suffix.lower()]
        self._settings, self._source = settings or OutputSettings(), source or Source()
        self._encoder: Encoder | None = None
        self._sound: Sound | None = None
        self._held: av.Packet | None = None  # waits for the next frame, which ends it
        self._cleanup = ExitStack()
        self._draft = self._cleanup.enter_context(
            safe_output(self.path, overwrite, self._source.files)
        )
        self._open_files = self._cleanup.enter_context(ExitStack())

    def write(self, picture: np.ndarray, time_s: float) -> None:
        """Add an RGB or grey picture. The first sets the file's size and its time zero."""
        try:
            encoder = self._encoder or self._start(picture)
            packets = encoder.encode(picture, time_s)
            if self._sound:
                self._sound.write_until(time_s - encoder.zero_s)
            self._mux(packets)
        except (av.FFmpegError, OSError) as error:
            raise self._failure(error) from error

    def close(self) -> None:
        """Finish the file and give it its name. Without a single frame there is none."""
        self.finish()
        self._cleanup.close()

    def finish(self) -> None:
        """Write the end of the file and free the encoder, so that ``close`` has only to name it."""
        try:
            if encoder := self._encoder:
                self._mux(encoder.flush())
                end = encoder.last_ticks + encoder.gap_ticks
                if self._source.end_s is not None:
                    end = encoder.ticks(self._source.end_s)
                self._release(max(end, encoder.last_ticks + self._format.fewest_ticks))
                if self._sound:
                    self._sound.finish()
                self._open_files.close()
                self._encoder = self._sound = self._held = None
                del self._container
                flush_to_disk(self._draft)
        except (av.FFmpegError, OSError) as error:
            raise self._failure(error) from error
        except BaseException:
            self.discard()
            raise

    def discard(self) -> None:
        """Drop what was written, unless it has been closed."""
        self._encoder = None
        with suppress(av.FFmpegError, OSError):
            self._cleanup.__exit__(GeneratorExit, GeneratorExit(), None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _failure(self, error: av.FFmpegError | OSError) -> SalcamError:
        self.discard()
        return cannot_write(self.path, error)

    def _start(self, picture: np.ndarray) -> Encoder:
        height, width = picture.shape[:2]
        VIDEO_LIMIT.check(self.path, width, height)
        kind, settings = self._format, self._settings
        options = {"fflags": "+bitexact"}  # repeatable
        if kind.muxer in ("mp4", "mov"):
            options["movflags"] = "+faststart"  # plays before it is all loaded
        self._container = self._open_files.enter_context(
            av.open(f"file:{self._draft}", "w", kind.muxer, container_options=options)
        )
        encoder = Encoder(self._container, kind, settings, (width, height), self._source.rate)
        if isinstance(self._source, Video) and settings.sound and kind.sound:
            self._sound = Sound(self._source, self._container, kind.sound)
            self._open_files.callback(self._sound.close)
        self._encoder = encoder
        return encoder

    def _mux(self, packets: Iterable[av.Packet]) -> None:
        for packet in packets:
            self._release(packet.pts or 0)
            self._held = packet

    def _release(self, end: int) -> None:
        if self._held is not None:
            self._held.duration = end - (self._held.pts or 0)
            self._container.mux(self._held)
