"""Carries the pages' and the command line's choices to the pipeline, on the frame thread."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Literal

from salcam.core.errors import SalcamError
from salcam.core.objects import SceneObject
from salcam.core.result import Result
from salcam.replay.choices import Point

if TYPE_CHECKING:
    from salcam.pipeline import Pipeline

Request = Point | Literal["next", "previous", "release"]
type State = Literal["none", "choosing", "following", "lost", "found"]
FOUND_S = 3.0
"""How long an object that has come back is called found, before it is just followed."""


class Chooser:
    """Any thread may ``ask`` and read ``state``. The other methods are for the frame thread.

    The times of ``points`` count from the first frame. ``refuse`` is told why a request failed.
    """

    def __init__(self, points: Sequence[Point], refuse: Callable[[str], None]) -> None:
        self.state: State = "none"
        self._timed, self._refuse = deque(points), refuse
        self._asked: deque[Request] = deque(maxlen=32)
        self._objects: Sequence[SceneObject] = ()
        self._stepped_to: int | None = None
        self._first_s: float | None = None
        self._lost_s = -math.inf

    @property
    def active(self) -> bool:
        """Whether an object is chosen, or is about to be."""
        return self.state != "none" or bool(self._timed or self._asked)

    def ask(self, request: Request) -> None:
        self._asked.append(request)

    def check(self, pipeline: Pipeline) -> None:
        """Raise SalcamError now, and not in the middle of a show, if the points cannot be used."""
        for point in self._timed:
            pipeline.choose(**point._asdict())
            pipeline.release()

    def release(self, pipeline: Pipeline) -> None:
        """Let go, also of the points that still wait for their time."""
        pipeline.release()
        self.state, self._stepped_to = "none", None
        self._timed.clear()

    def apply(self, pipeline: Pipeline, time_s: float) -> bool:
        """Pass on what is due before the frame at ``time_s``, and say whether there was any."""
        if self._first_s is None:
            self._first_s = time_s
        while self._timed and (self._timed[0].at_s or 0) <= time_s - self._first_s:
            self.ask(self._timed.popleft())
        changed = False
        while self._asked:
            try:
                self._carry_out(self._asked.popleft(), pipeline)
                changed = True
            except SalcamError as error:
                self._refuse(str(error))
        return changed

    def update(self, result: Result) -> None:
        """Take the result of the frame."""
        self._objects, time_s = result.objects, result.frame.time_s
        if result.choice == "lost":
            self.state, self._lost_s = "lost", time_s
        elif result.choice == "following":
            self.state = "found" if time_s - self._lost_s < FOUND_S else "following"

    def _carry_out(self, request: Request, pipeline: Pipeline) -> None:
        if request == "release":
            self.release(pipeline)
        elif isinstance(request, Point):
            self._choose(request, pipeline)
        else:
            thing = self._neighbour(1 if request == "next" else -1)
            self._choose(Point(*thing.point), pipeline)
            self._stepped_to = thing.id

    def _choose(self, point: Point, pipeline: Pipeline) -> None:
        if point.part == "remove" and self.state in ("none", "lost"):
            raise SalcamError("There is nothing to take a part from. Choose an object first.")
        pipeline.choose(point.x, point.y, part=point.part)
        self.state, self._stepped_to, self._lost_s = "choosing", None, -math.inf

    def _neighbour(self, step: int) -> SceneObject:
        """The next object to the right, or for a ``step`` of -1 to the left, going round."""
        things = sorted(self._objects, key=lambda each: each.centre)[::step]
        shown = self.state in ("following", "found")
        chosen = [each for each in things if each.is_subject and shown]
        # What was stepped to is still listed, if choosing there took only a part of it.
        passed = [each for each in things if each.id == self._stepped_to] + chosen
        start = things.index(passed[0]) if passed else 0
        for thing in things[start:] + things[:start]:
            if thing not in passed:
                return thing
        raise SalcamError("No other object stands out." if things else "Nothing stands out.")
