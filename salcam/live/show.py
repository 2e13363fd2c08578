"""The frame loop, and everything that runs beside it. The server only reads and steers this."""

import logging
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from salcam.config import Config
from salcam.core.frame import Frame
from salcam.live.cue import Cue
from salcam.live.feed import Capture, Feed
from salcam.live.look import Look
from salcam.live.picture import Picture, make_picture
from salcam.live.recorder import Recorder
from salcam.live.sources import Source

if TYPE_CHECKING:
    from salcam.pipeline import Pipeline

STALE_S = 1.0
"""A picture older than this is not live."""
PREPARING = (
    "On its first run salcam is compiling itself for this machine, which takes some seconds."
)

log = logging.getLogger(__name__)


class Show:
    """Turns the newest capture into the newest picture, while anyone watches or records.

    ``on_picture`` and ``on_crash`` are called from the show's own threads.
    """

    def __init__(
        self,
        config: Config,
        source: Source,
        recordings: Path,
        on_picture: Callable[[], object],
        on_crash: Callable[[Exception], object],
    ) -> None:
        self.look = Look(config, self.announce)
        self.feed = Feed(source, on_crash)
        self.recorder: Recorder | None = None
        self.picture: Picture | None = None
        self.pipeline: Pipeline | None = None
        """None while it is being prepared."""
        self.cue = Cue()
        self.gaze = 0.5, 0.5
        self.watched_at = 0.0
        self.notice = 0, ""
        """A count, and the latest thing that the page should say once."""
        self._recordings, self._on_picture, self._on_crash = recordings, on_picture, on_crash
        self._stopped = threading.Event()
        self._threads: list[threading.Thread] = []
        self._start(self._run)

    def announce(self, message: str) -> None:
        log.warning(message)
        self.notice = self.notice[0] + 1, message

    def switch(self, source: Source) -> None:
        self.feed.stopped.set()
        self.feed, self.picture = Feed(source, self._on_crash), None

    @property
    def refiner_fault(self) -> str | None:
        error = self.pipeline.refiner_error if self.pipeline else None
        return error and f"The refiner is failing, and the histogram stage carries on. {error}"

    @property
    def recording(self) -> bool:
        return self.recorder is not None and not self.recorder.stopped.is_set()

    def record(self, on: bool) -> None:
        if on and not self.recording:
            self.recorder = Recorder(self._recordings, self.look.wanted.output, self.announce)
            self._threads.append(self.recorder.thread)
        elif self.recorder and not on:
            self.recorder.stopped.set()

    def close(self, patience_s: float) -> None:
        """Free the source and finish any recording."""
        deadline = time.monotonic() + patience_s
        self._stopped.set()
        self.feed.stopped.set()
        self.record(False)
        for thread in (self.feed.thread, *self._threads):
            # A recording is waited for however long it takes.
            thread.join(None if thread.name == "recorder" else max(deadline - time.monotonic(), 0))

    def _start(self, job: Callable[[], None]) -> None:
        def run() -> None:
            try:
                job()
            except Exception as error:
                self._on_crash(error)

        self._threads.append(threading.Thread(target=run, name="show", daemon=True))
        self._threads[-1].start()

    def _run(self) -> None:
        log.info("Preparing… %s", PREPARING)
        # Imported here, so that the page is served while numba and ONNX Runtime load.
        from salcam.pipeline import Pipeline

        self._start(lambda: self.look.follow(self._stopped))
        with Pipeline(self.look.wanted, live=True) as pipeline:
            pipeline.warm_up()
            while not (self.look.built or self._stopped.wait(0.01)):
                pass
            log.info("Ready. Refiner: %s on %s.", pipeline.refiner_name, pipeline.refiner_device)
            self.pipeline = pipeline
            self._loop(pipeline)

    def _loop(self, pipeline: "Pipeline") -> None:
        began, last_at = time.monotonic() - STALE_S, 0.0
        last_feed = last_fault = None
        while not self._stopped.is_set():
            feed = self.feed
            capture = feed.captures.take(0.05)
            unseen = time.monotonic() - self.watched_at > STALE_S and not self.recording
            if capture is None or unseen or capture.taken_at <= max(last_at, began):
                continue
            if feed is not last_feed or capture.taken_at - last_at > STALE_S:
                pipeline.reset()
            last_feed, last_at = feed, capture.taken_at
            picture = self._draw(pipeline, capture, last_at - began)
            if feed is self.feed:
                self.picture = picture
                self._on_picture()
            if (fault := self.refiner_fault) not in (None, last_fault):
                last_fault = fault
                log.warning(fault)

    def _draw(self, pipeline: "Pipeline", capture: Capture, time_s: float) -> Picture:
        assert self.look.built
        config, renderer, _ = self.look.built
        result = pipeline.process(Frame(capture.rgb, time_s))
        renderer.gaze = self.gaze
        drawn = renderer.render(result)
        self.cue.update(result.small_saliency, time_s)
        if self.recorder and self.recording:
            self.recorder.pictures.put((drawn, time_s))
        return make_picture(drawn, config.view.name, result, capture.taken_at)
