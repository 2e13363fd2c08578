"""Records what the page shows, without holding up the frame loop."""

import itertools
import threading
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from salcam.core.errors import SalcamError
from salcam.live.newest import Newest
from salcam.media.settings import OutputSettings


def stamped_name(ending: str) -> str:
    return time.strftime(f"salcam-%Y%m%d-%H%M%S{ending}")


class Recorder:
    """Writes a new video in ``folder``. Pictures keep their times, so dropping some is harmless."""

    def __init__(
        self, folder: Path, settings: OutputSettings, announce: Callable[[str], None]
    ) -> None:
        names = (stamped_name(f"-{n}.mp4" if n > 1 else ".mp4") for n in itertools.count(1))
        self.path = next(folder / name for name in names if not (folder / name).exists())
        self.started_at = time.monotonic()
        self.saved = False
        self.pictures: Newest[tuple[np.ndarray, float]] = Newest()
        """RGB or grey pictures, each with its time in seconds."""
        self.stopped = threading.Event()
        self._settings, self._announce = settings, announce
        self.thread = threading.Thread(target=self._run, name="recorder", daemon=True)
        self.thread.start()

    def _run(self) -> None:
        from salcam.media.video_writer import VideoWriter

        try:
            with VideoWriter(self.path, self._settings) as writer:
                while (item := self.pictures.take(0.1)) or not self.stopped.is_set():
                    if item:
                        writer.write(*item)
            self.saved = self.path.exists()
            saved = f"Saved {self.path.resolve()}"
            self._announce(saved if self.saved else "Nothing was recorded: no picture came.")
        except SalcamError as error:
            self._announce(str(error))
        finally:
            self.stopped.set()
