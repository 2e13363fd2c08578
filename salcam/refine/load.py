"""Loading the networks that the settings name."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from salcam.core.errors import SalcamError
from salcam.core.frame import Frame
from salcam.core.resize import ANALYSIS_SIZE
from salcam.refine.prompts import Hints
from salcam.refine.refiner import Refiner
from salcam.refine.settings import RefinerSettings

if TYPE_CHECKING:
    from salcam.refine.lite import Lite

LITE_PATH = Path(__file__).with_name("lite.onnx")


class Networks(NamedTuple):
    refiner: Refiner
    objects: Lite
    """Finds people and chosen objects: the refiner itself if it can, else the built-in network."""


def load_networks(settings: RefinerSettings) -> Networks | None:
    if (refiner := load_refiner(settings)) is None:
        return None
    from salcam.refine.lite import Lite

    return Networks(refiner, refiner if isinstance(refiner, Lite) else _built_in(settings))


def _built_in(settings: RefinerSettings) -> Lite:
    from salcam.refine.lite import Lite
    from salcam.refine.runtime import Network

    return Lite(Network(LITE_PATH, settings), "lite")


def load_refiner(settings: RefinerSettings) -> Refiner | None:
    """Load ``settings.model``; a file's inputs tell which kind of network it holds."""
    if settings.model.lower() == "none":
        return None
    if settings.model.lower() == "lite":
        return _built_in(settings)
    # ONNX Runtime is slow to import, so only a real refiner pays for it.
    from salcam.refine.lite import SUBJECT_INPUTS, Lite, SubjectOnlyLite
    from salcam.refine.official import OfficialRefiner
    from salcam.refine.runtime import Network

    path = Path(settings.model).expanduser()
    network = Network(path, settings)
    if Lite.fits(network):
        return _checked(Lite(network), path)
    if network.inputs == SUBJECT_INPUTS:
        return _checked(SubjectOnlyLite(network), path)
    if OfficialRefiner.fits(network):
        _checked(OfficialRefiner(network, video_side=16), path)
        return OfficialRefiner(network)
    found = ", ".join(f"{name} {list(shape)}" for name, shape in network.inputs.items())
    raise _wrong_network(path, f"its inputs are {found or 'none'}")


def _checked(refiner: Refiner, path: Path) -> Refiner:
    """Run a user's file once, so that it fails now and not at some keyframe."""
    rgb = np.zeros((ANALYSIS_SIZE, ANALYSIS_SIZE, 3), np.uint8)
    nothing = np.zeros(rgb.shape[:2], np.float32)
    answer, _ = refiner.refine(Frame(rgb), rgb, Hints(nothing, nothing, nothing))
    if answer.ndim != 2 or answer.dtype != np.float32 or not answer.size:
        raise _wrong_network(path, f"its output is {answer.dtype} {list(answer.shape)}")
    if np.isnan(answer).any():
        raise _wrong_network(path, "its output is NaN")
    return refiner


def _wrong_network(path: Path, fault: str) -> SalcamError:
    return SalcamError(
        f"The refiner {path} is not a CascadePSP: {fault}.\n"
        "Use a file made by `python -m export.official`, or --refiner lite."
    )
