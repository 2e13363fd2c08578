"""Whether the times of ``--choose`` and ``--gaze`` fit the input."""

from collections.abc import Sequence

from salcam.core.errors import SalcamError
from salcam.media.base import Source
from salcam.media.gaze_file import Gaze
from salcam.media.pictures import Pictures
from salcam.replay.choices import Point

_SLACK_S = 0.001  # video files round their times to the millisecond
_STATED_SLACK_S = 1.0  # how far the length that a file states may be from that of its pictures
# A track of this many times the clip's length, with samples this far apart, is in milliseconds.
_MUCH_LONGER, _LONG_STEP_S = 100, 0.4


def check_points(points: Sequence[Point], source: Source, name: str) -> None:
    """Refuse a point whose time never comes."""
    last = points[-1] if points else None
    if last is None or last.at_s is None:
        return
    if isinstance(source, Pictures):
        raise SalcamError(
            f"--choose {last} has a time, but photos have none. "
            "Leave it out, or add --fps for a folder of a video's frames."
        )
    end_s = _last_time_s(source, last.at_s)
    if last.at_s > end_s + _SLACK_S:
        raise SalcamError(
            f"--choose {last} is past the end of {name}, whose last frame is at {end_s:.2f} s. "
            "Give an earlier time, in seconds."
        )


def check_gaze(gaze: Gaze, source: Source, name: str) -> list[str]:
    """Refuse a track that misses the clip, and return what the user should know of another."""
    first_s, last_s = gaze.times_s[[0, -1]].tolist()
    end_s = _last_time_s(source, first_s)
    runs = f"{gaze.path} runs from {first_s:.10g} to {last_s:.10g} s, and {name} to {end_s:.2f} s."
    length_s, step_s = end_s + 1 / source.rate, (last_s - first_s) / len(gaze.times_s)
    in_milliseconds = last_s > _MUCH_LONGER * length_s and step_s > _LONG_STEP_S
    if first_s > length_s or last_s < 0 or in_milliseconds:
        raise SalcamError(f"{runs} Give time_s in seconds from the first frame.")
    notes = [f"Gaze: {len(gaze.times_s)} samples, and {gaze.blinks} more in blinks."]
    if last_s < end_s - _STATED_SLACK_S:
        notes.append(f"{runs} The last gaze is held to the end.")
    return notes


def _last_time_s(source: Source, wanted_s: float) -> float:
    """The last frame's time: as the file states it, if ``wanted_s`` is well before that."""
    if source.count:
        stated_s = (source.count - 1) / source.rate
        if wanted_s <= max(stated_s - _STATED_SLACK_S, 0):
            return stated_s
    return source.frame_times()[-1]
