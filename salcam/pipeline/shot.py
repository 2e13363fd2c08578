"""Joins each frame's work to the keyframes' answers, over one unbroken run of frames."""

from collections.abc import Iterator
from concurrent.futures import Future
from functools import partial

import numpy as np

from salcam.core.objects import find_objects
from salcam.core.resize import shrink
from salcam.core.result import Result
from salcam.pipeline.keyframes import KeyframeStages
from salcam.pipeline.observer import Observation
from salcam.pipeline.runner import KeyframeRunner
from salcam.tracking.identities import Identities
from salcam.tracking.schedule import Schedule
from salcam.tracking.settings import TrackingSettings
from salcam.tracking.tracker import Tracker


class Shot:
    """All that is remembered from frame to frame. A cut starts a new one."""

    def __init__(
        self,
        settings: TrackingSettings,
        stages: KeyframeStages,
        runner: KeyframeRunner,
        new_ids: Iterator[int],
    ) -> None:
        self._stages, self._runner = stages, runner
        self._tracker, self._schedule = Tracker(settings), Schedule(settings)
        self._identities = Identities(new_ids)
        self._job: Future[np.ndarray] | None = None
        self._asked_s = self._answered_s = 0.0

    def result(self, seen: Observation) -> Result:
        """Take the shot's next frame."""
        time_s, subject, answered = seen.frame.time_s, None, False
        if seen.motion:
            self._tracker.advance(seen.motion, seen.elapsed_s)
            self._identities.advance(seen.motion)
            answered = self._collect() | self._ask_if_due(seen)
            subject = self._tracker.blend(seen.elapsed_s, answered)
        age_s = None if subject is None else time_s - self._answered_s
        if answered or subject is None:
            newest = seen.histogram if self._tracker.answer is None else self._tracker.answer
            self._identities.update(find_objects(seen.frame.rgb, newest), seen.small_rgb, time_s)
        subject = seen.histogram if subject is None else subject
        identify = self._identities.snapshot()
        return Result(seen.frame, seen.small_rgb, subject, answered, age_s, identify=identify)

    def _ask_if_due(self, seen: Observation) -> bool:
        """Start a keyframe if it is time for one, and say whether its answer is in already."""
        assert seen.motion
        time_s = seen.frame.time_s
        if self._job or self._runner.busy:
            return False
        if not self._schedule.is_due(time_s, seen.motion, seen.histogram):
            return False
        self._schedule.mark(time_s, seen.motion)
        self._asked_s = time_s
        self._job = self._runner.start(partial(self._stages.answer, seen, self._tracker.answer))
        if not self._runner.live:
            return self._collect()
        self._tracker.expect()
        return False

    def _collect(self) -> bool:
        """Take the keyframe's answer, if there is one."""
        if not self._job or not self._job.done():
            return False
        job, self._job = self._job, None
        answer = self._runner.outcome(job)
        if answer is None:
            self._tracker.forget()
            return False
        self._tracker.accept(shrink(answer))
        self._answered_s = self._asked_s
        return True
