"""Whether a video file is cut short or damaged.

FFmpeg reads past most damage without failing, so this gathers what it reports on the way and
compares what was read with what the file states.
"""

import logging
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import av
import av.logging
from av.container import Flags, InputContainer

from salcam.media.container import BROADCASTS, read_packets
from salcam.media.timeline import LONG_GAP_S

CUT_SHORT, DAMAGED = "cut short (truncated)", "damaged"

# The demuxers' errors that mean lost data. Others, such as a missing chapter track, are harmless.
_REPORTS = {
    CUT_SHORT: re.compile("partial file|File ended prematurely"),
    DAMAGED: re.compile(
        "EBML number|exceeds containing master|Invalid track number"  # Matroska and WebM
        "|Packet mismatch|ff asf skip|CRC mismatch"  # FLV, WMV and Ogg
    ),
}
_LOG_LOCK = threading.Lock()
_DURATION_SLACK_S = 0.5
_TS_PACKET_BYTES = 188, 192, 204
_ZEROS = bytes(512)  # a disk sector, the least that a failed copy leaves unwritten
_UNKNOWN_FRAMES = 1 << 30  # what the header of an AVI written to a pipe states

logging.getLogger("libav").addHandler(logging.NullHandler())  # or decoders' threads would print


@contextmanager
def _logged_errors() -> Iterator[list[tuple[int, str, str]]]:
    """Collect the errors that FFmpeg logs on this thread, for the length of one call.

    The log is global, and left on it can deadlock any threaded decoder in the program.
    """
    with _LOG_LOCK, av.logging.Capture() as log:
        level, skip_repeated = av.logging.get_level(), av.logging.get_skip_repeated()
        av.logging.set_level(av.logging.ERROR)
        av.logging.set_skip_repeated(False)
        try:
            yield log
        finally:
            av.logging.set_skip_repeated(skip_repeated)
            av.logging.set_level(level or av.logging.PANIC)  # None would fail a message under way
            if not level:
                av.logging.set_libav_level(av.logging.PANIC)
                av.logging.restore_default_callback()


class _Tally:
    """What the packets read so far come to."""

    def __init__(self, video: av.VideoStream) -> None:
        self._video = video
        # Of every stream:
        self.end_s, self.end_byte, self.ends_corrupt = 0.0, 0, False
        # Of the video:
        self.count = 0
        self.indexed = sum(entry.size > 0 for entry in video.index_entries)
        self.last_pts: int | None = None
        self.last_dts: int | None = None
        self.last_corrupt: int | None = None
        """The count at the last packet that was marked as corrupt."""
        self.skips = self.skips_after_corrupt = False
        """Whether the timestamps leave out a frame."""
        self._last_step = 0

    def add(self, packet: av.Packet) -> None:
        self.ends_corrupt = packet.is_corrupt
        self.end_byte = max(self.end_byte, (packet.pos or 0) + packet.size)
        if packet.pts is not None:
            end_s = float((packet.pts + (packet.duration or 0)) * packet.time_base)
            self.end_s = max(self.end_s, end_s)
        if packet.stream is not self._video:
            return
        self.count += 1
        if packet.is_corrupt:
            self.last_corrupt = self.count
        if packet.dts is not None and self.last_dts is not None:
            step, usual = packet.dts - self.last_dts, max(self._last_step, packet.duration or 0)
            if self._last_step > 0 and 1.75 * usual < step <= LONG_GAP_S / packet.time_base:
                self.skips = True
                if self.last_corrupt is not None:  # the mark comes a few packets early
                    self.skips_after_corrupt |= self.count - self.last_corrupt <= 3
            self._last_step = step
        self.last_pts, self.last_dts = packet.pts, packet.dts


