"""docs/implants.md: its examples run, and its tables and pictures come from the code."""

import re
from pathlib import Path

import numpy as np
from click.testing import CliRunner
from PIL import Image

from benchmarks import electrode_iou, pictures
from salcam import Config, PhospheneModel
from salcam.prosthesis.implants.electrodes import defaults, place
from salcam.prosthesis.settings import ImplantSettings
from salcam.views.renderer import Renderer

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "implants.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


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
    pages = PAGE + (DOCS / "simulation.md").read_text(encoding="utf-8")
    assert made == {*re.findall(r"\(images/(.*?)\)", pages), "compare.png"}
    for name in made:
        with Image.open(tmp_path / name) as fresh, Image.open(DOCS / "images" / name) as kept:
            assert fresh.size == kept.size
