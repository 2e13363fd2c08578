"""The phosphene models beside pulse2percept: a 256×256 percept, one frame a call."""

import tempfile
import time
import tracemalloc
import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

import numpy as np
from pulse2percept.implants import ElectrodeArray, ElectrodeGrid, PointSource, retina
from pulse2percept.models.retina import AxonMapModel, ScoreboardModel

from benchmarks.timing import Row, median_ms
from salcam.config import Config
from salcam.core.frame import Frame
from salcam.core.resize import shrink
from salcam.core.result import Result
from salcam.prosthesis.implants.devices import grid_shape
from salcam.prosthesis.implants.settings import MAX_SIZE
from salcam.prosthesis.models.bundles import trace_axons
from salcam.prosthesis.models.model import PhospheneModel
from salcam.prosthesis.simulator import Simulator

_DEVICES = {
    "argus1": retina.ArgusI,
    "argus2": retina.ArgusII,
    "prima": retina.PRIMAPivotal,
    "alpha-ims": retina.AlphaIMS,
    "alpha-ams": retina.AlphaAMS,
    "bvt24": retina.Suprachoroidal24,
}


def reference_implant(name: str, eye: str = "right", **keys: Any) -> Any:
    """pulse2percept's own layout of a device, wrapped so that every one takes currents."""
    if name in _DEVICES:
        array = _DEVICES[name](eye=eye).electrode_array
    elif shape := grid_shape(name):
        array = ElectrodeGrid(shape, keys.get("pitch_um", 5600 / max(shape)))
    else:
        listed = keys["electrodes"]
        array = ElectrodeArray({e["name"]: PointSource(e["x"], e["y"], 0) for e in listed})
    return retina.RetinalImplant(array, eye=eye)


def reference_model(name: str, like: PhospheneModel, **keys: Any) -> Any:
    """pulse2percept's model, built with the parameters of ``like`` and the placement ``keys``."""
    half = like.field_deg / 2
    options = {
        "rho": like.rho,
        "xrange": (-half, half),
        "yrange": (-half, half),
        "step": like.field_deg / (like.size - 1),
        "implant_position": (keys.get("x_um", 0), keys.get("y_um", 0)),
        "implant_rotation": keys.get("rotation_deg", 0),
        "n_threads": 1,
    }
    implant = reference_implant(name, **keys)
    # It warns where rho exceeds the pitch, and where the axon map is given a subretinal device.
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        if like.kind == "scoreboard":
            return ScoreboardModel(implant, **options).build()
        cache = {"ignore_pickle": True, "axon_pickle": f"{folder}/axons.pickle"}
        return AxonMapModel(implant, lam=like.lam, **options, **cache).build()


def _against_reference(name: str, kind: str, **keys: Any) -> Row:
    model = PhospheneModel(name, kind, **keys)
    reference = reference_model(name, model)
    currents = np.random.default_rng(0).uniform(0.1, 1, len(model.electrode_names))
    expected = reference.predict_percept(currents).data[..., 0]
    error = np.abs(model.render(currents) - expected).max() / expected.max()
    return Row(
        f"{name} {kind}, ρ {model.rho:g} µm, {model.field_deg:g}°",
        median_ms(partial(model.render, currents), 100),
        "pulse2percept",
        median_ms(partial(reference.predict_percept, currents), 3),
        f"differs by {error:.3%} of the peak",
    )


def _build(what: str, name: str, kind: str, **keys: Any) -> Row:
    trace_axons.cache_clear()
    tracemalloc.start()
    start = time.perf_counter()
    PhospheneModel(name, kind, **keys)
    ms = 1000 * (time.perf_counter() - start)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return Row(f"build {what}", ms, note=f"{peak / 1e6:.0f} MB at most")


def _view(name: str, kind: str, width: int, height: int) -> Row:
    """From a result to the drawn percept, with a new stimulus on every frame."""
    changes = {"implant.name": name, "implant.model": kind, "stimulation.rate_hz": 0}
    step = Simulator(Config().updated(changes)).step
    random = np.random.default_rng(0)
    rgb = random.integers(0, 256, (height, width, 3), np.uint8)
    maps = random.random((2, 256, 256), np.float32)
    maps[1, :128] = 0
    result, frames = Result(Frame(rgb), shrink(rgb), maps[0], False, None), count()
    ms = median_ms(lambda: step(replace(result, small_saliency=maps[next(frames) % 2])).grey, 100)
    return Row(f"phosphene view, {name} {kind}, {width}×{height}", ms)


def run() -> Iterator[Row]:
    yield _against_reference("argus2", "scoreboard", rho=100, field_deg=30)
    yield _against_reference("argus2", "scoreboard")
    yield _against_reference("argus2", "axon-map", rho=300, field_deg=30)
    yield _against_reference("argus2", "axon-map")
    yield _against_reference("alpha-ams", "scoreboard")
    yield _against_reference("32x32", "axon-map")
    yield _build("the default axon map", "argus2", "axon-map")
    largest = {"rho": 10, "lam": 5000, "size": MAX_SIZE}
    yield _build("the largest axon map", "128x128", "axon-map", field_deg=120, **largest)
    yield _view("argus2", "scoreboard", 640, 480)
    yield _view("argus2", "scoreboard", 3840, 2160)
    yield _view("argus2", "axon-map", 640, 480)
    yield _view("alpha-ams", "scoreboard", 640, 480)
    yield _view("32x32", "axon-map", 640, 480)
