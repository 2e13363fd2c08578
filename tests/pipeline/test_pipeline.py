import os
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

import salcam
from salcam.core.frame import Frame
from salcam.pipeline import keyframes
from salcam.refine.load import Networks
from salcam.refine.refiner import Refiner
from tests.scenes import ground, iou, with_ball


class HeldRefiner(Refiner):
    """Finds what is red, but answers only when the test lets it."""

    name, device, fault = "held", "CPU", None

    def __init__(self):
        self.go = threading.Event()

    def interrupt(self):
        self.go.set()

    def refine(self, frame, small_rgb, hints):
        assert self.go.wait(60)
        if self.fault:
            raise self.fault
        red = (small_rgb[..., 0] > 2.0 * small_rgb[..., 1]).astype(np.float32)
        return red, np.zeros_like(red)


@pytest.fixture
def held(monkeypatch):
    refiner = HeldRefiner()
    monkeypatch.setattr(keyframes, "load_networks", lambda settings: Networks(refiner, refiner))
    yield refiner
    refiner.go.set()


def repeat_until(pipeline, picture, done):
    for _ in range(3000):
        if done(result := pipeline.process(picture)):
            return result
        time.sleep(0.01)
    raise TimeoutError


def test_live_shows_the_histogram_until_a_late_answer_arrives_moved_forward(held):
    with salcam.Pipeline(live=True) as pipeline:
        for step in range(20):
            picture, ball = with_ball(ground(), 70 + 3 * step)
            result = pipeline.process(picture)
            assert result.keyframe_age_s is None
        np.testing.assert_array_equal(result.saliency, salcam.histogram_saliency(picture))
        held.go.set()
        result = repeat_until(pipeline, picture, lambda result: result.is_keyframe)
    assert result.keyframe_age_s > 0.6
    assert iou(with_ball(ground(), 70)[1], ball) < 0.1
    assert iou(result.mask, ball) > 0.6


def test_live_discards_an_answer_from_before_a_cut(held):
    after, ball = with_ball(255 - ground(), 240)
    with salcam.Pipeline(live=True) as pipeline:
        pipeline.process(with_ball(ground(), 70)[0])
        pipeline.process(after)
        held.go.set()
        assert iou(repeat_until(pipeline, after, lambda r: r.is_keyframe).mask, ball) > 0.9


@pytest.mark.parametrize("interval_s", [0, 0.125])
def test_live_reports_a_failing_refiner_and_takes_it_back(held, interval_s):
    picture, _ = with_ball(ground(), 160)
    held.go.set()
    config = salcam.Config().updated({"tracking.keyframe_interval_s": interval_s})
    with salcam.Pipeline(config, live=True) as pipeline:
        repeat_until(pipeline, picture, lambda result: result.is_keyframe)
        held.fault = RuntimeError("out of memory")
        result = repeat_until(pipeline, picture, lambda _: pipeline.refiner_error)
        assert pipeline.refiner_error == "out of memory"
        np.testing.assert_array_equal(result.saliency, salcam.histogram_saliency(picture))
        held.fault = None
        repeat_until(pipeline, picture, lambda result: result.is_keyframe)
        assert pipeline.refiner_error is None


def test_otherwise_a_failing_refiner_stops_the_work(held):
    held.fault = RuntimeError("out of memory")
    held.go.set()
    with salcam.Pipeline() as pipeline, pytest.raises(RuntimeError, match="out of memory"):
        pipeline.process(ground())


def test_the_same_frames_give_the_same_results():
    def results():
        with salcam.Pipeline() as pipeline:
            return [
                pipeline.process(with_ball(ground(), 70 + 6 * i)[0]).saliency for i in range(12)
            ]

    np.testing.assert_array_equal(results(), results())


@pytest.mark.parametrize("stage", ["histogram", "dictionary"])
def test_a_stage_gives_what_its_function_gives(stage, tmp_path):
    from PIL import Image

    picture, _ = with_ball(ground(), 150)
    Image.fromarray(picture).save(tmp_path / "ball.png")
    with salcam.Pipeline(salcam.Config().updated({"pipeline.stage": stage})) as pipeline:
        (result,) = map(pipeline.process, salcam.open_source(tmp_path / "ball.png"))
    np.testing.assert_array_equal(result.saliency, getattr(salcam, f"{stage}_saliency")(picture))


def test_warming_up_leaves_nothing_to_compile(tmp_path):
    program = """
import salcam
from numba.core import event
pipeline = salcam.Pipeline()
pipeline.warm_up()
with event.install_recorder("numba:compile") as compiled:
    for frame, _ in zip(salcam.open_source("demo"), range(6)):
        pipeline.process(frame)
print(len(compiled.buffer))
"""
    env = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
    assert subprocess.check_output([sys.executable, "-c", program], env=env).strip() == b"0"


def test_settings_may_be_given_as_a_path(tmp_path):
    (tmp_path / "mine.yaml").write_text("refiner:\n  model: none\n")
    assert salcam.Pipeline(tmp_path / "mine.yaml").refiner_name == "none"
    assert salcam.Pipeline(str(tmp_path / "mine.yaml")).refiner_name == "none"
    with pytest.raises(salcam.SalcamError, match="must be a Config"):
        salcam.Pipeline({"refiner.model": "none"})


def test_closing_a_live_pipeline_joins_its_thread_and_ends_its_use():
    before = set(threading.enumerate())
    with salcam.Pipeline(live=True) as pipeline:
        pipeline.process(ground())
    assert set(threading.enumerate()) <= before
    with pytest.raises(salcam.SalcamError, match="closed"):
        pipeline.process(ground())


def test_working_ahead_gives_the_same_results():
    frames = [Frame(with_ball(ground(), 70 + 6 * i)[0], i / 30) for i in range(12)]
    one_by_one, ahead = (
        map(salcam.Pipeline().process, frames),
        salcam.Pipeline().process_all(frames),
    )
    np.testing.assert_array_equal(*([r.saliency for r in each] for each in (one_by_one, ahead)))
