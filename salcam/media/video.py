"""A video file as a source: every frame, at its own time, as a player would show it."""

from collections.abc import Generator, Iterator
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from av.video.reformatter import VideoReformatter

from salcam.core.errors import SalcamError
from salcam.core.frame import Frame
from salcam.media.base import PartlyRead, Source
from salcam.media.container import DECODER_OPTIONS, Timeline, open_container
from salcam.media.files import VIDEO_LIMIT
from salcam.media.hdr import HLG, PQ, tone_map
from salcam.media.truncation import is_cut_short

_BROADCASTS = "mpegts", "mpeg"


class Video(Source):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path, self.files = path, [path]
        self.timeline = Timeline()
        """Of the frames read so far, for the sound to follow."""
        with open_container(path) as container:
            stream = self._stream(container)
            self.rate = float(stream.average_rate or stream.guessed_rate or self.rate)
            self.count = stream.frames or round((container.duration or 0) / 1e6 * self.rate) or None

    def _stream(self, container: InputContainer) -> av.VideoStream:
        streams = [
            s for s in container.streams.video if Disposition.attached_pic not in s.disposition
        ]
        if not streams:
            holds = "sound but no video" if container.streams.audio else "no video"
            raise SalcamError(f"{self.path} holds {holds}. Give a video or a picture.")
        stream = max(streams, key=lambda stream: Disposition.default in stream.disposition)
        if stream.codec_context is None:
            raise SalcamError(f"{self.path} uses a codec that salcam lacks. Convert it to H.264.")
        size = stream.width, stream.height
        if 0 in size:  # a decoder that refuses a size also erases it, so ask without one
            with open_container(self.path, codec_whitelist="none") as headers:
                size = max((s.width, s.height) for s in headers.streams.video if s.codec_context)
        VIDEO_LIMIT.check(self.path, *size)
        return stream

    def _frames(self) -> Generator[Frame]:
        with open_container(self.path) as container:
            stream = self._stream(container)
            stream.thread_type = "AUTO"
            stream.codec_context.options = dict(DECODER_OPTIONS)
            self.timeline = timeline = Timeline(broadcast=container.format.name in _BROADCASTS)
            faults: set[str] = set()
            display, count, tick = _Display(self.path, stream), 0, stream.time_base or 0
            for picture in self._decode(container, stream, faults):
                # AVI stores only the order of decoding, which FFmpeg passes off as timestamps.
                stamp = picture.dts if container.format.name == "avi" else picture.pts
                duration_s = float(picture.duration * tick) or 1 / self.rate
                time_s = timeline.place(None if stamp is None else float(stamp * tick), duration_s)
                self.end_s = timeline.end_s
                count += 1
                yield Frame(display.show(picture), time_s)
        if not count:
            raise SalcamError(f"{self.path} has no frame that can be decoded. Check that it plays.")
        if faults:
            raise PartlyRead(
                f"{self.path} is {min(faults)}: only {count} frames ({timeline.end_s:.2f} s) "
                "could be read. Copy it again for the rest."
            )

    def _decode(
        self, container: InputContainer, stream: av.VideoStream, faults: set[str]
    ) -> Iterator[av.VideoFrame]:
        """Yield every frame that can be had, and add to ``faults`` why others could not."""
        cut_short = is_cut_short(self.path, container.format.name)
        # A broadcast may start between keyframes, and marks a whole packet as corrupt at a join.
        joined_late = broadcast = container.format.name in _BROADCASTS
        ends_badly = False
        try:
            for packet in container.demux(stream):
                if not packet.size:
                    continue
                ends_badly = packet.is_corrupt
                if ends_badly and (cut_short or not broadcast):
                    faults.add("damaged")
                    continue
                try:
                    pictures = stream.decode(packet)
                except av.FFmpegError:
                    if not joined_late:
                        faults.add("damaged")
                    continue
                joined_late &= not pictures
                yield from pictures
        except av.FFmpegError:
            faults.add("damaged")
        try:
            yield from stream.decode(None)
        except av.FFmpegError:
            faults.add("damaged")
        if cut_short or ends_badly:
            faults.add("cut short (truncated)")


class _Display:
    """Applies what a stream says about showing its frames: colour, pixel shape and rotation."""

    def __init__(self, path: Path, stream: av.VideoStream) -> None:
        self._path, self._stream = path, stream
        self._first_size = stream.width, stream.height
        self._reformatter = VideoReformatter()
        self._matrix: np.ndarray | None = None

    def show(self, picture: av.VideoFrame) -> np.ndarray:
        # The container's pixel shape outranks the codec's, but only describes the first size.
        resized = (picture.width, picture.height) != self._first_size
        aspect = (self._stream.codec_context if resized else self._stream).sample_aspect_ratio
        width = max(1, round(picture.width * (aspect or 1)))
        VIDEO_LIMIT.check(self._path, width, picture.height)
        has_alpha = any(component.is_alpha for component in picture.format.components)
        try:
            rgb: np.ndarray = self._reformatter.reformat(
                picture, width, format="rgba" if has_alpha else "rgb24", threads=1
            ).to_ndarray()
        except av.FFmpegError as error:
            raise SalcamError(
                f"{self._path} stores colour in a way that salcam cannot convert "
                f"(matrix {picture.colorspace}). Export it again as BT.709."
            ) from error
        if has_alpha:  # laid on white, as pictures are
            rgb = 255 - cv2.multiply(255 - rgb[..., :3], rgb[..., [3, 3, 3]], scale=1 / 255)
        if picture.color_trc in (PQ, HLG):
            rgb = tone_map(rgb, picture.color_trc)
        return np.ascontiguousarray(self._upright(rgb, picture))

    def _upright(self, rgb: np.ndarray, picture: av.VideoFrame) -> np.ndarray:
        if self._matrix is None:  # read once: side data keeps its frame alive until a collection
            data = picture.side_data.get("DISPLAYMATRIX")
            self._matrix = np.frombuffer(bytes(data), np.int32) if data else np.eye(3).ravel()
        a, b, _, c, d = self._matrix[:5].tolist()  # shown x = a·x + c·y, and y = b·x + d·y
        if abs(b) > abs(a):
            rgb, a, d = cv2.transpose(rgb), c, b
        if a < 0 or d < 0:
            rgb = cv2.flip(rgb, -1 if a < 0 and d < 0 else int(a < 0))
        return rgb
