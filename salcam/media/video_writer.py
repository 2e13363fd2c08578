"""Pictures to a video file, each at its own time."""

import os
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Self

import av
import numpy as np

from salcam.core.errors import SalcamError
from salcam.core.threads import cores
from salcam.media.base import Source
from salcam.media.files import VIDEO_LIMIT
from salcam.media.output import cannot_write, safe_output
from salcam.media.pixels import COLOUR_TAGS, fit, to_palette, to_yuv
from salcam.media.settings import OutputSettings
from salcam.media.sound import Sound
from salcam.media.video import Video


@dataclass(frozen=True)
class _Format:
    muxer: str
    codec: str
    ticks_per_s: int
    sound: tuple[str, ...]
    """The encoder for sound, then the codecs that are copied as they are."""


_MP4 = _Format("mp4", "libx264", 120_000, ("aac",))  # these ticks suit all usual rates
FORMATS = {
    ".mp4": _MP4,
    ".m4v": _MP4,
    ".mov": _Format("mov", "libx264", 120_000, ("aac",)),
    ".mkv": _Format("matroska", "libx264", 1000, ("aac", "opus", "vorbis", "flac")),
    ".webm": _Format("webm", "libvpx-vp9", 1000, ("libopus", "opus", "vorbis")),
    ".gif": _Format("gif", "gif", 100, ()),
}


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
        self._stream: av.VideoStream | None = None
        self._sound: Sound | None = None
        self._held: av.Packet | None = None  # waits for the next frame, which ends it
        self._last = -1  # the last frame's time, and below, its time since the one before, in ticks
        self._gap = max(1, round(self._format.ticks_per_s / self._source.rate))
        self._cleanup = ExitStack()
        self._draft = self._cleanup.enter_context(
            safe_output(self.path, overwrite, self._source.files)
        )

    def write(self, picture: np.ndarray, time_s: float) -> None:
        """Add an RGB or grey picture. The first sets the file's size and its time zero."""
        try:
            stream = self._stream or self._start(picture, time_s)
            convert = to_palette if stream.pix_fmt == "pal8" else to_yuv
            frame = convert(fit(picture, *self._size))
            ticks = round((time_s - self._zero_s) * self._format.ticks_per_s)
            self._gap = max(1, ticks - self._last) if self._last >= 0 else self._gap
            frame.pts = self._last = max(ticks, self._last + 1)
            frame.time_base = stream.codec_context.time_base
            if self._sound:
                self._sound.write_until(time_s - self._zero_s)
            self._mux(stream.encode(frame))
        except (av.FFmpegError, OSError) as error:
            raise self._failure(error) from error

    def close(self) -> None:
        """Finish the file. Without a single frame there is none."""
        try:
            if self._stream:
                self._mux(self._stream.encode(None))
                if self._source.end_s is not None:
                    end = round((self._source.end_s - self._zero_s) * self._format.ticks_per_s)
                    self._gap = max(1, end - self._last)
                self._release(self._last + self._gap)
                if self._sound:
                    self._sound.finish()
                self._container.close()
                self._stream = None
        except (av.FFmpegError, OSError) as error:
            raise self._failure(error) from error
        except BaseException:
            self.discard()
            raise
        self._cleanup.close()

    def discard(self) -> None:
        """Drop what was written, unless it has been closed."""
        self._stream = None
        with suppress(av.FFmpegError, OSError):
            self._cleanup.__exit__(GeneratorExit, GeneratorExit(), None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _failure(self, error: av.FFmpegError | OSError) -> SalcamError:
        self.discard()
        return cannot_write(self.path, error)

    def _start(self, picture: np.ndarray, time_s: float) -> av.VideoStream:
        height, width = picture.shape[:2]
        VIDEO_LIMIT.check(self.path, width, height)
        kind, settings = self._format, self._settings
        self._size, self._zero_s = (width, height), time_s
        options = {"fflags": "+bitexact", "movflags": "+faststart"}  # repeatable; plays at once
        self._container = self._cleanup.enter_context(
            av.open(f"file:{self._draft}", "w", kind.muxer, container_options=options)
        )
        stream = self._container.add_stream(
            kind.codec,
            Fraction(min(max(self._source.rate, 1), 1000)).limit_denominator(1001),
            time_base=Fraction(1, kind.ticks_per_s),
        )
        assert isinstance(stream, av.VideoStream)
        if kind.codec == "gif":
            stream.width, stream.height, stream.pix_fmt = width, height, "pal8"
        else:
            stream.width, stream.height = width + width % 2, height + height % 2
            stream.thread_type = "FRAME"
            stream.thread_count = min(max(cores() - 1, 1), 16)  # one core is the analysis's
            for name, value in COLOUR_TAGS.items():
                setattr(stream.codec_context, name, value)
        if kind.codec == "libx264":
            # Without B-frames, packets come in frame order and uneven durations are stored exactly.
            stream.options = {"crf": str(settings.crf), "preset": settings.preset, "bf": "0"}
            if settings.preset == "superfast":  # looking ahead halves a fixed camera's bytes
                stream.options |= {"x264-params": "mbtree=1:rc-lookahead=6:weightp=0"}
        elif kind.codec == "libvpx-vp9":  # whose scale of quality runs about 8 higher
            stream.options = {"crf": str(settings.crf + 8), "deadline": "realtime", "cpu-used": "7"}
        if isinstance(self._source, Video) and settings.sound and kind.sound:
            self._sound = Sound(self._source, self._container, kind.sound)
            self._cleanup.callback(self._sound.close)
        self._stream = stream
        return stream

    def _mux(self, packets: Iterable[av.Packet]) -> None:
        for packet in packets:
            self._release(packet.pts or 0)
            self._held = packet

    def _release(self, end: int) -> None:
        if self._held is not None:
            self._held.duration = end - (self._held.pts or 0)
            self._container.mux(self._held)
