"""An eye tracker's samples, from a CSV as trackers and spreadsheets save it."""

import csv
import io
import json
import math
import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from salcam.core.errors import SalcamError

MAX_BYTES = 200_000_000
_COLUMNS = "times", "x", "y"  # as ``_name`` leaves them
_MISSING = re.compile(r"|\.|-|n/?a|null|none|blink|#n/a|#nv|#\S+[!?]", re.IGNORECASE)
_THOUSANDS = re.compile(r"(?<=\d)(\s(?=\d{3})|,(?=[\d,]+\.)|\.(?=[\d.]+,))")
_LINES_BEFORE_HEADER = 200
_CLOCK_SLACK_S = 0.001  # video files round their times to the millisecond
_TRACKER_STEP_S = 0.1  # rows further apart than this were typed, not recorded
_USUAL, _FURTHEST = 1.5, 10  # in pictures: most samples lie within the first, and all the second


@dataclass(frozen=True)
class Gaze:
    """Where the eye looked, without the blinks."""

    path: Path
    times_s: np.ndarray
    places: np.ndarray
    """(samples, 2): shares of the picture's width and height, from its top left."""
    blinks: int
    """How many rows had no place."""

    def at(self, time_s: float) -> tuple[float, float]:
        """The last place up to this time; the centre before the first."""
        count = self.times_s.searchsorted(time_s + _CLOCK_SLACK_S, "right")
        x, y = self.places[count - 1].tolist() if count else (0.5, 0.5)
        return x, y


def read_gaze(path: Path) -> Gaze:
    """Read the columns ``time_s``, ``x`` and ``y``. docs/studies.md has the rules."""
    try:
        samples = array("d", (number for row in _samples(_text(path)) for number in row))
        return _checked(path, np.frombuffer(samples).reshape(-1, 4))
    except csv.Error as error:
        raise SalcamError(f"{path} is not a table ({error}). Save it as CSV.") from None
    except SalcamError as error:
        raise SalcamError(f"{path}: {error}") from None


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise SalcamError(f"{error.strerror}. Give --gaze a CSV file.") from None
    if len(data) > MAX_BYTES:
        raise SalcamError(f"A gaze file may be {MAX_BYTES / 1e6:g} MB at most. Split it by clip.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise SalcamError("This is a spreadsheet's own format. Save it as CSV.")
    return data.decode(json.detect_encoding(data), "replace").rstrip("\0\x1a")


def _name(cell: str) -> str:
    """A heading without its case, spaces and punctuation: ``Time (s)`` is ``time_s``."""
    return re.sub(r"[\W_]", "", cell).lower()


def _header(lines: Iterator[str]) -> tuple[int, str, list[str]]:
    """The header's line number, the delimiter and the names. It leaves ``lines`` just after it."""
    for number, line in zip(range(1, _LINES_BEFORE_HEADER + 1), lines, strict=False):
        for delimiter in ",;\t| ":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            names = list(map(_name, cells))
            if set(names) >= set(_COLUMNS):
                if max(map(names.count, _COLUMNS)) > 1:
                    raise SalcamError(f"Line {number} names time_s, x or y twice. Keep one.")
                return number, delimiter, names
    raise SalcamError("No line names the columns time_s, x and y. Add or rename those headings.")


def _samples(text: str) -> Iterator[tuple[float, float, float, float]]:
    """Each row's line number, time, x and y. A missing place is NaN."""
    lines = io.StringIO(text, newline=None)
    header_line, delimiter, names = _header(lines)
    columns = [names.index(name) for name in _COLUMNS]
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    for row in rows:
        line = header_line + rows.line_num
        if row and row[0].startswith("#") and not _MISSING.fullmatch(row[0]):
            continue
        if "".join(row[len(names) :]).strip():
            raise SalcamError(
                f"Line {line} has more cells than the header. "
                "If its numbers have decimal commas, save it with semicolons between the cells."
            )
        cells = [row[column] if column < len(row) else "" for column in columns]
        time_s, x, y = numbers = list(map(_number, cells))
        if x is None or y is None or time_s is None or not math.isfinite(time_s):
            is_text = all(number is None or math.isnan(number) for number in numbers)
            if is_text and not re.match(r"\s*\d", cells[0]):
                continue  # an empty row, a remark, or the header again
            wrong = numbers.index(None) if None in numbers else 0
            raise SalcamError(
                f"Line {line} has {cells[wrong]!r:.40} for {('time_s', 'x', 'y')[wrong]}. "
                "Give a plain number; in a blink, x and y may be empty."
            )
        yield line, time_s, x, y


def _number(cell: str) -> float | None:
    """A cell's number: NaN if it is marked as missing, and None if it is other text."""
    try:
        return float(cell)
    except ValueError:
        text = cell.strip().lstrip("'").replace("\N{MINUS SIGN}", "-")
    if _MISSING.fullmatch(text):
        return math.nan
    text = _THOUSANDS.sub("", text).replace(",", ".")
    try:
        return float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        return None


def _checked(path: Path, samples: np.ndarray) -> Gaze:
    lines, times_s, places = samples[:, 0].astype(int), samples[:, 1], samples[:, 2:]
    steps_s = np.diff(times_s)
    if (steps_s < 0).any():
        raise SalcamError(
            f"The time goes back on line {lines[1 + np.argmax(steps_s < 0)]}. "
            "Keep one trial in the file, sorted by time_s."
        )
    blink = np.isnan(places).any(axis=1) | (places == -1).all(axis=1)
    if steps_s.size and np.median(steps_s) < _TRACKER_STEP_S:
        blink |= (places == 0).all(axis=1)
    if blink.all():
        raise SalcamError("No row has a time_s, an x and a y. Check the export.")
    reach = np.abs(places[~blink]).max(axis=1)
    if np.median(reach) > _USUAL or reach.max() > _FURTHEST:
        raise SalcamError(
            f"Line {lines[~blink][reach.argmax()]} is far off the picture. Give shares of its "
            "width and height, not pixels or degrees, and leave a blink's x and y empty."
        )
    return Gaze(path, times_s[~blink], places[~blink], int(blink.sum()))
