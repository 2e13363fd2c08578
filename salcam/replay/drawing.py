"""Decoding, analysing and drawing a clip on threads, while the caller encodes."""

import math
from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing
from itertools import chain
from queue import SimpleQueue
from typing import NamedTuple

import numpy as np

from salcam.core.frame import Frame
from salcam.core.masks import THRESHOLD
from salcam.core.result import Result
from salcam.core.threads import ahead, cores, in_order
from salcam.replay.analysis import Analyses, group
from salcam.replay.clips import Clip
from salcam.replay.combinations import Combination
from salcam.replay.side_by_side import SideBySide
from salcam.views.renderer import Renderer

_QUEUE_BYTES = 16 << 20  # of frames waiting between two steps: enough to ride out a keyframe
_MOST_PIPELINES = 4
# Bytes in a frame. With fewer, the work is short calls, and threads wait for the GIL.
_WORTH_DECODING_AHEAD, _WORTH_DRAWING_AHEAD = 500_000, 1_500_000


class Drawn(NamedTuple):
    """All that is kept of one frame."""

    time_s: float
    pictures: list[np.ndarray]
    """Each combination's, and then their side-by-side if settings are varied."""
    levels: list[np.ndarray]
    """Each combination's, if they are wanted."""
    has_object: list[bool]
    """By each analysis."""
    is_lost: bool
    """Whether any of them has lost the chosen object."""


class _Painter:
    """Draws every combination of a frame. Use it from one thread at a time."""

    def __init__(
        self,
        clip: Clip,
        combinations: Sequence[Combination],
        sheet: SideBySide | None,
        levels: bool,
    ) -> None:
        self._gaze, self._sheet, self._levels = clip.gaze, sheet, levels
        self._renderers = [Renderer(each.config) for each in combinations]
        _, self._analysis_of = group(combinations)
        # Where only the percept can differ, it stands for the whole of the compare view.
        keys = combinations[0].values
        self._percepts_only = combinations[0].config.view.name == "compare" and not any(
            key.startswith("view.") for key in keys
        )

    def draw(self, results: Sequence[Result]) -> Drawn:
        frame, pictures, levels, tiles = results[0].frame, [], [], []
        for renderer, analysis in zip(self._renderers, self._analysis_of, strict=True):
            result = results[analysis]
            # A simulator starts afresh at a photo by itself, and then keeps its model.
            if frame.still and renderer.config.view.name != "phosphene":
                renderer.reset()
            if self._gaze:
                renderer.gaze = self._gaze.at(frame.time_s)
            pictures.append(renderer.render(result))
            tiles.append(renderer.sight(result).grey if self._percepts_only else pictures[-1])
            if self._levels:
                levels.append(renderer.levels(result))
        if self._sheet:
            pictures.append(self._sheet.draw(frame.rgb, tiles))
        has_object = [bool(result.small_saliency.max() >= THRESHOLD) for result in results]
        is_lost = any(result.choice == "lost" for result in results)
        return Drawn(frame.time_s, pictures, levels, has_object, is_lost)


def draw_clip(
    clip: Clip, combinations: Sequence[Combination], analyses: Analyses, levels: bool
) -> Generator[Drawn]:
    """Each frame in every combination, in order."""

    def draw_photo(photo: Frame) -> Drawn:
        own_analyses, painter = worker = idle.get()
        try:
            return painter.draw(own_analyses.of_photo(photo, clip.masks))
        finally:
            idle.put(worker)

    sheet = SideBySide(combinations) if combinations[0].values else None
    with ExitStack() as stack:
        frames = iter(clip.source)
        first = next(frames)
        depth = min(max(_QUEUE_BYTES // first.rgb.nbytes, 1), 12)
        frames = chain([first], frames)
        if first.still:  # photos are unrelated, so each core takes its own
            room = max(_MOST_PIPELINES // max(len(analyses.pipelines), 1), 1)
            count = min(cores(), clip.source.count or 1, depth + 1, room)
            idle: SimpleQueue[tuple[Analyses, _Painter]] = SimpleQueue()
            for own in analyses, *(analyses.copy() for _ in range(count - 1)):
                idle.put((own, _Painter(clip, combinations, sheet, levels)))
            yield from in_order(draw_photo, frames, count + 2, count)
        else:
            if first.rgb.size >= _WORTH_DECODING_AHEAD:
                frames = stack.enter_context(closing(ahead(frames, depth)))
            results = stack.enter_context(closing(analyses.of_video(frames, clip.masks, depth)))
            painter = _Painter(clip, combinations, sheet, levels)
            yield (drawn := painter.draw(next(results)))
            if sum(picture.size for picture in drawn.pictures) < _WORTH_DRAWING_AHEAD:
                yield from map(painter.draw, results)
            else:
                yield from in_order(painter.draw, results, math.ceil(depth / len(combinations)))
