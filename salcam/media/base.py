"""What every source of frames offers."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self
from weakref import WeakSet

from salcam.core.errors import SalcamError
from salcam.core.frame import Frame


class PartlyRead(SalcamError):
    """Raised after a source's last good frame, when some of the input could not be read."""


class Source:
    """Frames, from the start at each ``for`` loop. A file is open only while a loop reads it."""

    files: Sequence[Path] = ()
    """What is read, and so must never be written."""
    notes: Sequence[str] = ()
    """What the user should know of the input, such as the files of a folder that are not read."""
    count: int | None = None
    """How many frames to expect, where the input says."""
    rate: float = 30.0
    """Nominal frames per second. Each frame's own time is what counts."""
    end_s: float | None = None
    """When the last frame read leaves the screen, where the input says."""

    def __init__(self) -> None:
        self._loops: WeakSet[Generator[Frame]] = WeakSet()

    def _frames(self) -> Generator[Frame]:
        raise NotImplementedError

    def __iter__(self) -> Iterator[Frame]:
        frames = self._frames()
        self._loops.add(frames)
        return frames

    def frame_times(self) -> list[float]:
        """The time of each frame that can be read. This may decode the whole input."""
        times_s = []
        with suppress(PartlyRead):
            for frame in self:
                times_s.append(frame.time_s)
        return times_s

    def close(self) -> None:
        """End any unfinished loop, and release its file."""
        for frames in list(self._loops):
            frames.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
