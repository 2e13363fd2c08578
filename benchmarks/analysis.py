"""The Python interface on one thread, beside OpenCV's fine-grained saliency."""

import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

import salcam
from benchmarks.footage import pictures
from benchmarks.timing import Row, median_ms
from salcam.core.frame import Frame
from salcam.core.resize import VIDEO_SIZE, shrink
from salcam.views.renderer import Renderer
from salcam.views.settings import VIEWS

_PEER = "OpenCV fine-grained"
_PEER_PROGRAM = """
import statistics, sys, timeit, cv2, numpy
cv2.setNumThreads(1)
find = cv2.saliency.StaticSaliencyFineGrained_create().computeSaliency
print(1000 * statistics.median(
    timeit.timeit(lambda: find(picture), number=1) for picture in numpy.load(sys.argv[1])
))
"""
_SIZES = (320, 240), (640, 480), (1280, 720), (1920, 1080), (3840, 2160)
# At the device's own 6 Hz, most frames would have no phosphenes to work out.
_EVERY_FRAME = {"implant.model": "scoreboard", "stimulation.rate_hz": 0}
_HIGHLIGHT, _PHOSPHENE = {"view.name": "highlight"}, {"view.name": "phosphene"}
_VARIANTS: dict[str, dict[str, Any]] = {f"`{view}`": {"view.name": view} for view in VIEWS} | {
    "`highlight` with the fit magnifier": _HIGHLIGHT | {"view.magnifier": "fit"},
    "`highlight` with a lift": _HIGHLIGHT | {"view.lift": 1},
    "`highlight` in reading colours": _HIGHLIGHT | {"view.colours": "yellow-on-black"},
    "`phosphene` on Alpha AMS": _PHOSPHENE | {"implant.name": "alpha-ams"},
    "`phosphene`, zoomed": _PHOSPHENE | {"stimulation.framing": "zoom"},
}


def run() -> Iterator[Row]:
    footage = pictures(90)
    config = salcam.Config().updated(_EVERY_FRAME)
    for width, height in _SIZES:
        size = f"{width}×{height}"
        frames = [cv2.resize(picture, (width, height)) for picture in footage]
        row = partial(Row, peer=_PEER, peer_ms=_peer_ms(frames[:: 3 if height < 1000 else 20]))
        for name in ("histogram_saliency", "dictionary_saliency"):
            yield row(f"`{name}`, {size}", _each_ms(getattr(salcam, name), frames))
        times = _stream_ms(frames, config)
        resize = f"{_each_ms(partial(shrink, side=VIDEO_SIZE), frames):.2f} ms of it is the resize"
        yield row(f"Analysis between keyframes, {size}", times.between, note=resize)
        drawn = _stream_ms(frames, config, "highlight", "phosphene").between
        yield row(f"The same with `highlight` and Argus II scoreboard, {size}", drawn)
        yield row(f"Analysis with a keyframe: the mean over its kinds, {size}", times.keyframe)
        full = _stream_ms(frames[:30], config.updated({"tracking.keyframe_interval_s": 0}))
        yield row(f"Analysis with a full keyframe, {size}", full.keyframe)
        yield row(f"Analysis: the mean of all frames, {size}", times.mean)

    frames = [cv2.resize(picture, (640, 480)) for picture in footage]
    for name, changes in _VARIANTS.items():
        varied = config.updated(changes)
        between = _stream_ms(frames, varied, varied.view.name).between
        yield Row(f"A frame between keyframes, {name}, 640×480", between)
    with salcam.Pipeline() as pipeline:
        photo = _each_ms(lambda rgb: pipeline.process(Frame(rgb, still=True)).mask, frames)
    yield Row("A photo's mask, 640×480", photo)


def _each_ms(function: Callable[[np.ndarray], object], frames: list[np.ndarray]) -> float:
    upcoming = cycle(frames)
    return median_ms(lambda: function(next(upcoming)), len(frames))


class _Times(NamedTuple):
    between: float
    """The median of the frames between keyframes."""
    keyframe: float
    """The mean of the keyframes, of whatever kind, but for the first."""
    mean: float


def _stream_ms(frames: list[np.ndarray], config: salcam.Config, *views: str) -> _Times:
    times: tuple[list[float], ...] = [], []
    renderer = Renderer(config)
    with salcam.Pipeline(config) as pipeline:
        pipeline.warm_up()
        Renderer.prepare(config)
        for rgb in frames:
            start = time.perf_counter()
            result = pipeline.process(rgb)
            for view in views:
                renderer.render(result, view)
            times[result.is_keyframe].append(1000 * (time.perf_counter() - start))
    between, keyframes = times[0], times[1][1:]
    means = statistics.mean(keyframes), statistics.mean(between + keyframes)
    return _Times(statistics.median(between or [0]), *means)


def _peer_ms(frames: list[np.ndarray]) -> float:
    """The peer is in OpenCV's contrib wheel, which cannot share an environment with ours."""
    with tempfile.TemporaryDirectory() as folder:
        np.save(path := Path(folder, "frames.npy"), frames)
        uv = ["uv", "run", "-q", "--isolated", "--no-project"]
        command = [*uv, "--with", "opencv-contrib-python-headless", "python", "-c", _PEER_PROGRAM]
        return float(subprocess.check_output([*command, path]))
