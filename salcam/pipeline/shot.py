"""Joins each frame's work to the keyframes' answers, over one unbroken run of frames."""

from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from salcam.core.patch import Sighting
from salcam.core.result import Result
from salcam.pipeline.choice import with_choice
from salcam.pipeline.keyframes import KeyframeStages, Scene
from salcam.pipeline.observer import Observation
from salcam.pipeline.runner import KeyframeRunner
from salcam.tracking.follower import Follower, Task
from salcam.tracking.identities import Identities
from salcam.tracking.movers import Movers
from salcam.tracking.schedule import Schedule, is_unrelated
from salcam.tracking.settings import TrackingSettings
from salcam.tracking.tracker import Tracker

_SCENE_STRETCH = 2  # while an object is chosen, keyframes of the whole scene are this much rarer


class _Keyframe(NamedTuple):
    job: Future[tuple[Scene | None, Sighting | None]]
    seen: Observation
    follower: Follower | None
    task: Task | None


class Shot:
    """All that is remembered from frame to frame, but for the user's choice. A cut ends it."""

    def __init__(
        self,
        settings: TrackingSettings,
        stages: KeyframeStages,
        runner: KeyframeRunner,
        new_ids: Iterator[int],
    ) -> None:
        self._settings, self._stages, self._runner = settings, stages, runner
        self._tracker, self._schedule = Tracker(settings), Schedule(settings)
        self._identities = Identities(new_ids)
        self._movers = Movers()
        self._keyframe: _Keyframe | None = None
        self._answered_s = 0.0

    def result(self, seen: Observation, follower: Follower | None) -> Result:
        """Take the shot's next frame."""
        frame, subject, answered = seen.frame, None, False
        if seen.motion:
            self._tracker.advance(seen.small_rgb, seen.motion, seen.elapsed_s)
            self._identities.advance(seen.motion)
            self._movers.advance(seen.motion, seen.elapsed_s)
            answered = self._collect()
            if follower:
                follower.advance(frame, seen.motion)
            if not (self._keyframe or self._runner.busy):
                self._ask_if_due(seen, follower)
                answered |= not self._runner.live and self._collect()
            subject = self._tracker.blend(seen.elapsed_s)

        age_s = None if subject is None else frame.time_s - self._answered_s

        def showing(unaided: np.ndarray | None) -> Result:
            shown = seen.histogram if unaided is None else unaided
            result = Result(frame, seen.small_rgb, shown, answered, age_s, self._tracker.people)
            return with_choice(result, follower) if follower else result

        if answered or subject is None:  # the answer, so that what is fading in has an id already
            newest = showing(self._tracker.answer)
            chosen = follower if newest.choice == "following" else None
            self._identities.update(newest.objects, seen.small_rgb, frame.time_s, chosen)
        result = showing(subject)
        chosen = follower if result.choice != "none" else None
        return replace(result, identify=self._identities.snapshot(chosen))

    def _ask_if_due(self, seen: Observation, follower: Follower | None) -> None:
        assert seen.motion
        time_s, settings, tracked = seen.frame.time_s, self._settings, self._tracker.answer
        stretch = _SCENE_STRETCH if follower else 1
        scene_due = self._schedule.is_due(
            time_s, seen.motion, lambda: seen.coarse_histogram, stretch
        )
        look_due = follower and follower.is_due(time_s, settings.keyframe_interval_s)
        if not (scene_due or look_due):
            return
        kind = self._schedule.kind(time_s)
        if scene_due:
            self._schedule.mark(time_s, seen.motion)
            if self._runner.live:
                self._tracker.expect()
        movement = None if is_unrelated(seen.motion) else self._movers.judge(tracked)
        moving = movement.moving if movement else None
        task = follower.task(seen.frame, moving, tracked) if follower and look_due else None
        favoured = movement if settings.favour_followed and not follower else None

        def work() -> tuple[Scene | None, Sighting | None]:
            scene = self._stages.answer(seen, tracked, favoured, kind) if scene_due else None
            return scene, task.run(self._stages.look(seen)) if task else None

        self._keyframe = _Keyframe(self._runner.start(work), seen, follower, task)

    def _collect(self) -> bool:
        """Take the keyframe's answer, and say whether there was one."""
        if not self._keyframe or not self._keyframe.job.done():
            return False
        (job, seen, follower, task), self._keyframe = self._keyframe, None
        if (answer := self._runner.outcome(job)) is None:
            self._tracker.forget()
            return False
        scene, sighting = answer
        if scene:
            carried = self._tracker.answer
            subject = self._tracker.accept(*scene, seen.small_rgb, seen.colour_levels)
            self._schedule.compare(carried, subject)
        if follower and task and sighting:
            follower.accept(task, sighting)
        self._answered_s = seen.frame.time_s
        return True
