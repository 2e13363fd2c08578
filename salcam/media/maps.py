"""A user's own masks or maps: a picture, a video or a folder of pictures."""

from collections.abc import Generator
from contextlib import closing
from pathlib import Path

import numpy as np

from salcam.core.errors import SalcamError
from salcam.media.base import PartlyRead
from salcam.media.mask_file import brightest, read_values, to_mask
from salcam.media.pictures import Pictures
from salcam.media.source import open_source

_MOST_LABELS = 32  # more dark levels than this are a dim map
_TINT = 12  # how far compression may part the channels of a grey


class Maps:
    """Gives each as ``bool`` or as ``float32`` in [0, 1]. docs/studies.md has the rules.

    The set is masks or maps as a whole: alone, a map's nearly black frame would pass for labels.
    """

    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise SalcamError(f"{path} does not exist. Give --mask a picture, a video or a folder.")
        self.path, self.source = path, open_source(path)
        self.notes = list(self.source.notes)
        self._white: float | None = None
        """The level that stands for 1, where that is not the top of the files' range."""
        self._are_masks = True

    def survey(self) -> None:
        """Read as much of the set as it takes to tell masks from maps, and a map's scale."""
        peak, deep = 0.0, False
        with closing(self._stored()) as stored:
            for name, values, lossy in stored:
                level = _grey(values, lossy)
                if level is None:
                    to_mask(values, name, lossy)  # refused now, if it is unclear
                    continue
                self._are_masks = self._are_masks and _is_mask(level, lossy)
                peak, deep = max(peak, float(level.max())), level.itemsize > 1
                if not self._are_masks and _full_scale(level) / 2 < peak <= _full_scale(level):
                    return
        if deep and peak > 1 and not self._are_masks:
            self._white = peak
            self.notes.append(f"In {self.path}, the highest value, {peak:g}, is taken as white.")

    def __iter__(self) -> Generator[np.ndarray]:
        with closing(self._stored()) as stored:
            for name, values, lossy in stored:
                yield self._converted(name, values, lossy)

    def read(self, file: Path) -> np.ndarray:
        """One picture of the set."""
        return self._converted(file, *read_values(file))

    def _converted(self, name: str | Path, values: np.ndarray, lossy: bool) -> np.ndarray:
        level = _grey(values, lossy)
        if level is None:
            return to_mask(values, name, lossy)
        if self._are_masks or level.dtype == bool:
            return level > 0
        return np.minimum(level.astype(np.float32) / (self._white or _full_scale(level)), 1)

    def _stored(self) -> Generator[tuple[str | Path, np.ndarray, bool]]:
        if isinstance(self.source, Pictures):
            yield from ((file, *read_values(file)) for file in self.source.files)
            return
        try:
            for index, frame in enumerate(self.source):
                yield f"Frame {index} of {self.path}", frame.rgb, True
        except PartlyRead as fault:  # a lost frame would put the rest out of step
            raise SalcamError(str(fault)) from fault


def _grey(values: np.ndarray, lossy: bool) -> np.ndarray | None:
    """A grey picture's levels; None for a coloured one."""
    if values.ndim == 2:
        return values
    level = brightest(values)
    tint = level - np.minimum(np.minimum(values[..., 0], values[..., 1]), values[..., 2])
    return None if tint.max() > _TINT * lossy else level


def _full_scale(level: np.ndarray) -> int:
    return 1 if level.dtype.kind in "bf" else 255 if level.itemsize == 1 else 65535


def _is_mask(level: np.ndarray, lossy: bool) -> bool:
    """Whether it is black with one other level or with a few dark labels, or is all object."""
    low, peak = level.min(), level.max()
    if low > 0:
        return bool(low == peak and peak in (1, _full_scale(level)))
    labels = level[level > 0]
    if (labels == peak).all():
        return True
    if lossy or level.dtype.kind == "f":  # noise would pass for labels
        return False
    return peak < 128 and len(np.unique(labels)) <= _MOST_LABELS
