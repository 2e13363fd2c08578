"""Carrying a video's sound into another file, in step with its frames."""

import math
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

import av
import av.filter
from av.container import OutputContainer

from salcam.media.container import open_container, read_packets
from salcam.media.timeline import LONG_GAP_S, Timeline
from salcam.media.video import Video

_RATE = 48_000
# A decoder needs the packets just before the first that is heard. MP4 can hide them; Matroska
# would delay the whole file, for any more than Opus's own few milliseconds.
_LEAD_IN_S = {"mp4": 0.1, "mov": 0.1, "matroska": 0.0075, "webm": 0.0075}


class Sound:
    """Every sound track of ``video``: copied if in one of ``codecs``, else coded as the first."""

    def __init__(self, video: Video, output: OutputContainer, codecs: Sequence[str]) -> None:
        self._input, self._output = open_container(video.path), output
        # Phones add tracks that only their makers can decode, beside an ordinary one.
        streams = [s for s in self._input.streams.audio if s.cctx and s.cctx.sample_rate]
        self._tracks = {s.index: _Track(s, output, codecs, video.timeline) for s in streams}
        packets = read_packets(self._input) if streams else ()  # the video's reader reports damage
        self._packets = (packet for packet in packets if packet.stream_index in self._tracks)
        self._next = next(self._packets, None)

    def write_until(self, time_s: float) -> None:
        while self._next is not None:
            track = self._tracks[self._next.stream_index]
            early = track.timeline.end_s > time_s or track.timeline.must_wait(_stamp_s(self._next))
            if early and time_s < math.inf:
                return
            self._output.mux(track.convert(self._next))
            self._next = next(self._packets, None)

    def finish(self) -> None:
        self.write_until(math.inf)
        for track in self._tracks.values():
            self._output.mux(track.flush())

    def close(self) -> None:
        self._input.close()


def _stamp_s(packet: av.Packet) -> float | None:
    return None if packet.pts is None else float(packet.pts * packet.time_base)


class _Track:
    def __init__(
        self,
        source: av.AudioStream,
        output: OutputContainer,
        codecs: Sequence[str],
        leader: Timeline,
    ) -> None:
        self.timeline = Timeline(leader)
        self._earliest_s = -_LEAD_IN_S[output.format.name]
        self._source = source
        # Sound with no header of its own, as in a broadcast, may change its form at any packet.
        self._copied = source.cctx.codec.canonical_name in codecs and bool(source.cctx.extradata)
        self._graph: av.filter.Graph | None = None
        self._form: tuple[str, str, int] | None = None
        self._samples = 0
        self._last_pts = -(2**62)
        if self._copied:
            self._stream = output.add_stream_from_template(source)
        else:
            layout = "mono" if source.cctx.channels == 1 else "stereo"
            stream = output.add_stream(codecs[0], _RATE, layout=layout, bit_rate=160_000)
            assert isinstance(stream, av.AudioStream)
            self._stream = stream
        self._stream.disposition = source.disposition  # the default, a commentary and so on
        if source.language:
            self._stream.metadata["language"] = source.language

    def convert(self, packet: av.Packet) -> list[av.Packet]:
        if not self._copied:
            try:
                frames = self._source.decode(packet)
            except av.FFmpegError:  # a damaged packet becomes a moment of silence
                return []
            return [coded for frame in frames for coded in self._encode(frame)]
        tick = packet.time_base
        time_s = self.timeline.place(_stamp_s(packet), float((packet.duration or 0) * tick))
        packet.pts = packet.dts = self._last_pts = max(round(time_s / tick), self._last_pts + 1)
        packet.stream = self._stream
        return [packet] if time_s >= self._earliest_s and not packet.is_corrupt else []

    def _encode(self, frame: av.AudioFrame) -> list[av.Packet]:
        time_s = self.timeline.place(frame.time, frame.samples / frame.rate)
        frame.pts, frame.time_base = round(time_s * frame.rate), Fraction(1, frame.rate)
        packets = []
        form = frame.format.name, frame.layout.name, frame.rate
        leaps = time_s > self._samples / _RATE + LONG_GAP_S  # too far to fill with silence
        if self._graph is None or form != self._form or leaps:
            packets = self._filter(None)
            if leaps:
                self._samples = round(time_s * _RATE)
            self._form, self._graph = form, av.filter.Graph()
            start = round(self._samples * frame.rate / _RATE)
            self._graph.link_nodes(
                self._graph.add_abuffer(
                    format=form[0], layout=form[1], sample_rate=form[2], time_base=frame.time_base
                ),
                # Fills gaps with silence and trims overlaps, so that the sound cannot drift.
                self._graph.add(
                    "aresample", f"{_RATE}:async=1:min_hard_comp=0.02:first_pts={start}"
                ),
                self._graph.add("aformat", f"fltp:{_RATE}:{self._stream.cctx.layout.name}"),
                self._graph.add("abuffersink"),
            ).configure()
        return packets + self._filter(frame)

    def _filter(self, frame: av.AudioFrame | None) -> list[av.Packet]:
        """Pass a frame, or None for the end, through the resampler to the encoder."""
        packets: list[av.Packet] = []
        if self._graph is not None:
            self._graph.push(frame)
            with suppress(BlockingIOError, EOFError):
                while isinstance(even := self._graph.pull(), av.AudioFrame):
                    even.pts, even.time_base = self._samples, Fraction(1, _RATE)
                    self._samples += even.samples
                    packets += self._stream.encode(even)
        return packets

    def flush(self) -> list[av.Packet]:
        return [] if self._copied else self._filter(None) + self._stream.encode(None)
