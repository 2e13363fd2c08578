"""What a live run finds in each frame: the pipeline's result, the user's choice, and the words."""

from dataclasses import replace
from typing import TYPE_CHECKING

from salcam.core.frame import Frame
from salcam.core.result import Result
from salcam.live.chooser import Chooser
from salcam.live.cue import Cue
from salcam.live.feed import STALE_S

if TYPE_CHECKING:
    from salcam.pipeline import Pipeline

SETTLED_KEYFRAMES = 3
"""A frozen picture is left alone after this many: the one under way at a change, the one that
answers the change, and one more, by when that answer has faded in."""


class Analysis:
    """For the frame thread, though any may read ``cue``."""

    def __init__(self, pipeline: Pipeline, chooser: Chooser) -> None:
        self.pipeline, self._chooser = pipeline, chooser
        self.cue = Cue()
        self._last: Result | None = None
        self._time_s: float | None = None
        self._keyframes = 0
        """How many were answered since the picture froze or the choice changed."""

    def reset(self) -> None:
        """Start afresh, for a new source."""
        self._chooser.release(self.pipeline)
        self.pipeline.reset()
        self.cue, self._keyframes = Cue(), 0

    def result(self, frame: Frame, frozen: bool) -> Result:
        changed = self._chooser.apply(self.pipeline, frame.time_s)
        paused = self._time_s is not None and frame.time_s - self._time_s > STALE_S
        self._time_s = frame.time_s
        if changed or paused:
            self.cue = Cue()
        if changed or not frozen:
            self._keyframes = 0
        if self._last and self._keyframes >= SETTLED_KEYFRAMES:
            # Following an object again and again in one picture would let its outline wander.
            result = replace(self._last, frame=frame, is_keyframe=False)
        else:
            # To the pipeline, the frame after a pause is a photo: a reset would end the choice.
            result = self.pipeline.process(replace(frame, still=paused))
            result = self._last = replace(result, frame=frame) if paused else result
            self._keyframes += result.is_keyframe
        self._chooser.update(result)
        if self._chooser.state != "choosing":
            self.cue.update(result.objects, frame.time_s, result.choice)
        return result
