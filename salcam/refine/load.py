"""Choosing the refiner that the settings name."""

from pathlib import Path
from typing import Protocol

import numpy as np

from salcam.core.errors import SalcamError
from salcam.core.frame import Frame
from salcam.core.resize import ANALYSIS_SIZE
from salcam.refine.settings import RefinerSettings

LITE_PATH = Path(__file__).with_name("lite.onnx")


class Refiner(Protocol):
    name: str
    device: str
    """What it really runs on: "CPU" or "CUDA"."""

    def refine(
        self,
        frame: Frame,
        small_rgb: np.ndarray,
        initial: np.ndarray,
        histogram: np.ndarray,
        tracked: np.ndarray | None,
    ) -> np.ndarray:
        """Return the object's map, at any size. The maps given are of ``small_rgb``'s size."""


def load_refiner(settings: RefinerSettings) -> Refiner | None:
    """Load ``settings.model``; a file's inputs tell which kind of network it holds."""
    if settings.model.lower() == "none":
        return None
    # ONNX Runtime is slow to import, so only a real refiner pays for it.
    from salcam.refine.lite import LiteRefiner
    from salcam.refine.official import OfficialRefiner
    from salcam.refine.runtime import Network

    if settings.model.lower() == "lite":
        return LiteRefiner(Network(LITE_PATH, settings))
    path, side = Path(settings.model).expanduser(), ANALYSIS_SIZE
    network = Network(path, settings)
    # A user's file is run once, so that it fails now and not at some keyframe.
    rgb, hints = np.zeros((side, side, 3), np.uint8), np.zeros((3, side, side), np.float32)
    if network.inputs == {"picture": rgb.shape, "hints": hints.shape}:
        _check(network.run(picture=rgb, hints=hints), path)
        return LiteRefiner(network, path.name)
    if OfficialRefiner.fits(network):
        _check(OfficialRefiner(network, video_side=16).refine(Frame(rgb), rgb, *hints), path)
        return OfficialRefiner(network)
    found = ", ".join(f"{name} {list(shape)}" for name, shape in network.inputs.items())
    raise _wrong_network(path, f"its inputs are {found or 'none'}")


def _check(answer: np.ndarray, path: Path) -> None:
    if answer.ndim != 2 or answer.dtype != np.float32 or not answer.size:
        raise _wrong_network(path, f"its output is {answer.dtype} {list(answer.shape)}")
    if np.isnan(answer).any():
        raise _wrong_network(path, "its output is NaN")


def _wrong_network(path: Path, fault: str) -> SalcamError:
    return SalcamError(
        f"The refiner {path} is not a CascadePSP: {fault}.\n"
        "Use a file made by `python -m export.official`, or --refiner lite."
    )
