"""Opening a video file safely, and reading the times in it."""

from pathlib import Path

import av
from av.container import InputContainer

from salcam.errors import SalcamError
from salcam.media.files import VIDEO_LIMIT

# Only formats that hold their own data. Playlists (HLS, DASH, SDP, concat) name other files and
# hosts. Sound formats are here so that the message can say what is wrong with them.
_FORMATS = (
    "mov,matroska,avi,asf,flv,ogg,mxf,nut,ivf,dv,mpeg,mpegts,mpegvideo,m4v,h264,hevc,obu,"
    "yuv4mpegpipe,mjpeg,jpeg_pipe,gif,mp3,wav,flac,aac,aiff"
)
DECODER_OPTIONS = {"max_pixels": str(VIDEO_LIMIT.pixels)}


def open_container(path: Path) -> InputContainer:
    """Open a local file, so that neither its name nor its content can reach anything else."""
    try:
        return av.open(
            f"file:{path.absolute()}",
            options=DECODER_OPTIONS,
            container_options={"protocol_whitelist": "file", "format_whitelist": _FORMATS},
            metadata_errors="ignore",
        )
    except av.FFmpegError as error:
        raise SalcamError(
            f"{path} is not a video or picture that salcam can read, or is damaged or cut short. "
            "Check that it plays."
        ) from error


class Timeline:
    """Turns a stream's timestamps into times that carry on when they are missing or restart."""

    def __init__(self, origin_s: float | None = None) -> None:
        self.origin_s = origin_s
        """The timestamp that counts as zero; by default, the first."""
        self.end_s = 0.0
        self._last_s = -float("inf")
        self._shift_s = 0.0

    def place(self, stamp_s: float | None, duration_s: float) -> float:
        """Return the time of the next frame or packet, which is never before the last."""
        if self.origin_s is None:
            self.origin_s = stamp_s or 0.0
        time_s = self.end_s if stamp_s is None else stamp_s - self.origin_s + self._shift_s
        if time_s < self._last_s - duration_s:  # recordings joined end to end
            self._shift_s += self.end_s - time_s
            time_s = self.end_s
        elif time_s <= self._last_s:
            time_s = self._last_s + 0.001
        self._last_s, self.end_s = time_s, time_s + duration_s
        return time_s
