"""Replay: every frame of an input through the pipeline and a view, into files."""

import os
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from itertools import chain
from pathlib import Path
from queue import SimpleQueue
from typing import NamedTuple

import numpy as np
from numba.core import event
from tqdm import tqdm

from salcam.config import Config
from salcam.core.errors import SalcamError
from salcam.core.frame import Frame
from salcam.core.result import Result
from salcam.core.threads import ahead, cores, in_order
from salcam.media.base import PartlyRead, Source
from salcam.media.output import safe_output, writing
from salcam.media.sink import Write, open_sink
from salcam.media.source import open_source
from salcam.pipeline import Pipeline
from salcam.prosthesis.stimulus import StimulusWriter
from salcam.views.renderer import Renderer

_QUEUE_BYTES = 16 << 20  # of frames waiting between two steps: enough to ride out a keyframe
_MOST_PIPELINES = 4


class _Drawn(NamedTuple):
    time_s: float
    picture: np.ndarray
    levels: np.ndarray | None


class _CompileNotice(event.Listener):
    """Explains the wait, once, if numba has to compile rather than load from its cache."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self._say, self._said = say, False

    def on_start(self, _: event.Event) -> None:
        if not self._said:
            self._said = True
            self._say("First run: compiling for this machine, which takes some seconds.")

    def on_end(self, _: event.Event) -> None:
        pass


def replay(
    name: str | os.PathLike[str],
    output: str | os.PathLike[str],
    config: Config,
    *,
    stimulus: Path | None = None,
    overwrite: bool = False,
    say: Callable[[str], None] = lambda line: None,
) -> None:
    """Write the view of each frame to ``output``, and its electrodes' levels to ``stimulus``.

    The outputs appear whole or not at all. An input that can be only partly read gives outputs
    for that part, and then raises ``PartlyRead``.
    """
    if stimulus and os.path.realpath(stimulus) == os.path.realpath(output):
        raise SalcamError(f"{stimulus} is also the output. Give --stimulus a name of its own.")
    done, unread = 0, None
    with ExitStack() as stack:
        source = stack.enter_context(open_source("demo" if name == "demo" else Path(name)))
        # The table is closed before the output takes its name, and named after: both or neither.
        if stimulus:
            draft = stack.enter_context(safe_output(stimulus, overwrite, source.files))
        write = stack.enter_context(open_sink(output, source, config.output, overwrite))
        if stimulus:
            add_row = stack.enter_context(_table(draft, stimulus, Renderer(config).electrode_names))
        stack.enter_context(event.install_listener("numba:compile", _CompileNotice(say)))
        pipeline = stack.enter_context(Pipeline(config))
        for note in source.notes:
            say(note)
        say(f"Refiner: {pipeline.refiner_name}. Device: {pipeline.refiner_device}.")
        frames = stack.enter_context(closing(_draw(source, pipeline, config, bool(stimulus))))
        bar = stack.enter_context(tqdm(total=source.count, unit="frame", leave=False, disable=None))
        try:
            for time_s, picture, levels in frames:
                write(picture, time_s)
                if levels is not None:
                    add_row(levels, time_s)
                done += 1
                bar.update()
        except PartlyRead as fault:
            unread = fault
    if unread:
        raise PartlyRead(f"{unread} What was read is in {output}.") from unread
    say(f"Wrote {done} frame{'s' * (done != 1)} to {output}.")


@contextmanager
def _table(draft: Path, path: Path, names: Sequence[str]) -> Iterator[Write]:
    with writing(path), draft.open("w", encoding="utf-8", newline="") as file:
        table = StimulusWriter(file, names)
        yield lambda levels, time_s: table.write(time_s, levels)


def _draw(source: Source, pipeline: Pipeline, config: Config, levels: bool) -> Generator[_Drawn]:
    """Decode, analyse and draw on threads, while the caller encodes."""

    def draw(result: Result, renderer: Renderer) -> _Drawn:
        picture = renderer.render(result)
        return _Drawn(result.frame.time_s, picture, renderer.levels(result) if levels else None)

    def draw_still(frame: Frame) -> _Drawn:
        own = idle.get()
        try:
            return draw(own.process(frame), Renderer(config))
        finally:
            idle.put(own)

    with ExitStack() as stack:
        frames = iter(source)
        first = next(frames)
        depth = min(max(_QUEUE_BYTES // first.rgb.nbytes, 1), 12)
        frames = stack.enter_context(
            closing(ahead(chain([first], frames), 1 if first.still else depth))
        )
        if first.still:  # photos are unrelated, so each core takes its own
            count = min(cores(), source.count or 1, depth + 1, _MOST_PIPELINES)
            idle: SimpleQueue[Pipeline] = SimpleQueue()
            idle.put(pipeline)
            for _ in range(count - 1):
                idle.put(stack.enter_context(Pipeline(config)))
            yield from in_order(draw_still, frames, count, count)
        else:
            renderer = Renderer(config)
            results = stack.enter_context(closing(pipeline.process_all(frames, depth)))
            yield from in_order(lambda result: draw(result, renderer), results, depth)
