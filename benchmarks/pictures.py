"""``python -m benchmarks.pictures`` makes the pictures in docs/images from the demo's photos."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

import click
import numpy as np
from PIL import Image, ImageDraw
from skimage import data

from salcam.config import Config
from salcam.core.frame import Frame
from salcam.core.resize import fitted
from salcam.core.result import Result
from salcam.media.demo import SHOT_FRAMES
from salcam.media.source import open_source
from salcam.pipeline import Pipeline
from salcam.prosthesis.encoding.settings import Send
from salcam.prosthesis.implants import IMPLANTS
from salcam.views.drawing import font, paste
from salcam.views.renderer import Renderer

_TILE, _BAR = 192, 28
_DENSE = {"implant.name": "alpha-ams"}
_HELMET = 0.75, 0.85
_NARROW = {"stimulation.camera_fov_deg": 25}
_LEFT_EYE = {"implant.eye": "left", "implant.rotation_deg": 30, "implant.x_um": 800}

# Each sheet's tiles: a label, and the settings that differ from the defaults.
SHEETS: dict[str, dict[str, dict[str, Any]]] = {
    "devices": {name: {"implant.name": name} for name in (*IMPLANTS, "32x32")},
    "models": {
        "scoreboard": {"implant.model": "scoreboard"},
        "axon-map": {},
        "rho 100, lam 1400": {"implant.rho": 100, "implant.lam": 1400},
        "left eye, turned, shifted": _LEFT_EYE,
        "biphasic, amplitude": {"implant.model": "biphasic"},
        "biphasic, frequency": {"implant.model": "biphasic", "stimulation.coding": "frequency"},
        "prima, scoreboard": {"implant.name": "prima"},
        "prima, smooth": {"implant.name": "prima", "implant.model": "smooth"},
        "orion, dynaphos": {"implant.name": "orion"},
    },
    "send": {send: _DENSE | {"stimulation.send": send} for send in get_args(Send)},
    "framing": {
        name: _DENSE | {"stimulation.framing": name, "stimulation.send": "plain"} | _NARROW
        for name in ("fit", "stretch", "gaze")
    },
}


def _tile(picture: np.ndarray, label: str) -> np.ndarray:
    tile = Image.new("RGB", (_TILE + 8, _TILE + _BAR))
    ImageDraw.Draw(tile).text((tile.width / 2, _BAR / 2), label, "white", font(16), anchor="mm")
    pixels = np.array(tile)
    paste(fitted(picture, _TILE, _TILE), pixels[_BAR:])
    return pixels


def _sheet(result: Result, tiles: Mapping[str, Mapping[str, Any]]) -> np.ndarray:
    """The camera and each tile; in rows of five where one would be too wide for a page."""
    drawn = [_tile(result.frame.rgb, "camera")]
    for label, changes in tiles.items():
        drawn.append(_tile(Renderer(Config().updated(changes)).render(result, "phosphene"), label))
    across = min(len(drawn), 5) if len(drawn) != 7 else 4
    drawn += [np.zeros_like(drawn[0])] * (-len(drawn) % across)
    return np.vstack([np.hstack(drawn[i : i + across]) for i in range(0, len(drawn), across)])


@click.command()
@click.argument("folder", type=click.Path(path_type=Path), default="docs/images")
def main(folder: Path) -> None:
    """Write the pictures into FOLDER."""
    with Pipeline() as pipeline, open_source("demo") as source:
        # The first third of the last shot, the man at his camera.
        for index, frame in enumerate(source):
            if 2 * SHOT_FRAMES <= index < 2 * SHOT_FRAMES + SHOT_FRAMES // 3:
                result = pipeline.process(frame)
        pipeline.choose(*_HELMET)
        chosen = pipeline.process(Frame(data.astronaut(), still=True))
    folder.mkdir(parents=True, exist_ok=True)
    pictures = {name: _sheet(result, tiles) for name, tiles in SHEETS.items()}
    pictures["compare"] = Renderer(Config().updated(_DENSE)).render(chosen, "compare")
    for name, picture in pictures.items():
        Image.fromarray(picture).save(folder / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
