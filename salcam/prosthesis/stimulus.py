"""The stimulus CSV: what each electrode was given, frame by frame."""

import csv
from collections.abc import Sequence
from typing import TextIO

import numpy as np

from salcam.prosthesis.implants.settings import TIME_COLUMN


class StimulusWriter:
    """Writes a header, then one row per frame."""

    def __init__(self, text_file: TextIO, electrode_names: Sequence[str]) -> None:
        self._file = text_file
        self._row = "%.6f" + ",%.6g" * len(electrode_names) + "\n"
        header = [TIME_COLUMN, *map(_as_text, electrode_names)]
        csv.writer(text_file, lineterminator="\n").writerow(header)

    def write(self, time_s: float, levels: np.ndarray) -> None:
        """Add one frame: its time, and each electrode's level in [0, 1]."""
        self._file.write(self._row % (time_s, *levels.tolist()))


def _as_text(name: str) -> str:
    """Mark a name that a spreadsheet would run as a formula."""
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name
