"""Runs ``salcam live`` and a real Chromium, for the page's benchmarks and tests."""

import itertools
import os
import re
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
import psutil
from playwright.sync_api import Browser, Page, Playwright

ROOT = Path(__file__).resolve().parents[1]
CLIP = ROOT.parent / "shared" / "data" / "clips" / "bottles.mp4"
LIVE = "#stage[data-state=live]"
"""Selects the picture while it is shown as live."""
PHONE: dict[str, Any] = {
    "viewport": {"width": 360, "height": 640},
    "is_mobile": True,
    "has_touch": True,
    "ignore_https_errors": True,
}
"""Makes a page a phone whose user has accepted the certificate."""

_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

# A picture counts as drawn at the browser's next refresh, when it goes to the screen.
_WATCH = """seconds => new Promise(resolve => {
    const drawn = [];
    const note = ({detail}) => {
        const at = performance.now();
        requestAnimationFrame(() => drawn.push([at, detail.delayMs + performance.now() - at]));
    };
    document.addEventListener("salcam:drawn", note);
    setTimeout(() => {
        document.removeEventListener("salcam:drawn", note);
        resolve(drawn);
    }, 1000 * seconds);
})"""


def launch(playwright: Playwright, camera: Path | None = None) -> Browser:
    """Start the ``chromium`` on the PATH. It plays the ``.y4m`` file ``camera`` as its camera."""
    fake = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={camera}"]
    return playwright.chromium.launch(
        executable_path=shutil.which("chromium"), args=_FLAGS + (fake if camera else [])
    )


def transcode(clip: Path, target: Path, size: tuple[int, int], frames: int) -> Path:
    """Write a clip's first frames at 30 fps and another size, as ``.mp4`` or ``.y4m``."""
    with av.open(clip) as source, av.open(target, "w") as output:
        stream = output.add_stream("rawvideo" if target.suffix == ".y4m" else "libx264", 30)
        assert isinstance(stream, av.VideoStream)
        stream.cctx.width, stream.cctx.height = size
        if target.suffix != ".y4m":
            stream.cctx.options = {"preset": "ultrafast"}
        for number, frame in enumerate(itertools.islice(source.decode(video=0), frames)):
            frame = frame.reformat(*size, "yuv420p")
            frame.pts, frame.time_base = number, 1 / stream.cctx.framerate
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    return target


@dataclass
class Command:
    """A running ``salcam live``."""

    process: subprocess.Popen[bytes]
    log: Path
    url: str = ""

    @property
    def output(self) -> str:
        return self.log.read_text(encoding="utf-8")

    @property
    def phone_url(self) -> str:
        return re.findall(r"https://\S+", self.output)[0]

    @property
    def memory_mb(self) -> float:
        return psutil.Process(self.process.pid).memory_info().rss / 1e6


@contextmanager
def salcam_live(*arguments: object, **environment: str) -> Iterator[Command]:
    """Start the command on a free port, and wait until it prints its URL."""
    line = [sys.executable, ROOT / "app.py", "live", "--port", "0", "--no-browser", *arguments]
    environment["PYTHONDONTWRITEBYTECODE"] = ""  # a user's Python keeps its bytecode
    with tempfile.NamedTemporaryFile() as log:
        process = subprocess.Popen(
            list(map(str, line)), stdout=log, stderr=log, env=os.environ | environment
        )
        command = Command(process, Path(log.name))
        try:
            while not (url := re.search(r"http://\S+(?=\s)", command.output)):
                if process.poll() is not None:
                    raise RuntimeError(command.output)
                time.sleep(0.01)
            command.url = url[0]
            yield command
        finally:
            process.send_signal(signal.SIGINT)
            process.wait()


@dataclass(frozen=True)
class Watched:
    fps: float
    median_ms: float
    """From a frame's capture to its drawing."""
    p95_ms: float


def watch(page: Page, seconds: float) -> Watched:
    """Measure the pictures that the page draws in the next ``seconds``."""
    times, delays = zip(*page.evaluate(_WATCH, seconds), strict=True)
    fps = 1000 * (len(times) - 1) / (times[-1] - times[0])
    return Watched(fps, statistics.median(delays), statistics.quantiles(delays, n=20)[-1])
