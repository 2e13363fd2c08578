"""docs/simulation.md: its examples run, and its tables and pictures come from the code."""

import re
from contextlib import chdir
from pathlib import Path

import numpy as np

from benchmarks import observer
from salcam import PhospheneModel

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "simulation.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def test_the_first_command_shows_a_percept(replay):
    assert replay(blocks("sh")[0]).max() > 128


def test_the_stimulus_csv_gives_the_same_percept_in_pulse2percept(replay, tmp_path):
    drawn, names = replay(blocks("sh")[1]), {}
    with chdir(tmp_path):
        exec(blocks("python")[0], names)
    assert names["table"].dtype.names == ("time_s", *names["implant"].electrode_names)
    np.testing.assert_allclose(names["table"]["time_s"], np.arange(30) / 30, atol=1e-6)
    model, expected = PhospheneModel(), names["percept"]
    assert expected.max() > 0.3
    np.testing.assert_allclose(model.render(names["levels"]), expected, atol=0.002 * expected.max())
    white = model.render(np.ones(60)).max()
    assert np.abs(drawn - 255 * expected / white).mean() < 2  # the video is lossy


def test_the_observer_learns_a_code_and_guesses_at_noise():
    random = np.random.default_rng(0)
    photos, noise = random.normal(size=(2, 400, 16))
    assert observer.chances(photos @ random.normal(size=(16, 64)), photos).mean() > 0.99
    assert 0.06 < observer.chances(noise, photos).mean() < 0.14
