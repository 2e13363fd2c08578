"""Pictures to the packets of a video stream, each at its own time."""

from dataclasses import dataclass
from fractions import Fraction

import av
import numpy as np
from av.container import OutputContainer

from salcam.core.threads import cores
from salcam.media.pixels import COLOUR_TAGS, letterbox, to_palette, to_yuv
from salcam.media.settings import OutputSettings


@dataclass(frozen=True)
class Format:
    muxer: str
    codec: str
    ticks_per_s: int
    sound: tuple[str, ...]
    """The encoder for sound, then the codecs that are copied as they are."""
    fewest_ticks: int = 1
    """The shortest time for which players show a frame."""


_MP4 = Format("mp4", "libx264", 120_000, ("aac",))  # these ticks suit all usual rates
FORMATS = {
    ".mp4": _MP4,
    ".m4v": _MP4,
    ".mov": Format("mov", "libx264", 120_000, ("aac",)),
    ".mkv": Format("matroska", "libx264", 1000, ("aac", "opus", "vorbis", "flac")),
    ".webm": Format("webm", "libvpx-vp9", 1000, ("libopus", "opus", "vorbis")),
    ".gif": Format("gif", "gif", 100, (), fewest_ticks=2),
}


class Encoder:
    """Adds a video stream of ``size`` (width, height) to ``container``, and makes its packets.

    Packets come in frame order. With ``low_delay``, each comes from the call that took its picture.
    """

    def __init__(
        self,
        container: OutputContainer,
        kind: Format,
        settings: OutputSettings,
        size: tuple[int, int],
        rate: float,
        *,
        low_delay: bool = False,
    ) -> None:
        self.zero_s = 0.0
        """The first picture's time, which is the file's time zero."""
        self.last_ticks = -1
        """The last picture's time in the file."""
        self.gap_ticks = max(kind.fewest_ticks, round(kind.ticks_per_s / rate))
        """The last picture's time since the one before."""
        self._size, self._ticks_per_s = size, kind.ticks_per_s
        self._fewest_ticks = kind.fewest_ticks
        stream = container.add_stream(
            kind.codec,
            Fraction(min(max(rate, 1), 1000)).limit_denominator(1001),
            time_base=Fraction(1, kind.ticks_per_s),
        )
        assert isinstance(stream, av.VideoStream)
        self._stream, codec = stream, stream.cctx
        width, height = size
        if kind.codec == "gif":
            codec.width, codec.height, codec.pix_fmt = width, height, "pal8"
        else:
            codec.width, codec.height = width + width % 2, height + height % 2
            codec.thread_type = "SLICE" if low_delay else "FRAME"
            codec.thread_count = min(cores(), 16)
            for name, value in COLOUR_TAGS.items():
                setattr(codec, name, value)
        if kind.codec == "libx264":
            # Without B-frames, packets come in frame order and uneven durations are stored exactly.
            codec.options = {"crf": str(settings.crf), "preset": settings.preset, "bf": "0"}
            if low_delay:
                codec.options |= {"tune": "zerolatency"}
            elif settings.preset == "superfast":  # looking ahead halves a fixed camera's bytes
                codec.options |= {"x264-params": "mbtree=1:rc-lookahead=6:weightp=0"}
        elif kind.codec == "libvpx-vp9":  # whose scale of quality runs about 8 higher
            codec.options = {"crf": str(settings.crf + 8), "deadline": "realtime", "cpu-used": "7"}

    def ticks(self, time_s: float) -> int:
        """A source's time as a time in the file."""
        return round((time_s - self.zero_s) * self._ticks_per_s)

    def encode(self, picture: np.ndarray, time_s: float) -> list[av.Packet]:
        """Take an RGB or grey picture of any size, and return the packets that are ready."""
        too_soon = self.ticks(time_s) - self.last_ticks < self._fewest_ticks
        if too_soon and self._fewest_ticks > 1 and self.last_ticks >= 0:
            return []  # browsers would hold a GIF's frame of 10 ms for 100
        convert = to_palette if self._stream.cctx.pix_fmt == "pal8" else to_yuv
        frame = convert(letterbox(picture, *self._size))
        if self.last_ticks < 0:
            self.zero_s, self.last_ticks = time_s, 0
        else:
            self.gap_ticks = max(1, self.ticks(time_s) - self.last_ticks)
            self.last_ticks += self.gap_ticks
        frame.pts, frame.time_base = self.last_ticks, Fraction(1, self._ticks_per_s)
        return self._stream.encode(frame)

    def flush(self) -> list[av.Packet]:
        return self._stream.encode(None)
