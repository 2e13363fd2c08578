"""Opening a video file safely, and reading its packets."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import av
from av.container import InputContainer

from salcam.core.errors import SalcamError
from salcam.media.files import VIDEO_LIMIT
from salcam.media.timeline import LONG_GAP_S

# Only formats that hold their own data. Playlists (HLS, DASH, SDP, concat) name other files and
# hosts. Sound formats are here so that the message can say what is wrong with them.
_FORMATS = (
    "mov,matroska,avi,asf,flv,ogg,mxf,nut,ivf,dv,mpeg,mpegts,mpegvideo,m4v,h264,hevc,obu,"
    "yuv4mpegpipe,mjpeg,jpeg_pipe,gif,mp3,wav,flac,aac,aiff"
)
DECODER_OPTIONS = {"max_pixels": str(VIDEO_LIMIT.pixels)}
BROADCASTS = "mpegts", "mpeg"
"""Formats that may be joined or started anywhere, and whose clock may jump."""


def open_container(path: Path, **options: str) -> InputContainer:
    """Open a local file, so that neither its name nor its content can reach anything else."""
    try:
        return av.open(
            f"file:{path.absolute()}",
            options=DECODER_OPTIONS,
            container_options={"protocol_whitelist": "file", "format_whitelist": _FORMATS}
            | options,
        )
    except MemoryError:
        raise
    except av.FFmpegError as error:
        if not options:  # without its index, a fragmented MP4 opens despite a broken fragment
            return open_container(path, fflags="+ignidx")
        raise SalcamError(
            f"{path} is not a video or picture that salcam can read, or is damaged or cut short. "
            "Check that it plays."
        ) from error


def read_packets(
    container: InputContainer, on_fault: Callable[[], None] = lambda: None
) -> Iterator[av.Packet]:
    """Every stream's packets, as far as they can be read."""
    while True:
        try:
            yield from (packet for packet in container.demux() if packet.size)
        except BlockingIOError:  # still searching a damaged stretch for the next packet
            on_fault()
            continue
        except MemoryError:
            raise
        except av.FFmpegError:
            on_fault()
        except IndexError:  # PyAV raises it at the end, if a stream was added part-way
            pass
        return


class BroadcastClock:
    """Tells a jump of the clock from a dropout of one stream, through which another goes on."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def jumps(self, start_s: float, end_s: float) -> bool:
        stamps_s = [start_s, *(s for s in self._seconds_in_use if start_s < s < end_s), end_s]
        return any(later - earlier > LONG_GAP_S for earlier, later in pairwise(stamps_s))

    @cached_property
    def _seconds_in_use(self) -> list[int]:
        with open_container(self._path) as container:
            kinds = "video", "audio"
            packets = (p for p in read_packets(container) if p.stream and p.stream.type in kinds)
            return sorted({round(p.pts * p.time_base) for p in packets if p.pts is not None})
