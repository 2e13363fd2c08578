"""A video file as a source: every frame, at its own time, as a player would show it."""

from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition

from salcam.core.errors import SalcamError
from salcam.core.frame import Frame
from salcam.media.base import PartlyRead, Source
from salcam.media.container import BROADCASTS, DECODER_OPTIONS, BroadcastClock, open_container
from salcam.media.damage import DamageCheck
from salcam.media.display import Display, deinterlaced
from salcam.media.files import VIDEO_LIMIT
from salcam.media.timeline import Timeline

_ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}  # FFmpeg's own ignore WebM's alpha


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
        if stream.cctx is None:
            raise SalcamError(f"{self.path} uses a codec that salcam lacks. Convert it to H.264.")
        size = stream.cctx.width, stream.cctx.height
        if 0 in size:  # a decoder that refuses a size also erases it, so ask without one
            with open_container(self.path, codec_whitelist="none") as headers:
                size = max((s.cctx.width, s.cctx.height) for s in headers.streams.video if s.cctx)
        VIDEO_LIMIT.check(self.path, *size)
        return stream

    def _frames(self) -> Generator[Frame]:
        check, count = DamageCheck(self.path), 0
        with check.reading():  # opening reads the first packets
            container = open_container(self.path)
        with container:
            stream = self._stream(container)
            display = Display(self.path, stream)
            with closing(_decode(container, stream, check)) as pictures:
                for picture, (time_s, end_s) in deinterlaced(self._timed(pictures, stream)):
                    self.end_s = end_s
                    count += 1
                    yield Frame(display.show(picture), time_s)
        if not count:
            raise SalcamError(f"{self.path} has no frame that can be decoded. Check that it plays.")
        if fault := check.verdict():
            raise PartlyRead(
                f"{self.path} is {fault}: only {count} frames ({self.end_s:.2f} s) "
                "could be read. Copy it again for the rest."
            )

    def _timed(
        self, pictures: Iterator[av.VideoFrame], stream: av.VideoStream
    ) -> Iterator[tuple[av.VideoFrame, tuple[float, float]]]:
        """Each picture, with the times at which it comes and goes."""
        kind, tick = stream.container.format.name, stream.time_base or 0
        clock = BroadcastClock(self.path)
        timeline = Timeline(clock_jumps=clock.jumps) if kind in BROADCASTS else Timeline()
        self.timeline = timeline
        for picture in pictures:
            # AVI stores only the order of decoding, which FFmpeg passes off as timestamps.
            stamp = picture.dts if kind == "avi" else picture.pts
            duration_s = float(picture.duration * tick) or 1 / self.rate
            time_s = timeline.place(None if stamp is None else float(stamp * tick), duration_s)
            yield picture, (time_s, timeline.end_s)


def _decode(
    container: InputContainer, stream: av.VideoStream, check: DamageCheck
) -> Generator[av.VideoFrame]:
    """Yield every frame that can be had, and tell ``check`` of those that cannot."""

    def decode(packet: av.Packet | None) -> Iterator[av.VideoFrame]:
        try:
            pictures = decoder.decode(packet)
        except (MemoryError, BlockingIOError) as error:  # the second: no room for a thread
            raise MemoryError from error
        except av.FFmpegError:
            check.undecodable()
            return
        for picture in pictures:
            check.decoded(picture)
            yield picture

    decoder = _decoder(stream)
    try:
        for packet in check.packets(container, stream):
            yield from decode(packet)
        yield from decode(None)
    finally:
        # Freeing the decoder waits for its threads with the GIL held, which they need to log.
        with suppress(av.FFmpegError):
            decoder.decode(None)


def _decoder(stream: av.VideoStream) -> av.VideoCodecContext:
    decoder = stream.cctx
    tags = {name.lower(): value for name, value in stream.metadata.items()}
    if tags.get("alpha_mode") == "1" and decoder.name in _ALPHA_DECODERS:
        created = av.CodecContext.create(_ALPHA_DECODERS[decoder.name], "r")
        assert isinstance(created, av.VideoCodecContext)
        created.color_primaries, created.color_trc = decoder.color_primaries, decoder.color_trc
        decoder = created
    decoder.thread_type = "AUTO"
    decoder.options = dict(DECODER_OPTIONS)
    return decoder