class DamageCheck:
    """Watches one pass through a file. Afterwards, ``faults`` is empty if the file is whole."""

    def __init__(self, path: Path) -> None:
        self.faults: set[str] = set()
        self._path = path
        self._broadcast = False
        self._seen_keyframe = False
        self._concealed: set[int | None] = set()
        """The timestamps of the frames that the decoder had to patch."""
        self._unfinished: set[int | None] = set()
        """That of a transport stream's last frame, within which a capture may have stopped."""

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Note the lost data that FFmpeg reports during one call."""
        with _logged_errors() as log:
            yield
        for _, _, message in log:
            self.faults |= {fault for fault, report in _REPORTS.items() if report.search(message)}

    def packets(self, container: InputContainer, stream: av.VideoStream) -> Iterator[av.Packet]:
        """The packets of ``stream`` that are worth decoding."""
        self._broadcast = container.format.name in BROADCASTS
        tally = _Tally(stream)
        for packet in self._read(container):
            tally.add(packet)
            # A broadcast also marks a whole packet as corrupt, where two recordings were joined.
            if packet.stream is stream and (self._broadcast or not packet.is_corrupt):
                yield packet
        with suppress(FileNotFoundError):  # moved or deleted while it played
            self._compare(container, stream, tally)

    def decoded(self, picture: av.VideoFrame) -> None:
        self._seen_keyframe |= picture.key_frame
        if picture.is_corrupt and self._seen_keyframe:
            self._concealed.add(picture.pts)

    def undecodable(self) -> None:
        if self._seen_keyframe or not self._broadcast:  # which may start between keyframes
            self.faults.add(DAMAGED)

    def verdict(self) -> str | None:
        """What is wrong with the file, once every frame has been decoded."""
        return min(self.faults, default=DAMAGED if self._concealed - self._unfinished else None)

    def _read(self, container: InputContainer) -> Iterator[av.Packet]:
        packets = read_packets(container, on_fault=lambda: self.faults.add(DAMAGED))
        while True:
            with self.reading():
                packet = next(packets, None)
            if packet is None:
                return
            yield packet

    def _compare(self, container: InputContainer, stream: av.VideoStream, read: _Tally) -> None:
        """Find the damage that FFmpeg passes over in silence, from what each format promises."""
        kind, size = container.format.name.split(",")[0], self._path.stat().st_size
        ends_in_zeros = self._holds(_ZEROS, size - len(_ZEROS))
        cut = read.ends_corrupt
        damaged = read.skips_after_corrupt if self._broadcast else read.last_corrupt is not None
        damaged |= bool(Flags(container.flags) & Flags.ign_idx)  # it would not open otherwise
        if kind == "mpegts":  # every packet has the same size, and starts with a sync byte
            cut = all(size % length for length in _TS_PACKET_BYTES)
            damaged |= self._holds(_ZEROS)
            self._unfinished = {read.last_pts}
        elif kind == "mpeg":  # Video CDs pad with zeros, which skip no frame and never come last
            damaged |= ends_in_zeros or (read.skips and self._holds(4 * _ZEROS))
        elif kind == "mov" and stream.frames < read.count:  # in fragments, which no header counts
            cut |= self._holds(b"moof", read.end_byte)  # the start of one more
            damaged |= self._holds(_ZEROS, read.end_byte)
        elif kind == "avi":  # the header also counts dropped frames, which have no packet
            index_lost = read.count > read.indexed or ends_in_zeros
            cut |= index_lost and (read.last_dts or 0) + 1 < stream.frames < _UNKNOWN_FRAMES
            damaged |= read.count < read.indexed
        elif kind in ("flv", "asf", "mxf") and not self.faults:
            stated_s = (container.duration or 0) / av.time_base
            if stream.duration and stream.time_base:  # WMV's total counts a late start twice
                stated_s = float(stream.duration * stream.time_base)
            cut |= read.end_s < stated_s - _DURATION_SLACK_S
        self.faults |= {fault for fault, found in [(CUT_SHORT, cut), (DAMAGED, damaged)] if found}

    def _holds(self, content: bytes, start: int = 0) -> bool:
        with self._path.open("rb") as file:
            file.seek(max(start, 0))
            block = b""
            while more := file.read(1 << 20):
                block = block[-len(content) :] + more
                if content in block:
                    return True
        return False
