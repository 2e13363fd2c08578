"""The ``compare`` view's sheet: four labelled panels, two by two."""

import functools

import numpy as np
from PIL import Image, ImageDraw

from salcam.config import Config
from salcam.core.resize import fitted, fitted_size
from salcam.prosthesis.implants import IMPLANTS
from salcam.views.drawing import font, paste
from salcam.views.layout import Box

PANEL = 480, 360
"""Width and height that every panel fits in."""
_BAR, _GAP = 40, 8  # a label's height, and the space between the columns
_BACKGROUND, _TEXT = (28, 30, 36), (255, 255, 255)


def plain_config(config: Config) -> Config:
    """The settings of the panel that shows the implant without salcam."""
    plain = config.stimulation.model_copy(update={"send": "plain"})
    return config.model_copy(update={"stimulation": plain})


def draw_compare(
    camera: np.ndarray, highlight: np.ndarray, plain: np.ndarray, ours: np.ndarray, implant: str
) -> np.ndarray:
    """Lay out two pictures, already fitted to ``PANEL``, above two grey percepts of ``implant``."""
    top_height = camera.shape[0] + camera.shape[0] % 2  # video wants even sizes
    sheet = _blank(top_height, implant).copy()
    pictures = camera, highlight, fitted(plain, *PANEL), fitted(ours, *PANEL)
    for picture, (x, y, height) in zip(pictures, _places(top_height), strict=True):
        paste(picture, sheet[y : y + height, x : x + PANEL[0]])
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


@functools.lru_cache(maxsize=4)
def _blank(top_height: int, implant: str) -> np.ndarray:
    sheet = Image.new("RGB", (2 * PANEL[0] + _GAP, 2 * _BAR + top_height + PANEL[1]), _BACKGROUND)
    pen = ImageDraw.Draw(sheet)
    device = IMPLANTS.get(implant)
    title = device.description.partition(":")[0] if device else f"{implant} array"
    labels = "Camera", "Highlight", f"{title}: plain picture", f"{title}: with salcam"
    for label, (x, y, height) in zip(labels, _places(top_height), strict=True):
        pen.rectangle((x, y, x + PANEL[0] - 1, y + height - 1), "black")
        pen.text((x + PANEL[0] / 2, y - _BAR / 2), label, _TEXT, font(24), anchor="mm")
    return np.asarray(sheet)
