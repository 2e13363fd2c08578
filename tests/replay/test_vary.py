"""``--vary``."""

import json
import re
import weakref
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import salcam
from salcam.core.frame import Frame
from salcam.replay.analysis import Analyses
from salcam.replay.combinations import combine
from tests.media.clips import make_video, noise, read_video
from tests.replay.test_own_data import boxes, folder_of, frames
from tests.replay.test_replay import (  # noqa: F401 (a fixture)
    FAST,
    in_empty_folder,
    moving_cup,
    names,
    replay,
)


def test_each_combination_is_what_its_own_run_gives_from_one_analysis_each(monkeypatch):
    make_video(Path("in.mp4"), moving_cup(5), sound=("aac", 48000, 0, 0.2, 0))
    passes, process_all = [], salcam.Pipeline.process_all
    monkeypatch.setattr(
        salcam.Pipeline, "process_all", lambda *given: passes.append(1) or process_all(*given)
    )
    common = "in.mp4", "--view", "phosphene", "--set", "stimulation.rate_hz=0"
    vary = "--vary", "pipeline.stage=histogram,initial", "--vary", "implant.name=argus1, 3x5"
    replay(*common, *vary, "-o", "all", "--stimulus", "levels.csv")
    assert len(passes) == 2
    assert len(names("all")) == 10
    for stage, implant in product(["histogram", "initial"], ["argus1", "3x5"]):
        own = "--stage", stage, "--implant", implant
        replay(*common, *own, "-o", "a.mp4", "--stimulus", "a.csv", "--overwrite")
        name = f"all/stage-{stage}_implant-{implant}"
        assert Path(f"{name}.mp4").read_bytes() == Path("a.mp4").read_bytes()
        assert Path(f"{name}_levels.csv").read_bytes() == Path("a.csv").read_bytes()
    assert len(read_video("all/side-by-side.mp4")[0]) == 5


def test_the_side_by_side_of_photos_holds_each_percept_in_order_under_a_label():
    folder_of("in", moving_cup(2))
    vary = "--vary", "implant.name=argus1,3x5", "--vary", "stimulation.send=plain,edges"
    replay("in", "-o", "out", "--view", "phosphene", *vary, *FAST)
    sheet, labels = frames("out/side-by-side")[1], set()
    for (row, implant), (column, send) in product(
        enumerate(["argus1", "3x5"]), enumerate(["plain", "edges"], 1)
    ):
        cell = np.split(sheet, 2)[row][:, 264 * column :][:, :256]
        assert np.array_equal(cell[-256:], frames(f"out/implant-{implant}_send-{send}")[1])
        labels.add(cell[:-256].tobytes())
    assert len(labels) == 4


def test_each_clip_of_a_folder_has_its_own_masks_and_gaze():
    Path("gaze").mkdir()
    for name, count in ("a", 2), ("b.1", 3):
        folder_of(f"clips/{name}", moving_cup(count))
        folder_of(f"masks/{name}", boxes(count))
        Path(f"gaze/{name}.csv").write_text(f"time_s,x,y\n0,0.{count},0.5")
    common = "--fps", 10, "--implant", "argus1"
    vary = "--vary", "view.name=mask,phosphene", "--set", "output.format=png"
    replay("clips", *common, *vary, "--mask", "masks", "--gaze", "gaze", "-o", "out")
    assert names("out") == ["a", "b.1", "record.json"]
    assert np.array_equal(frames("out/b.1/view-mask") > 0, boxes(3))
    own = "--mask", "masks/b.1", "--gaze", "gaze/b.1.csv", "--view", "phosphene"
    replay("clips/b.1", *common, *own, "-o", "one")
    assert np.array_equal(frames("out/b.1/view-phosphene"), frames("one"))


def test_a_cut_clip_spoils_no_other_and_a_failure_leaves_nothing():
    Path("clips").mkdir()
    cut = make_video(Path("clips/a.mkv"), noise(40))
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size // 2])
    make_video(Path("clips/b.mp4"), noise(3))
    vary = "--vary", "pipeline.stage=histogram,initial", "--view", "mask"
    assert "a.mkv is cut short" in replay("clips", "-o", "out", *vary, status=1)
    part, whole = json.loads(Path("out/record.json").read_text())["results"]
    assert len(read_video("out/a/stage-initial.mp4")[0]) == part["frames"] > whole["frames"] == 3

    folder_of("frames/a", noise(2))
    Path(folder_of("frames/b", noise(1)), "0.png").write_text("broken")
    replay("frames", "--fps", 5, "-o", "none", *vary, status=1)
    assert not Path("none").exists()


@given(st.lists(st.text(min_size=1), min_size=1, max_size=5, unique=True))
def test_any_values_give_safe_and_distinct_names(models):
    made = [each.name for each in combine(salcam.Config(), {"refiner.model": models})]
    assert len({name.lower() for name in made}) == len(models)
    assert all(re.fullmatch(r"\w[\w.+-]{0,130}(?<!\.)", name, re.ASCII) for name in made)


@pytest.mark.parametrize(
    ("options", "message", "status"),
    [
        ("--vary implant.name", "SECTION.KEY=A,B", 1),
        ("--vary implant.nam=a,b", "The nearest is implant.name", 1),
        ("--vary implant.name=argus2,argus9", "argus9", 1),
        ("--vary implant.rho=100,1e2", "rho 100 twice", 1),
        ("--vary implant.rho=100 --vary implant.rho=200", "names implant.rho twice", 1),
        ("--vary stimulation.seed=" + ",".join(map(str, range(65))), "the limit is 64", 1),
        ("--vary pipeline.stage=initial,refined --mask in.png", "nothing is analysed", 1),
        ("--vary view.name=saliency,mask", "view-mask.png already exists", 1),
        ("--vary implant.name=argus2,prima --implant argus1", "both set and varied", 2),
        ("--implant argus2 --implant prima", "--vary implant.name=argus2,prima", 2),
        ("--view mask --view overlay", "--vary view.name=mask,overlay", 2),
        ("--set implant.rho=100 --set implant.rho=200", "--vary implant.rho=100,200", 2),
        ("--config a.yaml --config b.yaml", "--config is given more than once", 2),
    ],
)
def test_a_refusal_changes_nothing(options, message, status):
    Image.fromarray(noise(1)[0]).save("in.png")
    Path("out").mkdir()
    Path("out/view-mask.png").write_text("precious")
    said = replay("in.png", "-o", "out", *options.split(), status=status)
    assert message in said
    assert said.count("\n") <= 2
    assert names("out") == ["view-mask.png"]


@pytest.mark.parametrize("count", [1, 2])
def test_the_analyses_keep_only_the_frames_in_their_queues(count):
    made = []

    def video():
        for index in range(60):
            frame = Frame(np.zeros((32, 32, 3), np.uint8), index / 30)
            made.append(weakref.ref(frame))
            yield frame

    config = salcam.Config(pipeline={"stage": "histogram"})
    kept = [
        sum(frame() is not None for frame in made)
        for _ in Analyses([config] * count, [], False).of_video(video(), None, depth=2)
    ]
    assert len(kept) == 60 and max(kept) < 10
