"""The phosphene models beside pulse2percept: a 256×256 percept, one frame a call."""

import tempfile
import time
import tracemalloc
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

import numpy as np
from pulse2percept.implants import ElectrodeArray, ElectrodeGrid, PointSource, cortex, retina
from pulse2percept.models.cortex import DynaphosModel
from pulse2percept.models.retina import AxonMapModel, BiphasicAxonMapModel, ScoreboardModel
from pulse2percept.stimuli import BiphasicPulseTrain, Stimulus
from pulse2percept.units import xTh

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

_RETINAL = {
    "argus1": retina.ArgusI,
    "argus2": retina.ArgusII,
    "prima": retina.PRIMAPivotal,
    "alpha-ims": retina.AlphaIMS,
    "alpha-ams": retina.AlphaAMS,
    "bvt24": retina.Suprachoroidal24,
    "imie": retina.IMIE,
    "supra44": retina.Suprachoroidal44,
    "lorach-75": retina.Lorach2015Array,
    **{f"ho-{pitch}": partial(retina.Ho2019FlatArray, pitch) for pitch in (55, 40)},
    **{f"huang-{pitch}": partial(retina.Huang2021Array, pitch) for pitch in (55, 40, 30, 20)},
}
_CORTICAL = {"orion": cortex.Orion, "utah": cortex.NeuroPortArray}


def reference_implant(name: str, eye: str = "right", **keys: Any) -> Any:
    """pulse2percept's own layout of a device, wrapped so that every one takes currents."""
    if name in _CORTICAL:
        return _CORTICAL[name]()
    if name in _RETINAL:
        array = _RETINAL[name](eye=eye).electrode_array
    elif shape := grid_shape(name):
        array = ElectrodeGrid(shape, keys.get("pitch_um", 5600 / max(shape)))
    else:
        listed = keys["electrodes"]
        array = ElectrodeArray({e["name"]: PointSource(e["x"], e["y"], 0) for e in listed})
    return retina.RetinalImplant(array, eye=eye)


def reference_model(name: str, like: PhospheneModel, **keys: Any) -> Any:
    """pulse2percept's model, built with the parameters of ``like`` and the placement ``keys``."""
    half, x_um = like.field_deg / 2, keys.get("x_um", 0)
    if name in _CORTICAL:
        x_um += -40_000 if keys.get("hemisphere") == "left" else 20_000
    options = {
        "xrange": (-half, half),
        "yrange": (-half, half),
        "step": like.field_deg / (like.size - 1),
        "implant_position": (x_um, keys.get("y_um", 0)),
        "implant_rotation": keys.get("rotation_deg", 0),
    }
    implant = reference_implant(name, **keys)
    if like.kind == "dynaphos":
        return DynaphosModel(implant, **options).build()
    options |= {"rho": like.rho, "n_threads": 1}
    # It warns where rho exceeds the pitch, and where the axon map is given a subretinal device.
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        if like.kind == "scoreboard":
            return ScoreboardModel(implant, **options).build()
        options |= {"ignore_pickle": True, "axon_pickle": f"{folder}/axons.pickle"}
        model = BiphasicAxonMapModel if like.kind == "biphasic" else AxonMapModel
        return model(implant, lam=like.lam, loc_od=keys.get("disc", (15.5, 1.5)), **options).build()


def reference_trains(
    names: Sequence[str], amplitudes: Any, frequency_hz: Any, phase_ms: Any, unit: Any = xTh
) -> dict[str, Any]:
    """A second of pulses for each electrode that has any, as pulse2percept takes them."""
    columns = (each.tolist() for each in np.broadcast_arrays(amplitudes, frequency_hz, phase_ms))
    return {
        name: BiphasicPulseTrain(hz, amplitude * unit, ms, stim_dur=1000)
        for name, amplitude, hz, ms in zip(names, *columns, strict=True)
        if amplitude and hz
    }


def reference_sequence(reference: Any, currents: np.ndarray) -> Callable[[], np.ndarray]:
    """What gives Dynaphos's percept after each 20 ms row of ``currents``: (rows, size, size).

    Each step takes the samples since the last one, so a row's own sample is in mid-step.
    """
    ends = 20.0 * np.arange(1, len(currents) + 1)
    samples = np.vstack([np.zeros_like(currents[:1]), currents.repeat(2, axis=0)])
    names, times = reference.implant.electrode_names, 10.0 * np.arange(len(samples))
    stimulus = Stimulus(samples.T, electrodes=names, time=times)
    return lambda: np.moveaxis(reference.predict_percept(stimulus, t_percept=ends).data, 2, 0)


