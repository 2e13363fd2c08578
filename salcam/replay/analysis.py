"""Each frame's results: one for each set of analysis settings among the combinations."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import zip_longest

from salcam.config import Config
from salcam.core.frame import Frame
from salcam.core.jit import load_compiler
from salcam.core.result import Result
from salcam.pipeline import Pipeline
from salcam.refine.load import Networks
from salcam.replay.choices import Point
from salcam.replay.combinations import Combination
from salcam.replay.own_masks import OwnMasks


def group(combinations: Sequence[Combination]) -> tuple[list[Config], list[int]]:
    """The distinct analyses, and which of them each combination draws from."""
    configs = {each.config.analysis: each.config for each in combinations}
    order = list(configs)
    return list(configs.values()), [order.index(each.config.analysis) for each in combinations]


class Analyses:
    """A pipeline for each configuration; with none, the results come from the user's masks."""

    def __init__(
        self,
        configs: Sequence[Config],
        points: Sequence[Point],
        people: bool,
        networks: Sequence[Networks | None] = (),
    ) -> None:
        self._configs, self._points, self._people = configs, points, people
        with ThreadPoolExecutor(1, "networks") as loader:  # ONNX Runtime loads without the GIL
            loading = [
                loader.submit(Pipeline, config, people=people, networks=shared)
                for config, shared in zip_longest(configs, networks)
            ]
            load_compiler()
        self.pipelines = [each.result() for each in loading]
        self._restart()

    def copy(self) -> Analyses:
        """The same, for another thread. The networks are shared."""
        networks = [pipeline.networks for pipeline in self.pipelines]
        return Analyses(self._configs, self._points, self._people, networks)

    def of_photo(self, photo: Frame, masks: OwnMasks | None) -> Sequence[Result]:
        if masks:
            return [masks.photo_result(photo)]
        self._restart()
        return [pipeline.process(photo) for pipeline in self.pipelines]

    def of_video(
        self, frames: Iterable[Frame], masks: OwnMasks | None, depth: int
    ) -> Generator[Sequence[Result]]:
        self._restart()
        branches = zip(self.pipelines, _branches(iter(frames), len(self.pipelines)), strict=True)
        streams = [pipeline.process_all(branch, depth) for pipeline, branch in branches]
        with ExitStack() as stack:
            for stream in (streams := [masks.results(frames)] if masks else streams):
                stack.enter_context(closing(stream))
            yield from zip(*streams, strict=True)

    def _restart(self) -> None:
        for pipeline in self.pipelines:
            pipeline.reset()
            for point in self._points:
                pipeline.choose(**point._asdict())


def _branches(frames: Iterator[Frame], count: int) -> list[Iterator[Frame]]:
    """As ``itertools.tee``, which would keep up to 57 frames after all have read them."""
    queues: list[deque[Frame]] = [deque() for _ in range(count)]

    def branch(own: deque[Frame]) -> Iterator[Frame]:
        while True:
            if not own:
                if (frame := next(frames, None)) is None:
                    return
                for queue in queues:
                    queue.append(frame)
            yield own.popleft()

    return [branch(queue) for queue in queues]
