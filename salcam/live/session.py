"""One run of ``salcam live``: its source, settings, frame loop and recordings."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, Self

from salcam.config import Config
from salcam.core.frame import Frame
from salcam.live.analysis import Analysis
from salcam.live.chooser import Chooser
from salcam.live.feed import STALE_S, Feed
from salcam.live.picture import Picture, make_picture
from salcam.live.recorder import Recorder
from salcam.live.settings import SessionSettings
from salcam.live.sources import SourceEntry
from salcam.media.camera import prompt_for_access
from salcam.replay.choices import Point

if TYPE_CHECKING:
    from salcam.pipeline import Pipeline

PREPARING = (
    "On its first run salcam is compiling itself for this machine, which takes some seconds."
)

log = logging.getLogger(__name__)

type Topic = Literal["settings", "choice", "recording"]


class Notice(NamedTuple):
    """A message that each page shows once, beside the controls of its topic."""

    text: str = ""
    topic: Topic | None = None


class Session:
    """Turns the source's newest frame into the newest picture, while anyone watches or records.

    It owns the threads that do so, and leaving its ``with`` block joins them. Its methods are
    for the server's thread, and wait for no other. ``on_picture`` and ``on_crash`` are called
    from the session's threads. Of ``sources``, the first that gives a frame is played,
    and ``points`` are chosen in it.
    """

    def __init__(
        self,
        config: Config,
        sources: Sequence[SourceEntry],
        points: Sequence[Point],
        folder: Path,
        on_picture: Callable[[], object],
        on_crash: Callable[[Exception], object],
    ) -> None:
        self.settings = SessionSettings(config, partial(self._announce, "settings"))
        self.chooser = Chooser(points, partial(self._announce, "choice"))
        self.recorders: list[Recorder] = []
        """One for each recording of this run, oldest first."""
        self.picture: Picture | None = None
        self.analysis: Analysis | None = None
        """None while it is being prepared."""
        self.gaze = 0.5, 0.5
        self.watched_at = 0.0
        """When a page last asked for a picture."""
        self.notice = Notice()
        self._folder, self._on_picture, self._on_crash = folder, on_picture, on_crash
        self._stopped = threading.Event()
        # Feeds share one thread, so that each has released its camera before the next begins.
        self._feed_thread = ThreadPoolExecutor(1, "feed")
        self._frame_thread = ThreadPoolExecutor(1, "frames")
        self._recorder_threads = ThreadPoolExecutor(2, "recorder")  # one may still be finishing
        # The points name places in a file's first frames, so it waits until it can be analysed.
        self._start_feed(sources, frozen=bool(points) and sources[0].kind == "file")
        self._first_feed = self.feed
        self._submit(self._frame_thread, self._run)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        self.feed.stop()
        self.record(False)
        for threads in self._recorder_threads, self._feed_thread, self._frame_thread:
            threads.shutdown()

    def switch(self, source: SourceEntry) -> None:
        self.feed.stop()
        self._start_feed([source])
        self.picture = None

    @property
    def refiner_fault(self) -> str | None:
        error = self.analysis.pipeline.refiner_error if self.analysis else None
        return error and f"The refiner is failing, and the histogram stage carries on. {error}"

    @property
    def recorder(self) -> Recorder | None:
        """The recorder that is taking pictures now."""
        return next((each for each in self.recorders[-1:] if each.running), None)

    def record(self, on: bool) -> None:
        recorder = self.recorder
        if on and not recorder:
            recorder = Recorder(self._folder, self.settings.wanted.output)
            self.recorders.append(recorder)
            self._submit(self._recorder_threads, lambda: self._record(recorder))
        elif recorder and not on:
            recorder.stop()

    def _record(self, recorder: Recorder) -> None:
        outcome = recorder.run()
        if self.recorder and not recorder.fault:
            log.warning(outcome)  # "Saved" on the page would be read as the end of a newer one
        else:
            self._announce("recording", outcome)

    def _announce(self, topic: Topic, text: str) -> None:
        log.warning(text)
        self.notice = Notice(text, topic)

    def _start_feed(self, sources: Sequence[SourceEntry], frozen: bool = False) -> None:
        if sources[0].kind == "camera":
            prompt_for_access()
        self.feed = Feed(sources, frozen)
        self._submit(self._feed_thread, self.feed.run)

    def _submit(self, threads: ThreadPoolExecutor, job: Callable[[], object]) -> None:
        def run() -> None:
            try:
                job()
            except Exception as error:
                self._on_crash(error)

        threads.submit(run)

    def _run(self) -> None:
        log.info("Preparing… %s", PREPARING)
        # Imported here, so that the page is served while numba and ONNX Runtime load.
        from salcam.core.jit import load_compiler
        from salcam.live.compilation import cancel_compilation_when
        from salcam.pipeline import Pipeline
        from salcam.views.precompile import view_compiled_alongside

        stopped = self._stopped
        if stopped.is_set():
            return
        with (
            view_compiled_alongside(self.settings.wanted) as first_run,
            ThreadPoolExecutor(1, "models") as model_thread,
            cancel_compilation_when(stopped),
        ):
            build = cancel_compilation_when(stopped)(self.settings.build_until)
            try:
                load_compiler()
                if first_run:  # before the view, whose kernels are on their way
                    Pipeline(self.settings.wanted.updated({"refiner.model": "none"})).warm_up()
                self._submit(model_thread, lambda: build(stopped))
                with Pipeline(self.settings.wanted, live=True) as pipeline:
                    self.chooser.check(pipeline)
                    pipeline.warm_up()
                    while not (self.settings.ready or stopped.wait(0.01)):
                        pass
                    if not stopped.is_set():
                        self._loop(pipeline)
            finally:
                stopped.set()

    def _loop(self, pipeline: Pipeline) -> None:
        from salcam.views.renderer import Renderer

        log.info("Ready. Refiner: %s on %s.", pipeline.refiner_name, pipeline.refiner_device)
        analysis = self.analysis = Analysis(pipeline, self.chooser)
        renderer = Renderer(self.settings.ready_config)
        began, last_at = time.monotonic() - STALE_S, 0.0
        last_feed, last_fault = self._first_feed, None
        while not self._stopped.is_set():
            feed = self.feed
            if feed is not last_feed:
                analysis.reset()
                renderer.reset()
                last_feed = feed
            capture = feed.take()
            if capture is None or capture.taken_at <= max(last_at, began) or self._unneeded:
                continue
            if not last_at:
                feed.frozen = False  # a file that waited for the pipeline plays on
            last_at = capture.taken_at
            result = analysis.result(Frame(capture.rgb, last_at - began), feed.frozen)

            if renderer.config is not self.settings.ready_config:
                renderer.configure(self.settings.ready_config)
            renderer.gaze = self.gaze
            drawn = renderer.render(result)
            if recorder := self.recorder:
                recorder.add(drawn, last_at)
            picture = make_picture(drawn, renderer.config, renderer.layout, result, last_at)
            if feed is self.feed:
                self.picture = picture
                self._on_picture()
            if (fault := self.refiner_fault) not in (None, last_fault):
                last_fault = fault
                log.warning(fault)

    @property
    def _unneeded(self) -> bool:
        """Whether frames can go unanalysed. A chosen object is followed even when nobody looks."""
        unwatched = time.monotonic() - self.watched_at > STALE_S
        return unwatched and not (self.recorder or self.chooser.active)
