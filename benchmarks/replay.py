"""The command line, start-up included, on all cores, beside the release and a plain transcode."""

import shutil
import statistics
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import get_args

from benchmarks.browser import CLIP, ROOT
from benchmarks.commands import RELEASE, SALCAM, Bench, Cost
from benchmarks.footage import pictures
from benchmarks.timing import Row
from salcam.config import Stage
from salcam.views.settings import VIEWS

# Width, height and frames.
_CLIPS = (320, 240, 270), (320, 240, 1350), (640, 480, 270), (1920, 1080, 135), (3840, 2160, 45)
_DEVICES, _STRATEGIES = ("argus2", "prima", "alpha-ams"), ("plain", "edges", "saliency", "object")
_HIGHLIGHT = "--view", "highlight"
_PRESET = "veryfast"


def _starting(bench: Bench) -> Iterator[Row]:
    photo = bench.photos(1) / "0.jpg"
    yield Row("First run: one photo, with no bytecode either", bench.replay(photo, to="o.png").ms)

    def first_run(code: Path) -> Cost:
        shutil.rmtree(bench.folder / "numba")
        return bench.replay(photo, to="o.png", code=code)

    ours, theirs = _in_turns(partial(first_run, ROOT), partial(first_run, bench.release))
    yield Row("First run: one photo, as pip installs it", ours.ms, RELEASE, theirs.ms)
    times = [bench.python(SALCAM, "--help").ms for _ in range(5)]
    yield Row("`salcam --help`", statistics.median(times))
    times = [bench.replay(photo, to="o.png").ms for _ in range(6)][1:]  # the first compiles
    yield Row("One photo, `compare`", statistics.median(times))


def _in_turns(*runs: Callable[[], Cost]) -> list[Cost]:
    """The median of three of each. Whichever ran first alone would pay for cold memory."""
    rounds = [[run() for run in runs] for _ in range(3)]
    return [sorted(costs)[1] for costs in zip(*rounds, strict=True)]


def _beside_release(bench: Bench, what: str, frames: int, source: Path, *view: str) -> Row:
    to = "masks" if source.is_dir() else "out.mp4"
    ours, theirs = _in_turns(
        lambda: bench.replay(source, *view, to=to),
        lambda: bench.replay(source, *view, to=to, code=bench.release),
    )
    return Row(what, ours.ms, RELEASE, theirs.ms, ours.per_frame(frames))


def _beside_transcodes(bench: Bench) -> Iterator[Row]:
    """Each clip that lies beside the clone, or else the usual footage, looped to 20 s of 720p."""
    clips: list[Path | None] = [*sorted(CLIP.parent.glob("*.m*"))]
    for path in clips or [None]:
        clip = bench.clip(1280, 720, 600, pictures(600, path))
        cost, peer = _in_turns(
            partial(bench.replay, clip, *_HIGHLIGHT, "--set", f"output.preset={_PRESET}"),
            partial(bench.transcode, clip, _PRESET),
        )
        sizes = [(bench.folder / name).stat().st_size for name in ("out.mp4", "peer.mp4")]
        note = f"{cost.ms / peer.ms:.2f}× the peer's time, {sizes[0] / sizes[1]:.2f}× its bytes"
        what = f"720p, 600 frames of {path.name if path else 'the footage'}, `highlight`"
        yield Row(what, cost.ms, "PyAV transcode", peer.ms, f"{note}; {cost.per_frame(600)}")


def _options(bench: Bench, clip: Path, frames: int) -> Iterator[Row]:
    bench.replay(clip, "--view", "mask", to="own")
    (gaze := bench.folder / "gaze.csv").write_text("time_s,x,y\n0,0.4,0.5\n2,0.6,0.5\n5,0.5,0.4\n")
    choices: list[tuple[str | Path, ...]] = [("--view", view) for view in VIEWS]
    choices += [("--view", "mask", "--stage", stage) for stage in get_args(Stage)[:-1]]
    choices += [
        ("--choose", "0.5,0.5"),
        ("--mask", bench.folder / "own"),
        ("--gaze", gaze),
        (*_HIGHLIGHT, "--set", "view.magnifier=fit"),
        (*_HIGHLIGHT, "--set", "view.colours=yellow-on-black"),
    ]
    for options in choices:
        cost = bench.replay(clip, *options)
        named = " ".join(each.name if isinstance(each, Path) else each for each in options)
        yield Row(f"640×480, {frames} frames, `{named}`", cost.ms, note=cost.per_frame(frames))


def _vary(bench: Bench, clip: Path, frames: int, view: str) -> Row:
    """One run of ``--vary``, beside a run for each of its combinations."""
    common = "--view", view
    both = f"implant.name={','.join(_DEVICES)}", f"stimulation.send={','.join(_STRATEGIES)}"
    varied = *common, "--vary", both[0], "--vary", both[1]
    bench.replay(clip, *varied, to="varied")  # compiles what each device needs
    cost = bench.replay(clip, *varied, to="varied")
    singles = [
        bench.replay(clip, *common, "--implant", device, "--set", f"stimulation.send={send}")
        for device, send in product(_DEVICES, _STRATEGIES)
    ]
    ms, cpu_ms = sum(each.ms for each in singles), sum(each.cpu_ms for each in singles)
    note = (
        f"{cost.ms / ms:.2f} of their time, {cost.cpu_ms / cpu_ms:.2f} of their CPU time; "
        f"{cost.megabytes:.0f} MB"
    )
    what = f"`--vary`, 3 devices × 4 strategies, 640×480, {frames} frames, `{view}`"
    return Row(what, cost.ms, "Twelve runs", ms, note)


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder))
        yield from _starting(bench)
        short = bench.clip(640, 480, 135)
        bench.transcode(short, _PRESET)  # each compiles what video needs
        base = [bench.replay(short) for _ in range(2)][-1]
        bench.replay(short, code=bench.release)

        what = "1,000 photos, `mask`"
        yield _beside_release(bench, what, 1000, bench.photos(1000), "--view", "mask")
        for width, height, frames in _CLIPS:
            what = f"{width}×{height}, {frames} frames, `highlight`"
            yield _beside_release(
                bench, what, frames, bench.clip(width, height, frames), *_HIGHLIGHT
            )
        yield from _beside_transcodes(bench)
        yield from _options(bench, short, 135)
        for view in "phosphene", "compare":
            yield _vary(bench, short, 135, view)

        cost = bench.replay(bench.clip(640, 480, 1350))
        times, memory = cost.ms / base.ms, cost.megabytes / base.megabytes
        note = f"{times:.1f}× the time, {memory:.2f}× the memory"
        yield Row("Ten times that length, `compare`", cost.ms, note=note)
