"""docs/simulation.md: its examples run, and its tables and pictures come from the code."""

import re
import shlex
from contextlib import chdir
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from benchmarks import electrode_iou, pictures
from salcam import Config, PhospheneModel
from salcam.cli.main import main
from salcam.media.demo import Demo
from salcam.media.source import open_source
from salcam.prosthesis.implants.electrodes import defaults, place
from salcam.prosthesis.settings import ImplantSettings
from salcam.views.renderer import Renderer

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "simulation.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


@pytest.fixture
def replay(tmp_path, monkeypatch):
    """Runs a command of the page on the demo's first second, and returns its last picture."""
    frames = Demo._frames
    monkeypatch.setattr(Demo, "_frames", lambda self: (f for f in islice(frames(self), 30)))

    def run(command):
        words = shlex.split(command)[1:]
        with chdir(tmp_path):
            outcome = CliRunner().invoke(main, words)
        assert outcome.exit_code == 0, outcome.output
        return list(open_source(tmp_path / words[words.index("-o") + 1]))[-1].rgb[..., 0]

    return run


def test_the_first_command_shows_a_percept(replay):
    assert replay(blocks("sh")[0]).max() > 128


def test_the_stimulus_csv_gives_the_same_percept_in_pulse2percept(replay, tmp_path):
    drawn, names = replay(blocks("sh")[1]), {}
    with chdir(tmp_path):
        exec(blocks("python")[1], names)
    assert names["table"].dtype.names == ("time_s", *names["implant"].electrode_names)
    np.testing.assert_allclose(names["table"]["time_s"], np.arange(30) / 30, atol=1e-6)
    model, expected = PhospheneModel(), names["percept"]
    assert expected.max() > 0.3
    np.testing.assert_allclose(model.render(names["levels"]), expected, atol=0.002 * expected.max())
    white = model.render(np.ones(60)).max()
    assert np.abs(drawn - 255 * expected / white).mean() < 2  # the video is lossy


def test_the_python_example_lights_the_upper_left():
    names = {}
    exec(blocks("python")[0], names)
    assert max(np.unravel_index(names["percept"].argmax(), (256, 256))) < 110


def test_the_custom_array_lies_as_its_names_say(tmp_path, seen):
    (tmp_path / "own.yaml").write_text(blocks("yaml")[0])
    config = Config.load(tmp_path / "own.yaml").updated({"stimulation.send": "plain"})
    renderer, top_half = Renderer(config), np.repeat([255, 0], 30)[:, None] * np.ones(80)
    levels = renderer.levels(seen(top_half))
    assert max(zip(levels, renderer.electrode_names, strict=True))[1] == "top"


def test_the_table_of_devices_gives_the_defaults():
    for name in electrode_iou.DEVICES:
        model, array = PhospheneModel(name), place(ImplantSettings(name=name))
        rate = defaults(name, array).rate_hz or "every frame"
        cells = len(array.names), f"{array.pitch:g}", model.kind, round(model.rho)
        assert (
            f"| `{name}` | {' | '.join(map(str, cells))} | {model.field_deg:g}° | {rate} |" in PAGE
        )


def test_the_script_makes_every_picture(tmp_path):
    assert CliRunner().invoke(pictures.main, [str(tmp_path)]).exit_code == 0
    made = {path.name for path in tmp_path.iterdir()}
    assert made == {*re.findall(r"\(images/(.*?)\)", PAGE), "compare.png"}
    for name in made:
        with Image.open(tmp_path / name) as fresh, Image.open(DOCS / "images" / name) as kept:
            assert fresh.size == kept.size


def test_the_score_is_the_iou_of_the_lit_patches(seen):
    columns = np.tile(np.arange(200) // 20, (120, 1))
    truth = (columns < 4).astype(np.float32)
    result = seen(255 * ((columns >= 2) & (columns < 8)), columns < 3, still=True)
    plain, _, found, best = electrode_iou.Scorer("argus2")(result, truth)
    np.testing.assert_allclose([plain, found, best], [2 / 8, 3 / 4, 1], atol=0.01)
