"""Choosing the refiner that the settings name."""

from pathlib import Path
from typing import Protocol

import numpy as np

from salcam.errors import SalcamError
from salcam.frame import ANALYSIS_SIZE, Frame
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
    if settings.model == "none":
        return None
    from salcam.refine.runtime import Network  # ONNX Runtime is slow to import

    path = LITE_PATH if settings.model == "lite" else Path(settings.model).expanduser()
    network = Network(path, settings)
    side = ANALYSIS_SIZE
    if network.inputs == {"picture": (side, side, 3), "hints": (3, side, side)}:
        from salcam.refine.lite import LiteRefiner

        return LiteRefiner(network, "lite" if path == LITE_PATH else path.name)
    from salcam.refine.official import OfficialRefiner

    if OfficialRefiner.fits(network):
        return OfficialRefiner(network)
    found = ", ".join(f"{name} {list(shape)}" for name, shape in network.inputs.items())
    raise SalcamError(
        f"The refiner {path} is not a CascadePSP: its inputs are {found or 'none'}.\n"
        "Use a file made by `python -m export.official`, or --refiner lite."
    )
