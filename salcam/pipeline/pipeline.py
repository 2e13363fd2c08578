"""From frames to results: the one pipeline behind the page, replay, evaluation and Python."""

from concurrent.futures import Future
from functools import partial
from typing import Self

import numpy as np

from salcam.config import Config
from salcam.core.frame import Frame
from salcam.core.resize import shrink
from salcam.core.result import Result
from salcam.core.worker import Worker
from salcam.pipeline.keyframes import KeyframeStages
from salcam.pipeline.observer import Observation, Observer
from salcam.tracking.flow import Motion
from salcam.tracking.schedule import Schedule
from salcam.tracking.tracker import Tracker


class Pipeline:
    """Finds the object in each frame of a stream. Use it from one thread.

    By default a keyframe is answered before ``process`` returns, so the same frames always give
    the same results. With ``live=True`` keyframes run on a thread and ``process`` never waits: a
    late answer is moved forward to the present frame.
    """

    def __init__(self, config: Config | None = None, *, live: bool = False) -> None:
        self._config = config or Config()
        self._stages = KeyframeStages(self._config)
        refiner = self._stages.refiner
        self.refiner_name = refiner.name if refiner else "none"
        self.refiner_device = refiner.device if refiner else "CPU"
        self.refiner_error: str | None = None
        """Live only: why keyframes are failing, while the histogram stage carries on."""
        self._worker = Worker() if live else None
        self._job: Future | None = None
        self.reset()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop the keyframe thread, if there is one."""
        if self._worker:
            self._worker.close()

    def reset(self) -> None:
        """Forget all earlier frames, as for a new source."""
        self.observer = Observer(tracks=self._config.pipeline.stage != "histogram")
        self._start_shot()

    def warm_up(self) -> None:
        """Compile and load the classical stages, so that the first frame does not have to."""
        rgb = shrink(np.random.default_rng(0).integers(0, 256, (8, 8, 3), np.uint8))
        Pipeline(self._config.updated({"refiner.model": "none"})).process(rgb)

    def process(self, frame: Frame | np.ndarray) -> Result:
        """Analyse the next frame: one from ``open_source``, or a grey, RGB or RGBA array."""
        return self.conclude(self.observer.observe(frame))

    def conclude(self, seen: Observation) -> Result:
        """The second half of ``process``. Replay runs the first on another thread."""
        frame, small, histogram, motion = seen.frame, seen.small_rgb, seen.histogram, seen.motion
        if seen.starts_shot:
            self._start_shot()
        if motion is None:
            return Result(frame, small, histogram, False, None)
        if frame.still and not self._worker:
            return Result(frame, small, self._stages.answer(frame, small, histogram, None), True, 0)

        self._tracker.advance(motion, seen.elapsed_s)
        answered = self._collect()
        if not self._job and self._schedule.is_due(frame.time_s, motion, histogram):
            answered |= self._take_keyframe(frame, small, motion, histogram)
        tracked = self._tracker.blend(seen.elapsed_s, answered)
        if tracked is None:
            return Result(frame, small, histogram, False, None)
        return Result(frame, small, tracked, answered, frame.time_s - self._answered_s)

    def _start_shot(self) -> None:
        self._tracker = Tracker(self._config.tracking)
        self._schedule = Schedule(self._config.tracking)
        self._asked_s: float | None = None
        self._answered_s = 0.0

    def _take_keyframe(
        self, frame: Frame, small: np.ndarray, motion: Motion, histogram: np.ndarray
    ) -> bool:
        """Start a keyframe, and say whether its answer is in already."""
        self._schedule.mark(frame.time_s, motion)
        job = partial(self._stages.answer, frame, small, histogram, self._tracker.answer)
        if self._worker:
            self._tracker.expect()
            self._asked_s, self._job = frame.time_s, self._worker.submit(job)
            return False
        self._accept(job(), frame.time_s)
        return True

    def _collect(self) -> bool:
        """Take the worker's answer, if it has one for this shot."""
        if not self._job or not self._job.done():
            return False
        job, self._job = self._job, None
        if error := job.exception():
            self.refiner_error = str(error) or type(error).__name__
            self._tracker.answer = None
            return False
        self.refiner_error = None
        if self._asked_s is None:  # it was asked before a cut
            return False
        self._accept(job.result(), self._asked_s)
        return True

    def _accept(self, answer: np.ndarray, taken_s: float) -> None:
        self._tracker.accept(shrink(answer))
        self._answered_s = taken_s
