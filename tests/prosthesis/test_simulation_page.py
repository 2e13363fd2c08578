"""docs/simulation.md: its examples run, and its tables and pictures come from the code."""

import re
from contextlib import chdir
from pathlib import Path

import numpy as np

from benchmarks import electrode_iou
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


def test_the_score_is_the_iou_of_the_lit_patches(seen):
    columns = np.tile(np.arange(200) // 20, (120, 1))
    truth = (columns < 4).astype(np.float32)
    result = seen(255 * ((columns >= 2) & (columns < 8)), columns < 3, still=True)
    plain, _, found, best = electrode_iou.Scorer("argus2")(result, truth)
    np.testing.assert_allclose([plain, found, best], [2 / 8, 3 / 4, 1], atol=0.01)
