"""The two networks alone in ONNX Runtime at 256×256: on one thread, and on CUDA where it loads.

The official CascadePSP has seeded weights here, which cost the same time as the real ones.
"""

import tempfile
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.timing import Row, median_ms
from salcam.config import Config
from salcam.core.frame import Frame
from salcam.core.masks import THRESHOLD
from salcam.core.resize import ANALYSIS_SIZE, enlarge
from salcam.media.source import open_source
from salcam.pipeline import Pipeline
from salcam.refine.lite import Lite
from salcam.refine.load import LITE_PATH
from salcam.refine.official import OfficialRefiner
from salcam.refine.prompts import Hints
from salcam.refine.refiner import Refiner
from salcam.refine.runtime import Network, why_not_cuda
from salcam.refine.settings import RefinerSettings

type Keyframe = tuple[Frame, np.ndarray, Hints]
_CPU, _AUTO = RefinerSettings(device="cpu", threads=1), RefinerSettings(device="auto", threads=1)
_PEER = "official CascadePSP"


def run() -> Iterator[Row]:
    keyframes = _keyframes(8)
    with tempfile.TemporaryDirectory() as folder:
        path = _export_seeded(Path(folder))

        def refiners(settings: RefinerSettings) -> list[Refiner]:
            lite = Lite(Network(LITE_PATH, settings), "lite")
            if path is None:
                return [lite]
            return [lite, OfficialRefiner(Network(path, settings), video_side=ANALYSIS_SIZE)]

        on_cpu = refiners(_CPU)
        yield _timed("one thread", on_cpu, keyframes[0], peer_repeats=3)
        if Network(LITE_PATH, _AUTO).device != "CUDA":
            yield Row("Lite network, 256×256, CUDA", None, note=f"unmeasured: {why_not_cuda()}")
            return
        on_cuda = refiners(RefinerSettings(device="cuda"))
        yield _timed("CUDA", on_cuda, keyframes[0], peer_repeats=20)
        for name, cpu, cuda, count in zip(("lite", _PEER), on_cpu, on_cuda, (8, 2), strict=False):
            yield _agreement(name, cpu, cuda, keyframes[:count])


def _export_seeded(folder: Path) -> Path | None:
    if not find_spec("segmentation_refinement"):
        return None
    from export import official

    official.export(official.seeded(), folder / "seeded.onnx")
    return folder / "seeded.onnx"


def _keyframes(count: int) -> list[Keyframe]:
    """What the pipeline hands a refiner, for frames of the demo squeezed to 256×256."""
    stages = [Pipeline(Config().updated({"pipeline.stage": s})) for s in ("initial", "histogram")]
    keyframes = []
    with open_source("demo") as source:
        for frame in islice(source, 0, 20 * count, 20):
            results = [stage.process(Frame(frame.rgb, still=True)) for stage in stages]
            small = results[0].small_rgb
            initial, histogram = (enlarge(result.small_saliency, small) for result in results)
            keyframes.append((Frame(small), small, Hints(initial, histogram, None)))
    return keyframes


def _timed(where: str, refiners: list[Refiner], keyframe: Keyframe, peer_repeats: int) -> Row:
    what = f"Lite network, 256×256, {where}"
    lite, *peer = (partial(refiner.refine, *keyframe) for refiner in refiners)
    if not peer:
        return Row(what, median_ms(lite), note="its peer needs the export group")
    return Row(what, median_ms(lite), _PEER, median_ms(peer[0], peer_repeats))


def _agreement(name: str, cpu: Refiner, cuda: Refiner, keyframes: list[Keyframe]) -> Row:
    ours, theirs = (np.array([each.refine(*k)[0] for k in keyframes]) for each in (cpu, cuda))
    differing = np.count_nonzero((ours >= THRESHOLD) != (theirs >= THRESHOLD))
    note = (
        f"{differing} of {ours.size} mask pixels differ; "
        f"maps differ by at most {np.abs(ours - theirs).max():.0e}"
    )
    return Row(f"CUDA against CPU, {name}", None, note=note)
