"""docs/implants.md: its examples run, and its tables and pictures come from the code."""

import re
from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import salcam
from benchmarks import pictures
from export import fit_fading
from salcam import Config, PhospheneModel
from salcam.prosthesis.implants.devices import IMPLANTS, is_cortical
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


def test_the_examples_of_pulses_and_of_the_cortex_run():
    names = {"np": np, "salcam": salcam}
    exec(blocks("python")[1], names)
    assert names["percept"][:64].sum() < names["percept"][64:].sum()
    exec(blocks("python")[3], names)
    peaks = names["percepts"].max(axis=(1, 2))
    assert not peaks[0] and peaks[10] > 0.9 and peaks[90] > 0.3 and not peaks[120:].any()


def test_the_csv_as_pulse_trains_gives_the_same_percept_in_pulse2percept(replay, tmp_path):
    drawn, names = replay(blocks("sh")[0].replace("\\\n", "")), {}
    with chdir(tmp_path):
        exec(blocks("python")[2], names)
    white = PhospheneModel(kind="biphasic", size=64).render(np.full(60, 3)).max()
    assert drawn.max() > 100
    assert np.abs(drawn - 255 * names["percept"] / white).mean() < 2  # the video is lossy


@pytest.mark.parametrize("implant", ["prima --set implant.model=smooth", "orion", "argus2-s3"])
def test_replay_shows_a_percept(replay, implant):
    command = blocks("sh")[1].partition("--implant")[0]
    assert replay(f"{command} --implant {implant} --stage histogram").max() > 128


def test_the_table_of_fading_is_the_scripts():
    table, *errors = CliRunner().invoke(fit_fading.main).output.split("RMS error, ")
    assert table.count("\n") == 12 and table in PAGE
    assert len(errors) == 4 and all(error.split()[-1] in PAGE for error in errors)


def test_the_custom_array_lies_as_its_names_say(tmp_path, seen):
    (tmp_path / "own.yaml").write_text(blocks("yaml")[0])
    config = Config.load(tmp_path / "own.yaml").updated({"stimulation.send": "plain"})
    renderer, top_half = Renderer(config), np.repeat([255, 0], 30)[:, None] * np.ones(80)
    levels = renderer.levels(seen(top_half))
    assert max(zip(levels, renderer.electrode_names, strict=True))[1] == "top"


def test_the_table_of_devices_gives_the_defaults():
    for name in (*IMPLANTS, "32x32"):
        assert f"| `{name}` |" in PAGE
        if is_cortical(name) or (name in IMPLANTS and IMPLANTS[name].layout):
            continue
        model, array = PhospheneModel(name, size=16), place(ImplantSettings(name=name))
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
