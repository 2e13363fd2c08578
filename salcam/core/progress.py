"""The progress bar of a command."""

import threading

from tqdm import tqdm


class FrameBar(tqdm):
    """Counts frames on a terminal, and shows nothing anywhere else."""

    def __init__(self, total: int | None) -> None:
        super().__init__(total=total, unit="frame", leave=False, disable=None)


# tqdm's own lock is one between processes, for which Python starts a helper process.
FrameBar.set_lock(threading.RLock())
