import numpy as np

from salcam.media.demo import SHOT_FRAMES
from salcam.media.source import open_source


def test_the_demo_moves_smoothly_within_each_shot():
    source, steps, last = open_source("demo"), [], 0
    for index, frame in enumerate(source):
        assert (frame.rgb.shape, frame.time_s) == ((480, 640, 3), index / 30)
        sample = frame.rgb[::8, ::8].astype(int)
        steps.append(abs(sample - last).mean())
        last = sample
    assert len(steps) == source.count == 270
    within_shots = np.reshape(steps, (-1, SHOT_FRAMES))[:, 1:]
    assert within_shots.max() < 12
    assert within_shots.mean(axis=1).min() > 1
