"""The sheet that shows the input beside every combination, each with its label."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from salcam.core.resize import fitted
from salcam.replay.combinations import Combination
from salcam.views.drawing import font, paste

_SQUARE, _WIDE = (256, 256), (400, 300)  # a tile for percepts, and one for other pictures
_LINE, _GAP, _TEXT_SIZE = 22, 8, 18
_MOST_COLUMNS = 8
_BACKGROUND, _TEXT = (28, 30, 36), (255, 255, 255)


class SideBySide:
    """The input is at the top left. The last setting that is varied runs along the rows."""

    def __init__(self, combinations: Sequence[Combination]) -> None:
        self._labels = [["Input"], *(each.labels for each in combinations)]
        count, last_labels = len(combinations), [labels[-1] for labels in self._labels[1:]]
        columns = len(set(last_labels))
        if columns > _MOST_COLUMNS or count > _MOST_COLUMNS * columns:
            columns = math.ceil(math.sqrt(count))
        self._cells = [(0, 0), *((1 + n % columns, n // columns) for n in range(count))]
        self._bar = _LINE * len(self._labels[1]) + _GAP
        self._blanks: dict[tuple[int, int], np.ndarray] = {}

    def draw(self, camera: np.ndarray, pictures: Sequence[np.ndarray]) -> np.ndarray:
        square = all(picture.shape[0] == picture.shape[1] for picture in pictures)
        width, height = tile = _SQUARE if square else _WIDE
        if tile not in self._blanks:
            self._blanks[tile] = self._blank(*tile)
        sheet = self._blanks[tile].copy()
        for picture, (x, y) in zip([camera, *pictures], self._corners(*tile), strict=True):
            paste(fitted(picture, *tile), sheet[y : y + height, x : x + width])
        return sheet

    def _corners(self, width: int, height: int) -> list[tuple[int, int]]:
        return [
            (column * (width + _GAP), row * (height + self._bar) + self._bar)
            for column, row in self._cells
        ]

    def _blank(self, width: int, height: int) -> np.ndarray:
        corners = self._corners(width, height)
        right, bottom = np.add(np.max(corners, axis=0), (width, height)).tolist()
        sheet = Image.new("RGB", (right, bottom), _BACKGROUND)
        pen = ImageDraw.Draw(sheet)
        for labels, (x, y) in zip(self._labels, corners, strict=True):
            pen.rectangle((x, y, x + width - 1, y + height - 1), "black")
            for line, label in enumerate(reversed(labels)):
                place = x + width / 2, y - _LINE * (line + 0.5) - 2
                pen.text(place, _cut(label, width), _TEXT, font(_TEXT_SIZE), anchor="mm")
        return np.asarray(sheet)


def _cut(label: str, width: int) -> str:
    """The label, less as much of its middle as it takes to fit."""
    text, keep = " ".join(label.split()), min(len(label), width) // 2
    while font(_TEXT_SIZE).getlength(text) > width:
        keep -= 1
        text = f"{text[:keep]}...{text[-keep:]}"
    return text
