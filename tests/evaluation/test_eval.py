import json
import re
import shlex
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from salcam.cli.main import main
from salcam.config import Config
from salcam.evaluation.dataset import find_items
from salcam.evaluation.scores import WORST_KEPT, score
from salcam.media.source import open_source
from salcam.media.video_writer import VideoWriter
from salcam.pipeline import Pipeline

QUICK = "--stage", "histogram"


def salcam(*args):
    return CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)


def scene(x, radius):
    """A red ball, and a true mask that is always of radius 20."""
    rgb = np.random.default_rng(x).integers(90, 130, (96, 128, 3), np.uint8)
    mask = cv2.circle(np.zeros((96, 128), np.uint8), (x, 48), 20, 255, -1)
    return cv2.circle(rgb, (x, 48), radius, (230, 30, 20), -1), mask


def photo_set(folder, count=3, images="images", masks="masks"):
    for index in range(count):
        for name, picture in zip((images, masks), scene(55 + index, 20 - index // 2), strict=True):
            (folder / name).mkdir(parents=True, exist_ok=True)
            Image.fromarray(picture).save(folder / name / f"{index}.png")
    return folder


def video_set(folder):
    for name, radii in {"steady": [20] * 6, "popping": [20, 20, 12]}.items():
        (folder / name).mkdir(parents=True)
        with VideoWriter(folder / f"{name}.mp4") as video:
            for index, radius in enumerate(radii):
                rgb, mask = scene(55 + index, radius)
                video.write(rgb, index / 24)
                Image.fromarray(mask).save(folder / name / f"{index:05}.png")
    return folder


def histogram_scores(folder):
    with Pipeline(Config().updated({"pipeline.stage": "histogram"})) as pipeline:
        return score(find_items(folder), {"it": pipeline})["it"]


@pytest.mark.filterwarnings("ignore:This class will be removed")
def test_each_stage_scores_as_pysodmetrics_scores_its_maps(tmp_path):
    sod = pytest.importorskip("py_sod_metrics", reason="needs the dev group")
    folder = photo_set(tmp_path / "set", 5)
    done = salcam("eval", folder, "--refiner", "none", "--json", tmp_path / "out.json")
    stages = json.loads((tmp_path / "out.json").read_text())["stages"]
    assert list(stages) == ["histogram", "dictionary", "initial", "refined"]
    for stage, ours in stages.items():
        metrics = sod.MAE(), sod.Fmeasure(), sod.Smeasure(), sod.Emeasure()
        config = Config().updated({"pipeline.stage": stage, "refiner.model": "none"})
        with Pipeline(config) as pipeline:
            for index, frame in enumerate(open_source(folder / "images")):
                grey = np.round(pipeline.process(frame).saliency * 255).astype(np.uint8)
                for metric in metrics:
                    metric.step(grey, cv2.imread(str(folder / "masks" / f"{index}.png"), 0))
        theirs = {key: value for metric in metrics for key, value in metric.get_results().items()}
        precision, recall = theirs["pr"]["p"], theirs["pr"]["r"]
        expected = {
            "mae": theirs["mae"],
            "max_f": (1.3 * precision * recall / (0.3 * precision + recall)).max(),
            "max_mean_f": theirs["fm"]["curve"].max(),
            "adaptive_mean_f": theirs["fm"]["adp"],
            "s": theirs["sm"],
            "max_e": theirs["em"]["curve"].max(),
            "mean_e": theirs["em"]["curve"].mean(),
        }
        assert {key: ours[key] for key in expected} == pytest.approx(expected, abs=1e-3)
        assert re.search(rf"^{stage} +{ours['mae']:.3f} +{ours['max_f']:.3f}", done.stdout, re.M)


def test_stage_and_every_narrow_the_run(tmp_path):
    lines = salcam(
        "eval", photo_set(tmp_path), "--stage", "refined", "--refiner", "none", "--every", 2
    ).stdout.splitlines()
    assert lines[0].endswith(": 2 photos")
    assert [line.split()[0] for line in lines[1:]] == ["stage", "refined"]


def test_videos_get_j_and_jumps(tmp_path):
    scores = histogram_scores(video_set(tmp_path))
    popping, steady = scores.iou_by_item["popping.mp4"], scores.iou_by_item["steady.mp4"]
    assert steady > 0.75
    assert popping == pytest.approx((2 * steady + 0.36) / 3, abs=0.06)
    assert scores.summary["j"] == pytest.approx((popping + steady) / 2)
    assert scores.summary["jumps"] == pytest.approx(1 / 7)
    assert scores.worst[0].name == "popping.mp4, frame 2"
    assert len(scores.worst) == 2


def test_the_worst_cases_are_the_lowest_ious(tmp_path):
    scores = histogram_scores(photo_set(tmp_path, WORST_KEPT + 4))
    assert [case.iou for case in scores.worst] == sorted(scores.iou_by_item.values())[:WORST_KEPT]


def test_other_layouts_and_kinds_of_mask_score_the_same(tmp_path):
    folder = photo_set(tmp_path / "duts", images="DUTS-TE-Image", masks="DUTS-TE-Mask")
    masks = folder / "DUTS-TE-Mask"
    mask = [np.asarray(Image.open(masks / f"{index}.png")) for index in range(2)]
    Image.fromarray(mask[0] // 255).save(masks / "0.png")
    palette = Image.fromarray(mask[1] // 255)
    palette.putpalette([0, 0, 0, 128, 0, 0])
    palette.save(masks / "1.png")
    Image.new("L", (128, 96)).save(masks / "2.jpg")
    (masks / "Thumbs.db").write_bytes(b"stray")
    clean = photo_set(tmp_path / "clean")
    assert histogram_scores(folder).summary == histogram_scores(clean).summary


def test_ecssd_as_published_scores_the_same(tmp_path):
    published = photo_set(tmp_path / "ecssd", masks="ground_truth_mask")
    assert histogram_scores(published).summary == histogram_scores(photo_set(tmp_path)).summary


@pytest.mark.parametrize(
    ("listing", "text", "names"),
    [
        ("2017/train.txt", "bear\n", ["bear", "cows"]),
        ("2017/val.txt", "cows\r\n", ["cows"]),
        ("480p/val.txt", "/JPEGImages/480p/cows/0.jpg /Annotations/480p/cows/0.png \n", ["cows"]),
    ],
)
def test_davis_as_published_is_read_as_videos(tmp_path, listing, text, names):
    for name in "bear", "cows":
        photo_set(tmp_path, images=f"JPEGImages/480p/{name}", masks=f"Annotations/480p/{name}")
    (tmp_path / "ImageSets" / listing).parent.mkdir(parents=True)
    (tmp_path / "ImageSets" / listing).write_text(text)
    scores = histogram_scores(tmp_path)
    assert list(scores.iou_by_item) == names
    assert scores.summary["j"] > 0.75
    frames = [frame for frame, _ in find_items(tmp_path)[0].frames()]
    assert [(frame.time_s, frame.still) for frame in frames] == [(n / 24, False) for n in range(3)]


def invert(folder):
    for path in (folder / "masks").iterdir():
        Image.fromarray(~np.asarray(Image.open(path))).save(path)


def grade(folder):
    mask = np.array(Image.open(folder / "masks/1.png"))
    mask[:20] = 85
    Image.fromarray(mask).save(folder / "masks/1.png")


def test_a_threshold_settles_graded_masks(tmp_path):
    clean = salcam("eval", photo_set(tmp_path), *QUICK).stdout
    grade(tmp_path)
    assert salcam("eval", tmp_path, *QUICK, "--mask-threshold", 128).stdout == clean


def test_without_matplotlib_only_the_plot_is_refused(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    monkeypatch.chdir(photo_set(tmp_path))
    assert salcam("eval", ".", *QUICK, "--json", "a.json", "--worst", "a.png").exit_code == 0
    done = salcam("eval", ".", *QUICK, "--plot", "b.png")
    assert (done.exit_code, done.stdout) == (1, "")
    assert "--extra plot" in done.stderr


def test_no_draft_exists_during_the_work_so_a_killed_run_leaves_none(tmp_path, monkeypatch):
    def spy(*args):
        seen.extend(path.name for path in tmp_path.iterdir())
        return score(*args)

    seen = []
    monkeypatch.setattr("salcam.evaluation.scores.score", spy)
    salcam("eval", photo_set(tmp_path / "set"), *QUICK, "--json", tmp_path / "out" / "a.json")
    assert seen == ["set"]
    assert (tmp_path / "out" / "a.json").exists()


@pytest.mark.parametrize(
    ("make", "spoil", "said"),
    [
        (photo_set, lambda f: (f / "masks/1.png").unlink(), "1.png has no mask"),
        (photo_set, lambda f: (f / "images/1.png").write_text("no"), "1.png is not a picture"),
        (photo_set, lambda f: Image.new("L", (96, 128)).save(f / "masks/1.png"), "is 96×128"),
        (photo_set, lambda f: (f / "masks").rename(f / "truth"), "is not a data set"),
        (photo_set, lambda f: f.rename(f.with_name("moved")), "is not a folder"),
        (photo_set, invert, "0.png and the other masks seem to show a black object on white"),
        (photo_set, grade, "1.png has areas at the levels 0, 85, 255"),
        (video_set, lambda f: (f / "steady/00005.png").unlink(), "more frames than its 5 masks"),
        (video_set, lambda f: (f / "steady").rename(f / "other"), "steady.mp4 has no masks"),
    ],
)
def test_a_faulty_set_is_named_and_gets_no_score(tmp_path, make, spoil, said):
    spoil(make(tmp_path / "set"))
    done = salcam("eval", tmp_path / "set", *QUICK, "--json", tmp_path / "out" / "scores.json")
    assert (done.exit_code, done.stdout) == (1, "")
    assert said in done.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("args", "said"),
    [
        ("--json old.json", "already exists"),
        ("--worst masks/1.png --overwrite --every 2", "is the input"),
        ("--plot a.png --worst ./a.png", "same name"),
        ("--plot a.svg", "End it in .png"),
        ("--json old.json/new.json", "Cannot write"),
    ],
)
def test_a_bad_output_is_refused_before_the_work(tmp_path, monkeypatch, args, said):
    monkeypatch.chdir(photo_set(tmp_path))
    Path("old.json").write_text("old")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    done = salcam("eval", ".", *QUICK, *args.split())
    assert (done.exit_code, done.stdout) == (1, "")
    assert said in done.stderr
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


def test_the_examples_in_the_evaluation_page_work(tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[2] / "docs" / "evaluation.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    photo_set(Path("ECSSD"))
    video_set(Path("DAVIS2016"))
    for command in re.findall(r"^salcam (.*)$", page, re.MULTILINE):
        assert salcam(*shlex.split(command)).exit_code == 0
    assert json.loads(Path("scores.json").read_text())["frames"] == 3
    plot, sheet = (np.asarray(Image.open(name)) for name in ("curves.png", "worst.png"))
    assert (plot == (0, 0x72, 0xB2)).all(axis=2).sum() > 500  # the last stage's curve
    assert (sheet == (230, 30, 20)).all(axis=2).sum() > 3 * 2000  # each photo's ball
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert 0.5 < float(capsys.readouterr().out) <= 1
