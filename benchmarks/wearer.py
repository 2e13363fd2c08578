"""The ``wearer`` view beside pulse2percept's Scene: PRIMA in a scotoma, from frame to picture."""

import warnings
from collections.abc import Iterator
from itertools import count

import numpy as np
from pulse2percept.implants.retina import PRIMAPivotal
from pulse2percept.models.retina import ScoreboardModel
from pulse2percept.units import dva
from pulse2percept.vision import Scene, Scotoma
from skimage import data

from benchmarks.timing import Row, median_ms
from salcam.config import Config
from salcam.core.frame import Frame
from salcam.core.resize import fitted, shrink
from salcam.core.result import Result
from salcam.views.renderer import Renderer

_FOV_DEG, _SCOTOMA_DEG, _PERCEPT_DEG = 40, 16, 8
_SETTINGS = {
    "view.name": "wearer",
    "view.field_loss_deg": _SCOTOMA_DEG,
    "implant.name": "prima",
    "implant.field_deg": _PERCEPT_DEG,
    "stimulation.send": "plain",
    "stimulation.framing": "gaze",
    "stimulation.camera_fov_deg": _FOV_DEG,
    "stimulation.rate_hz": 0,
}


def _ours_ms(rgb: np.ndarray) -> float:
    """The gaze moves on every frame, so that each has a new stimulus and percept."""
    renderer, frames = Renderer(Config().updated(_SETTINGS)), count()
    small, nothing = shrink(rgb), np.zeros((256, 256), np.float32)

    def draw() -> None:
        index = next(frames)
        renderer.gaze = 0.45 + index % 2 / 10, 0.5
        renderer.draw(Result(Frame(rgb, index / 30), small, nothing, False, None))

    return median_ms(draw, 100)


def _peer_ms(rgb: np.ndarray) -> float:
    """Its model and scene are built beforehand. It does not blur the residual vision."""
    half = _PERCEPT_DEG / 2
    grid = {"xrange": (-half, half), "yrange": (-half, half), "step": _PERCEPT_DEG / 255}
    scotoma = Scotoma.circle(_SCOTOMA_DEG / 2 * dva)
    scene, gaze = Scene(rgb / 255, fov=_FOV_DEG * dva, scotoma=scotoma), (2, 0) * dva
    with warnings.catch_warnings(action="ignore"):
        model = ScoreboardModel(PRIMAPivotal(), rho=35, n_threads=1, **grid).build()
        return median_ms(lambda: scene.render(model.predict_percept(scene, gaze=gaze), gaze), 3)


def run() -> Iterator[Row]:
    for side in 256, 512:
        rgb = fitted(data.astronaut(), side, side)
        what = f"`wearer`, PRIMA in a scotoma, {side}×{side}"
        yield Row(what, _ours_ms(rgb), "pulse2percept", _peer_ms(rgb))
