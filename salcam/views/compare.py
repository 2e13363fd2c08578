"""The ``compare`` view's sheet: four labelled panels, two by two."""

from collections.abc import Sequence

import cv2
import numpy as np

from salcam.config import Config
from salcam.core.resize import Window, fitted, fitted_size
from salcam.prosthesis.implants import IMPLANTS
from salcam.views.drawing import label, paste
from salcam.views.layout import Box, Panel

PANEL = 480, 360
"""Width and height that every panel fits in."""
_BAR, _GAP = 40, 8  # a label's height, and the space between the columns
_BACKGROUND, _TEXT = "#1c1e24", "#ffffff"
_ALL = 0.999  # of the frame's area
_WINDOW_LINES = ((0, 0, 0), 4), ((0, 220, 255), 2)  # colour and width, from the lowest


def plain_config(config: Config) -> Config:
    """The settings of the panel that shows the implant without salcam.

    The zoom follows salcam's object, so it goes too. The gaze is the wearer's own, and stays.
    """
    changes = {"send": "plain"}
    if config.stimulation.framing == "zoom":
        changes["framing"] = "fit"
    return config.model_copy(update={"stimulation": config.stimulation.model_copy(update=changes)})


def with_window(camera: np.ndarray, window: Window) -> np.ndarray:
    """A copy of the camera's picture, with a box around what the array is given, if not all."""
    marked, seen = camera.copy(), window.overlap(Window())
    if 0 < seen.area < _ALL:
        size = np.array(camera.shape[1::-1])
        corners = np.rint(np.reshape(seen, (2, 2)) * size).clip(1, size - 2).astype(int).tolist()
        for colour, width in _WINDOW_LINES:
            cv2.rectangle(marked, corners[0], corners[1], colour, width)
    return marked


def window_note(window: Window) -> str:
    """What ``with_window`` shows, in words."""
    area = window.overlap(Window()).area
    part = "all of it" if area >= _ALL else "the box" if area else "none of it"
    return f"the array is given {part}"


def draw_compare(pictures: Sequence[np.ndarray], panels: list[Panel], implant: str) -> np.ndarray:
    """Lay out two pictures, already fitted to ``PANEL``, above two grey percepts of ``implant``."""
    top_height = len(pictures[0]) + len(pictures[0]) % 2  # video wants even sizes
    sheet = np.zeros((2 * _BAR + top_height + PANEL[1], 2 * PANEL[0] + _GAP, 3), np.uint8)
    sheet[:, PANEL[0] : PANEL[0] + _GAP] = label("", _GAP, len(sheet), _TEXT, _BACKGROUND)
    device = IMPLANTS.get(implant)
    name = device.description.partition(":")[0] if device else f"{implant} array"
    titles = "Camera", "Highlight", f"{name} alone", "With salcam"
    for picture, panel, title, (x, y, height) in zip(
        pictures, panels, titles, _places(top_height), strict=True
    ):
        text = f"{title}: {panel.note}" if panel.note else title
        sheet[y - _BAR : y, x : x + PANEL[0]] = label(text, PANEL[0], _BAR, _TEXT, _BACKGROUND)
        shown = picture if panel.window else fitted(picture, *PANEL)
        paste(shown, sheet[y : y + height, x : x + PANEL[0]])
    return sheet


def picture_boxes(frame: np.ndarray) -> list[Box]:
    """Where the four pictures lie on the sheet that is drawn for ``frame``."""
    width, height = fitted_size(frame, *PANEL)
    sizes = [(width, height)] * 2 + [(PANEL[1], PANEL[1])] * 2
    return [
        (x + (PANEL[0] - across) // 2, y, across, down)
        for (x, y, _), (across, down) in zip(_places(height + height % 2), sizes, strict=True)
    ]


def _places(top_height: int) -> list[tuple[int, int, int]]:
    """Left, top and height of each panel."""
    rows = (_BAR, top_height), (2 * _BAR + top_height, PANEL[1])
    return [(x, y, height) for y, height in rows for x in (0, PANEL[0] + _GAP)]
