import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
import yaml
from click.testing import CliRunner

from salcam.cli import live
from salcam.cli.main import main
from salcam.config import Config
from salcam.prosthesis.implants import IMPLANTS

ROOT = Path(__file__).parents[2]


def salcam(*args):
    return CliRunner().invoke(main, args, catch_exceptions=False)


def test_help_lists_the_commands_without_loading_anything_heavy():
    command = [sys.executable, "-X", "importtime", ROOT / "app.py", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert re.findall(r"^  (\w+)  ", done.stdout, re.MULTILINE) == [
        *["live", "replay", "eval", "devices", "config"]
    ]
    imported = set(re.findall(r"\| +(\w+)", done.stderr))
    assert "click" in imported
    assert not imported & {"numpy", "numba", "cv2", "onnxruntime", "av", "aiohttp", "PIL"}


@pytest.mark.parametrize(("args", "implant"), [([], None), (["--implant", "prima"], "prima")])
def test_no_command_means_live(monkeypatch, args, implant):
    calls = []
    monkeypatch.setattr(live.command, "callback", lambda **given: calls.append(given["implant"]))
    assert salcam(*args).exit_code == 0
    assert calls == [implant]


def test_ctrl_c_ends_quietly(monkeypatch):
    def interrupted(**_):
        raise KeyboardInterrupt

    monkeypatch.setattr(live.command, "callback", interrupted)
    done = salcam("live")
    assert (done.exit_code, done.stderr.strip()) == (130, "Stopped.")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(("hangup", "status"), [("SIG_DFL", 130), ("SIG_IGN", 0)])
def test_every_command_cleans_up_at_a_hangup_unless_under_nohup(tmp_path, hangup, status):
    program = f"""if True:
        import pathlib, signal
        from salcam.cli import eval, main
        from salcam.media.output import safe_output
        def work(**_):
            with safe_output(pathlib.Path("scores.json")):
                signal.raise_signal(signal.SIGHUP)
        signal.signal(signal.SIGHUP, signal.{hangup})
        eval.command.callback = work
        main.main(["eval", "set"])"""
    assert subprocess.run([sys.executable, "-c", program], cwd=tmp_path).returncode == status
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "allocate",
    [lambda: np.empty(2**60, "B"), lambda: cv2.resize(np.zeros((1, 1)), (2**28, 2**28))],
    ids=["numpy", "OpenCV"],
)
def test_running_out_of_memory_is_named(monkeypatch, allocate):
    monkeypatch.setattr(live.command, "callback", lambda **_: allocate())
    done = salcam("live")
    assert done.exit_code == 1
    assert done.stderr.startswith("Error: Not enough memory.")


def test_redirected_output_is_utf8_under_any_code_page():
    command = [sys.executable, ROOT / "app.py", "devices", "--refiner", "none"]
    windows = {**os.environ, "PYTHONIOENCODING": "cp1251"}
    assert "×" in subprocess.check_output(command, env=windows).decode()


def test_config_yaml_is_read_only_when_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("config.yaml").write_text("view: {name: mask}")
    assert salcam("config").stdout == Config().to_yaml()


def test_options_override_set_which_overrides_the_file(tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text("view: {name: mask, strength: 0.1}\nimplant: {name: argus1, rho: 50}")
    done = salcam(
        *["config", "--implant", "prima", "--config", path, "--stage", "initial"],
        *["--refiner", "a b.onnx", "--set", "implant.name=bvt24", "--set", "view.strength = 1e-2"],
        *["--set", "view.outline_colour=#0ff", "--set", "implant.rho=null"],
    )
    meant = {
        "view.name": "mask",
        "view.strength": 0.01,
        "view.outline_colour": "#00ffff",
        "implant.name": "prima",
        "pipeline.stage": "initial",
        "refiner.model": "a b.onnx",
    }
    assert yaml.safe_load(done.stdout) == Config().updated(meant).model_dump(mode="json")


@pytest.mark.parametrize(
    ("args", "said"),
    [
        ("config --set view.name", "SECTION.KEY=VALUE"),
        ("config --set view.nam=mask", "The nearest is view.name"),
        ("config --stage last", "'histogram', 'dictionary'"),
        ("config --implant argus3", "argus2"),
        ("config --config gone.yaml", "gone.yaml"),
        ("config --colour", "--colour"),
        ("devices --refiner gone.onnx", "gone.onnx"),
        ("eval", "FOLDER"),
        ("play", "salcam --help"),
    ],
)
def test_a_fault_is_one_or_two_lines_on_standard_error(args, said):
    done = salcam(*args.split())
    assert done.exit_code != 0
    assert said in done.stderr
    assert len(done.stderr.splitlines()) <= 2


def test_devices_lists_cameras_implants_and_where_the_refiner_runs():
    listed = salcam("devices", "--set", "refiner.device=cpu").stdout
    assert listed.startswith("Cameras\n")
    assert all(implant.description in listed for implant in IMPLANTS.values())
    assert re.search(r"lite +runs on CPU\n", listed)


def test_the_examples_in_the_settings_page_work(tmp_path, monkeypatch):
    page = (ROOT / "docs" / "settings.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    Path("mine.yaml").write_text(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])
    commands = re.findall(r"^salcam (config.*?)(?: > \S+)?$", page, re.MULTILINE)
    printed = [yaml.safe_load(salcam(*shlex.split(command)).stdout) for command in commands]
    assert [settings["view"]["outline_colour"] for settings in printed] == ["#ffe600", "#00ffff"]
    assert printed[1]["implant"]["name"] == "prima"
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names := {})
    assert names["config"].view.strength == 0.5