def _first_frame(reference: Any, stimulus: Any) -> np.ndarray:
    return reference.predict_percept(stimulus).data[..., 0]


def _compared(
    what: str, ours: Callable[[], np.ndarray], theirs: Callable[[], np.ndarray], frames: int = 1
) -> Row:
    expected = theirs()
    error = np.abs(ours() - expected).max() / expected.max()
    ms, peer_ms = median_ms(ours, max(100 // frames, 9)) / frames, median_ms(theirs, 3) / frames
    return Row(what, ms, "pulse2percept", peer_ms, f"differs by {error:.3%} of the peak")


def _against_reference(name: str, kind: str, **keys: Any) -> Row:
    model = PhospheneModel(name, kind, **keys)
    reference = reference_model(name, model)
    currents = np.random.default_rng(0).uniform(0.1, 1, len(model.electrode_names))
    return _compared(
        f"{name} {kind}, ρ {model.rho:g} µm, {model.field_deg:g}°",
        partial(model.render, currents),
        partial(_first_frame, reference, currents),
    )


def _biphasic(**keys: Any) -> Iterator[Row]:
    model, random = PhospheneModel("argus2", "biphasic", **keys), np.random.default_rng(0)
    reference, amplitudes = reference_model("argus2", model), random.uniform(0.2, 4, 60)
    for own, pulses in {
        "amplitude": (amplitudes, 20, 0.45),
        "amplitude, frequency and phase": (
            amplitudes,
            *random.uniform((5, 0.1), (60, 2), (60, 2)).T,
        ),
    }.items():
        trains = reference_trains(model.electrode_names, *pulses)
        yield _compared(
            f"argus2 biphasic, ρ {model.rho:g} µm, {model.field_deg:g}°, uneven {own}",
            partial(model.render, *pulses),
            partial(_first_frame, reference, trains),
        )


def _dynaphos(name: str, frames: int = 50) -> Row:
    model = PhospheneModel(name)
    currents = np.random.default_rng(0).uniform(40, 140, (frames, len(model.electrode_names)))
    return _compared(
        f"{name} dynaphos, {model.field_deg:g}°, a frame of {frames} with changing currents",
        partial(model.render_sequence, currents),
        reference_sequence(reference_model(name, model), currents),
        frames,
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

    def draw() -> np.ndarray:
        index = next(frames)
        return step(replace(result, small_saliency=maps[index % 2]), time_s=index / 30).grey

    ms = median_ms(draw, 100)
    return Row(f"phosphene view, {name} {kind}, {width}×{height}", ms)


def run() -> Iterator[Row]:
    yield _against_reference("argus2", "scoreboard", rho=100, field_deg=30)
    yield _against_reference("argus2", "scoreboard")
    yield _against_reference("argus2", "axon-map", rho=300, field_deg=30)
    yield _against_reference("argus2", "axon-map")
    yield _against_reference("alpha-ams", "scoreboard")
    yield _against_reference("32x32", "axon-map")
    yield from _biphasic(rho=300, field_deg=30)
    yield from _biphasic()
    yield _dynaphos("orion")
    yield _build("the default axon map", "argus2", "axon-map")
    largest = {"rho": 10, "lam": 5000, "size": MAX_SIZE}
    yield _build("the largest axon map", "128x128", "axon-map", field_deg=120, **largest)
    yield _view("argus2", "scoreboard", 640, 480)
    yield _view("argus2", "scoreboard", 3840, 2160)
    yield _view("argus2", "axon-map", 640, 480)
    yield _view("alpha-ams", "scoreboard", 640, 480)
    yield _view("32x32", "axon-map", 640, 480)
    yield _view("argus2", "biphasic", 640, 480)
    yield _view("imie", "biphasic", 640, 480)
    yield _view("prima", "smooth", 640, 480)
    yield _view("huang-20", "scoreboard", 640, 480)
    yield _view("orion", "dynaphos", 640, 480)
