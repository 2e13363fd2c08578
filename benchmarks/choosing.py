"""Choosing and following an object on one thread, beside SAM 2.1."""

import statistics
import time
from collections.abc import Iterator
from importlib.util import find_spec

import cv2
import numpy as np

import salcam
from benchmarks.footage import pictures
from benchmarks.timing import Row, median_ms
from salcam.core.frame import Frame

_PEER = "SAM 2.1 tiny"
_POINTS = [(x, y) for x in (0.3, 0.5, 0.7) for y in (0.3, 0.5, 0.7)]


def run() -> Iterator[Row]:
    footage = pictures(60)
    pipeline = salcam.Pipeline()
    peer_ms = _sam_ms(footage[0]) if find_spec("transformers") else None
    for width, height in (640, 480), (1920, 1080):
        size, frames = f"{width}×{height}", [cv2.resize(rgb, (width, height)) for rgb in footage]
        in_stream, in_photo = [], []
        for point in _POINTS:
            pipeline.reset()
            pipeline.process(frames[0])
            pipeline.choose(*point)
            in_stream.append(_ms(pipeline, frames[1])[0])
            pipeline.choose(*point)
            in_photo.append(_ms(pipeline, Frame(frames[0], still=True))[0])
        yield Row(f"The frame of a choice, {size}", statistics.median(in_stream), _PEER, peer_ms)
        yield Row(f"A photo with a choice, {size}", statistics.median(in_photo), _PEER, peer_ms)

        pipeline.reset()
        pipeline.choose(0.5, 0.5)
        timed = [_ms(pipeline, rgb) for rgb in frames][1:]
        between = statistics.median(ms for ms, is_keyframe in timed if not is_keyframe)
        yield Row(f"Following, between keyframes, {size}", between)
        mean = statistics.mean(ms for ms, _ in timed)
        yield Row(f"Following, mean of all frames, {size}", mean, _PEER, peer_ms)


def _ms(pipeline: salcam.Pipeline, frame: Frame | np.ndarray) -> tuple[float, bool]:
    start = time.perf_counter()
    result = pipeline.process(frame)
    return 1000 * (time.perf_counter() - start), result.is_keyframe


def _sam_ms(rgb: np.ndarray) -> float:
    """The time for one point's mask, without the processor's resizing."""
    import torch
    from transformers import Sam2Model

    from export.lite.layers import Standardise
    from export.lite.objects.label_objects import OUTLINER

    torch.set_num_threads(1)
    sam = Sam2Model.from_pretrained(OUTLINER, dtype=torch.float32).eval()
    square = torch.from_numpy(cv2.resize(rgb, (1024, 1024))).permute(2, 0, 1)[None].float()
    point, on_object = torch.full((1, 1, 1, 2), 512.0), torch.ones(1, 1, 1, dtype=torch.long)
    prompt = {"input_points": point, "input_labels": on_object}
    with torch.inference_mode():
        return median_ms(lambda: sam(pixel_values=Standardise()(square), **prompt), 3)
