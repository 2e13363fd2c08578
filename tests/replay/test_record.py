"""A record tells how files were made, and makes them again."""

import hashlib
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

import salcam
from salcam.refine.load import LITE_PATH
from tests.media.clips import make_video
from tests.replay.test_own_data import boxes, folder_of
from tests.replay.test_replay import (  # noqa: F401 (a fixture)
    FAST,
    in_empty_folder,
    moving_cup,
    replay,
)


def sha256(path):
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


def test_the_worked_study():
    page = (Path(__file__).parents[2] / "docs/studies.md").read_text("utf-8")
    blocks = re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL)
    Path("clips").mkdir()
    make_video(Path("clips/cup.mp4"), moving_cup(3))
    make_video(Path("clips/door.mp4"), moving_cup(2))
    Path("p01.csv").write_text(dict(blocks)["csv"])
    for kind, text in blocks:
        for line in text.replace("\\\n", "").splitlines():
            if kind == "sh":
                assert "differ" not in replay(*shlex.split(line)[2:])
            assert kind != "text" or Path(line).is_file()
    exec(dict(blocks)["python"], found := {})
    assert len(found["trials"]) == 8
    settings = {"implant.name": "argus2", "stimulation.send": "object"}
    assert found["trials"][1][:2] == ("cup/implant-argus2_send-object.mp4", settings)
    assert found["record"]["networks"] == {"lite": sha256(LITE_PATH)}
    assert len(contents("again")) == 19
    assert contents("again") == contents("stimuli")


def test_a_moved_study_is_made_again_from_its_record(tmp_path):
    masks = boxes(11)
    masks[[2, 10]] = False
    folder_of("study/data/in", moving_cup(11))
    folder_of("study/data/masks", masks)
    Path("study/eye.csv").write_text("time_s,x,y\n0,0.2,0.4\n0.5,0.6,0.4")
    study = tmp_path / "study"
    replay(
        *[study / "data/in", "-o", study / "a.mp4", "--stimulus", study / "a.csv", "--fps", 12.5],
        *["--mask", study / "data/masks", "--gaze", study / "eye.csv", "--view", "phosphene"],
        *["--set", "stimulation.dropout=0.3", "--set", "stimulation.seed=4"],
    )
    text = (study / "a.csv.record.json").read_text()
    assert tmp_path.name not in text
    record = json.loads(text)
    assert record["networks"] == {}
    assert record["inputs"][0]["gaze_sha256"] == sha256("study/eye.csv")
    assert record["results"][0]["files"] == [f"{n}.png" for n in range(11)]
    assert record["results"][0]["frames_with_no_object"] == [2, 10]

    study.rename("moved")
    again = "moved/data/in", "--config", "moved/a.csv.record.json"
    assert "differ" not in replay(*again, "-o", "b.mp4", "--stimulus", "b.csv")
    assert (sha256("b.mp4"), sha256("b.csv")) == (sha256("moved/a.mp4"), sha256("moved/a.csv"))
    assert salcam.Config.load("moved/a.csv.record.json").stimulation.seed == 4

    Path("moved/eye.csv").write_text("time_s,x,y\n0,0.5,0.5")
    assert "another gaze" in replay(*again, "-o", "c.mp4")
    Path("moved/eye.csv").rename("eye.csv")
    assert "Give --gaze" in replay(*again, "-o", "d.mp4", status=1)
    replay(*again, "-o", "d.mp4", "--gaze", "eye.csv")


def test_another_network_version_or_input_is_said(tmp_path):
    folder_of("in", moving_cup(2))
    network = shutil.copy(LITE_PATH, tmp_path / "mine.onnx")
    replay("in/0.png", "-o", "a.png", "--stimulus", "out/a.csv", "--refiner", network)
    path = Path("out/a.csv.record.json")
    record = json.loads(path.read_text())
    assert tmp_path.name not in path.read_text()
    assert record["networks"]["../mine.onnx"] == sha256(network)
    assert "differ" not in replay("in/0.png", "-o", "b.png", "--config", path)
    assert sha256("a.png") == sha256("b.png")
    path.write_text(json.dumps(record | {"version": "0.0.1", "networks": {"lite": "0"}}), "utf-16")
    said = replay("in/1.png", "-o", "c.png", "--config", path)
    assert all(words in said for words in ("version 0.0.1", "another network", "another input"))


def test_a_record_is_replaced_unasked_only_by_the_same_run():
    folder_of("in", moving_cup(1))
    for extra, status in ([], 0), ([], 0), (["--implant", "argus1"], 1):
        said = replay("in", "-o", "a.png", "--stimulus", "a.csv", *FAST, *extra, status=status)
        for name in "a.png", "a.csv":
            Path(name).unlink(missing_ok=True)
    assert "a.csv.record.json already exists" in said


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"results"', "", "damaged"),
        ('"fps": 5.0', '"fps": 0', "options.fps"),
        ('"vary": {}', '"vary": {"view.name": []}', "options.vary"),
        ('"settings"', '"other"', "no settings"),
        ('"levels": 9', '"levels": -1', "stimulation.levels"),
        ('"salcam_record": 1', '"salcam_record": 2', "another format"),
    ],
)
def test_a_damaged_record_is_named(old, new, message):
    replay(folder_of("in", moving_cup(1)), "--fps", 5, "-o", "a", "--view", "mask", *FAST)
    path = Path("a.record.json")
    path.write_text(path.read_text().replace(old, new))
    said = replay("in", "-o", "b", "--config", path, status=1)
    assert said.startswith("Error: a.record.json: ")
    assert message in said
