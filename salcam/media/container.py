"""Opening a video file safely, and reading the times in it."""

import math
from pathlib import Path

import av
from av.container import InputContainer

from salcam.core.errors import SalcamError
from salcam.media.files import VIDEO_LIMIT

# Only formats that hold their own data. Playlists (HLS, DASH, SDP, concat) name other files and
# hosts. Sound formats are here so that the message can say what is wrong with them.
_FORMATS = (
    "mov,matroska,avi,asf,flv,ogg,mxf,nut,ivf,dv,mpeg,mpegts,mpegvideo,m4v,h264,hevc,obu,"
    "yuv4mpegpipe,mjpeg,jpeg_pipe,gif,mp3,wav,flac,aac,aiff"
)
DECODER_OPTIONS = {"max_pixels": str(VIDEO_LIMIT.pixels)}
LONG_GAP_S = 10.0
_JITTER_S = 0.05  # a timestamp may fall back this far without being a restart


def open_container(path: Path, **options: str) -> InputContainer:
    """Open a local file, so that neither its name nor its content can reach anything else."""
    try:
        return av.open(
            f"file:{path.absolute()}",
            options=DECODER_OPTIONS,
            container_options={"protocol_whitelist": "file", "format_whitelist": _FORMATS}
            | options,
            metadata_errors="ignore",
        )
    except av.FFmpegError as error:
        raise SalcamError(
            f"{path} is not a video or picture that salcam can read, or is damaged or cut short. "
            "Check that it plays."
        ) from error


class Timeline:
    """Turns a stream's timestamps into times that carry on when they are missing or restart.

    Timestamps restart where recordings were joined end to end. A timeline with a ``leader``
    shares its zero and moves each part as far as the leader did, which keeps sound in step.
    """

    def __init__(self, leader: "Timeline | None" = None, *, broadcast: bool = False) -> None:
        self.end_s = 0.0
        """When the last thing placed ends."""
        self._last_s = -math.inf
        self._leader = leader or self
        # A broadcast's clock also jumps forward; elsewhere a long gap is a real pause.
        self._broadcast: bool = leader._broadcast if leader else broadcast
        self._shifts: list[float] = leader._shifts[:1] if leader else []

    def restarts(self, stamp_s: float | None) -> bool:
        if stamp_s is None or self._last_s == -math.inf:
            return False
        step_s = stamp_s + self._shifts[-1] - self._last_s
        return step_s < -_JITTER_S or (self._broadcast and step_s > LONG_GAP_S)

    def must_wait(self, stamp_s: float | None) -> bool:
        """Whether this starts a part that the leader has yet to reach."""
        return self.restarts(stamp_s) and len(self._leader._shifts) <= len(self._shifts)

    def place(self, stamp_s: float | None, duration_s: float) -> float:
        """Return the time of the next frame or packet, which is always after the last."""
        if not self._shifts or self.restarts(stamp_s):
            own = self.end_s - (stamp_s or 0)
            led = self._leader._shifts[len(self._shifts) :]
            self._shifts.append(led[0] if led and abs(led[0] - own) < LONG_GAP_S else own)
        time_s = self.end_s if stamp_s is None else stamp_s + self._shifts[-1]
        self._last_s = time_s if time_s > self._last_s else self._last_s + 1e-4
        self.end_s = self._last_s + duration_s
        return self._last_s
