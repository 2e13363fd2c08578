"""Runs and times commands as a user would, on inputs that it makes in a folder."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import psutil

from benchmarks.browser import ROOT
from benchmarks.footage import pictures
from salcam.media.picture_file import encode_picture
from salcam.media.video_writer import VideoWriter

RELEASE = "80434e7"
_RELEASE_PYTHON = "3.11"  # it opens no video on a later one
SALCAM = "from salcam.cli.main import main; main()"
_TRANSCODE = """
import sys, av
with av.open(sys.argv[1]) as source, av.open(sys.argv[2], "w") as output:
    video = source.streams.video[0]
    stream = output.add_stream("libx264", 30, {"preset": sys.argv[3]})
    stream.cctx.width, stream.cctx.height = video.cctx.width, video.cctx.height
    video.cctx.thread_type = stream.cctx.thread_type = "AUTO"
    for frame in source.decode(video):
        frame.pict_type = 0  # let the encoder choose, as the ffmpeg command does
        output.mux(stream.encode(frame))
    output.mux(stream.encode())
"""


class Cost(NamedTuple):
    ms: float
    megabytes: float
    cpu_ms: float

    def per_frame(self, frames: int) -> str:
        return f"{1000 * frames / self.ms:.0f} frames/s, {self.megabytes:.0f} MB"


class Bench:
    """Its commands start with no bytecode and no compiled kernels, and keep both between runs."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._env = {**os.environ, "PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
        self._env.pop("PYTHONDONTWRITEBYTECODE", None)
        self._env["NUMBA_CACHE_DIR"] = str(folder / "numba")
        self._pictures = pictures(810)

    @cached_property
    def release(self) -> Path:
        """The last release, with its own Python and locked libraries. It needs a git clone."""
        archive, code = self.folder / "release.zip", self.folder / "release"
        subprocess.run(["git", "-C", ROOT, "archive", "-o", archive, RELEASE], check=True)
        shutil.unpack_archive(archive, code)
        install = "uv", "sync", "--quiet", "--frozen", "--no-default-groups"
        subprocess.run([*install, "--python", _RELEASE_PYTHON], cwd=code, check=True)
        return code

    def clip(self, width: int, height: int, frames: int, of: Sequence[np.ndarray] = ()) -> Path:
        with VideoWriter(self.folder / f"{width}x{height}x{frames}.mp4", overwrite=True) as writer:
            for index, picture in enumerate(islice(cycle(of or self._pictures), frames)):
                writer.write(cv2.resize(picture, (width, height)), index / 30)
        return writer.path

    def photos(self, count: int) -> Path:
        folder = self.folder / f"photos-{count}"
        folder.mkdir()
        for index, picture in enumerate(islice(cycle(self._pictures), count)):
            (folder / f"{index}.jpg").write_bytes(encode_picture(picture, ".jpg"))
        return folder

    def python(self, program: str, *arguments: str | Path, code: Path = ROOT) -> Cost:
        """The wall time, the peak resident memory and the CPU time of one run."""
        python = sys.executable if code == ROOT else code / ".venv/bin/python"
        command = [python, "-c", program, *map(str, arguments)]
        start, peak, cpu_s = time.perf_counter(), 0, 0.0
        with psutil.Popen(command, env=self._env, cwd=code, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None:
                with suppress(psutil.Error):
                    peak = max(peak, process.memory_info().rss)
                    cpu_s = sum(process.cpu_times()[:2])
                time.sleep(0.02)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        return Cost(1000 * (time.perf_counter() - start), peak / 1e6, 1000 * cpu_s)

    def replay(
        self, source: Path, *options: str | Path, to: str = "out.mp4", code: Path = ROOT
    ) -> Cost:
        output = "-o", self.folder / to, "--overwrite"
        return self.python(SALCAM, "replay", source, *output, *options, code=code)

    def transcode(self, source: Path, preset: str) -> Cost:
        return self.python(_TRANSCODE, source, self.folder / "peer.mp4", preset)
