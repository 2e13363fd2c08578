"""The command line, start-up included, on all cores, beside a plain PyAV transcode."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import cycle, islice, product
from pathlib import Path
from typing import NamedTuple, get_args

import cv2
import psutil

from benchmarks.footage import pictures
from benchmarks.timing import Row
from salcam.config import Stage
from salcam.media.picture_file import encode_picture
from salcam.media.video_writer import VideoWriter
from salcam.views.settings import VIEWS

_SALCAM = "from salcam.cli.main import main; main()"
_TRANSCODE = """
import sys, av
with av.open(sys.argv[1]) as source, av.open(sys.argv[2], "w") as output:
    video = source.streams.video[0]
    stream = output.add_stream("libx264", 30, {"preset": "veryfast"})
    stream.width, stream.height = video.width, video.height
    video.thread_type = stream.thread_type = "AUTO"
    for frame in source.decode(video):
        frame.pict_type = 0  # let the encoder choose, as the ffmpeg command does
        output.mux(stream.encode(frame))
    output.mux(stream.encode())
"""
_PEER = "PyAV libx264 veryfast transcode"
# Width, height and frames.
_CLIPS = (320, 240, 270), (640, 480, 270), (1280, 720, 810), (1920, 1080, 135), (3840, 2160, 45)
_DEVICES, _STRATEGIES = ("argus2", "prima", "alpha-ams"), ("plain", "edges", "saliency", "object")


class _Cost(NamedTuple):
    ms: float
    megabytes: float
    cpu_ms: float


class _Bench:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # As on a user's machine, Python keeps its compiled modules from one run to the next.
        self._env = {**os.environ, "PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
        self._env.pop("PYTHONDONTWRITEBYTECODE", None)
        self._env["NUMBA_CACHE_DIR"] = str(folder / "numba")
        self._pictures = pictures(810)

    def clip(self, width: int, height: int, frames: int) -> Path:
        with VideoWriter(self.folder / f"{width}x{height}x{frames}.mp4", overwrite=True) as writer:
            for index, picture in enumerate(islice(cycle(self._pictures), frames)):
                writer.write(cv2.resize(picture, (width, height)), index / 30)
        return writer.path

    def photos(self, count: int) -> Path:
        folder = self.folder / f"photos-{count}"
        folder.mkdir()
        for index, picture in enumerate(islice(cycle(self._pictures), count)):
            (folder / f"{index}.jpg").write_bytes(encode_picture(picture, ".jpg"))
        return folder

    def python(self, program: str, *arguments: str | Path) -> _Cost:
        """The wall time, the peak resident memory and the CPU time of one run."""
        command = [sys.executable, "-c", program, *map(str, arguments)]
        start, peak, cpu_s = time.perf_counter(), 0, 0.0
        with psutil.Popen(command, env=self._env, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None:
                with suppress(psutil.Error):
                    peak = max(peak, process.memory_info().rss)
                    cpu_s = sum(process.cpu_times()[:2])
                time.sleep(0.005)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        return _Cost(1000 * (time.perf_counter() - start), peak / 1e6, 1000 * cpu_s)

    def replay(self, source: Path, *options: str, to: str = "out.mp4") -> _Cost:
        return self.python(
            _SALCAM, "replay", source, "-o", self.folder / to, "--overwrite", *options
        )


def _per_frame(cost: _Cost, frames: int) -> str:
    return f"{1000 * frames / cost.ms:.0f} frames/s, {cost.megabytes:.0f} MB"


def _vary(bench: _Bench, clip: Path, frames: int, view: str) -> Row:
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
        bench = _Bench(Path(folder))
        photo = bench.photos(1) / "0.jpg"
        first = bench.replay(photo, to="out.png")
        yield Row("First run: one photo, nothing compiled", first.ms)
        times = [bench.python(_SALCAM, "--help").ms for _ in range(5)]
        yield Row("`salcam --help`", statistics.median(times))
        times = [bench.replay(photo, to="out.png").ms for _ in range(5)]
        yield Row("One photo, `compare`", statistics.median(times))
        cost = bench.replay(bench.photos(1000), "--view", "mask", to="masks")
        yield Row("1,000 photos, `mask`", cost.ms, note=_per_frame(cost, 1000))

        short = bench.clip(640, 480, 135)
        bench.python(_TRANSCODE, short, bench.folder / "peer.mp4")  # both compile PyAV's modules
        bench.replay(short)
        for width, height, frames in _CLIPS:
            clip = bench.clip(width, height, frames)
            cost = bench.replay(clip, "--view", "highlight")
            peer = bench.python(_TRANSCODE, clip, bench.folder / "peer.mp4")
            sizes = [(bench.folder / name).stat().st_size for name in ("out.mp4", "peer.mp4")]
            note = f"{cost.ms / peer.ms:.2f}× the peer's time, {sizes[0] / sizes[1]:.2f}× its bytes"
            what = f"{width}×{height}, {frames} frames, `highlight`"
            yield Row(what, cost.ms, _PEER, peer.ms, f"{note}; {_per_frame(cost, frames)}")

        choices: list[tuple[str, ...]] = [("--view", view) for view in VIEWS]
        choices += [("--view", "mask", "--stage", stage) for stage in get_args(Stage)[:-1]]
        costs = {}
        for options in choices:
            costs[options] = cost = bench.replay(short, *options)
            yield Row(
                f"640×480, 135 frames, `{' '.join(options)}`", cost.ms, note=_per_frame(cost, 135)
            )

        for view in "phosphene", "compare":
            yield _vary(bench, short, 135, view)

        base = costs["--view", "compare"]
        cost = bench.replay(bench.clip(640, 480, 1350))
        note = (
            f"{cost.ms / base.ms:.1f}× the time, {cost.megabytes / base.megabytes:.2f}× the memory"
        )
        yield Row("Ten times that length, `compare`", cost.ms, note=note)
