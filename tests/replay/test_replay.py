"""``salcam replay`` gives the right files."""

import csv
import json
import re
import shlex
import shutil
from pathlib import Path

import av
import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from skimage import data

import salcam
from salcam.cli.main import main
from salcam.views.renderer import Renderer
from salcam.views.settings import VIEWS
from tests.media.clips import card, make_video, noise, read_video

FAST = "--stage", "histogram"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def replay(*arguments, status=0):
    result = CliRunner().invoke(main, ["replay", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def names(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def moving_cup(count=12):
    return [np.ascontiguousarray(data.coffee()[::4, ::4][:96, n : n + 128]) for n in range(count)]


@pytest.mark.parametrize("index", range(15))
def test_every_file_in_the_manifest(shared, index):
    entry = json.loads((shared / "awkward/manifest.json").read_text())[index]
    path, size = (
        shared / "awkward" / entry["name"],
        (entry["display_width"], entry["display_height"]),
    )
    if entry["kind"] == "picture":
        replay(path, "-o", "out.png", "--view", "highlight", *FAST)
        with Image.open("out.png") as image:
            assert (image.size, image.info) == (size, {})
        return
    replay(path, "-o", "out.mp4", "--view", "mask", *FAST)
    with av.open("out.mp4") as file:
        video = file.streams.video[0]
        assert (video.cctx.width, video.cctx.height) == tuple(side + side % 2 for side in size)
        assert float(video.duration * video.time_base) == pytest.approx(
            entry["duration_s"], abs=2e-3
        )
        assert [s.cctx.codec.name for s in file.streams.audio] == ["aac"] * entry["has_audio"]
        times = [frame.time for frame in file.decode(video)]
    with av.open(path) as file:
        assert times == pytest.approx(
            [f.time - entry["start_s"] for f in file.decode(video=0)], abs=1e-4
        )
    assert len(times) == entry["frames"]


def test_threads_give_what_a_plain_loop_gives():
    path = make_video(Path("in.mp4"), moving_cup(), np.arange(12) ** 1.5 / 25)
    said = replay(path, "-o", "frames", "--view", "highlight", "--stimulus", "frames/levels.csv")
    assert said.count("Refiner") == 1
    assert said.endswith("Wrote 12 frames to frames.\n")
    assert "\r" not in said  # no progress bar outside a terminal
    assert names("frames") == [f"{n:05}.png" for n in range(12)] + [
        "levels.csv",
        "levels.csv.record.json",
    ]
    header, *rows = csv.reader(Path("frames/levels.csv").read_text().splitlines())
    assert (header[:2], header[-1], len(rows)) == (["time_s", "A1"], "F10", 12)
    renderer = Renderer(salcam.Config())
    with salcam.Pipeline() as pipeline:
        for n, frame in enumerate(salcam.open_source(path)):
            result = pipeline.process(frame)
            assert np.array_equal(
                Image.open(f"frames/{n:05}.png"), renderer.render(result, "highlight")
            )
            expected = [frame.time_s, *renderer.levels(result)]
            assert np.float64(rows[n]) == pytest.approx(expected, abs=1e-5)


def test_two_runs_give_the_same_bytes():
    make_video(Path("in.mp4"), moving_cup(), sound=("aac", 48000, 0, 0.5, 0.2))
    for name in ("a.mp4", "b.mp4"):
        replay("in.mp4", "-o", name)
    assert Path("a.mp4").read_bytes() == Path("b.mp4").read_bytes()


def test_a_photo_gives_the_same_alone_as_in_a_folder():
    Path("photos").mkdir()
    for name in ("astronaut", "coffee", "chelsea", "rocket"):
        Image.fromarray(getattr(data, name)()[::3, ::3]).save(f"photos/{name}.png")
    replay("photos", "-o", "all")
    for name in names("photos"):
        replay(f"photos/{name}", "-o", "each")
        assert Path("each", name).read_bytes() == Path("all", name).read_bytes()


def test_a_folder_keeps_every_name_apart_and_names_what_it_cannot_read():
    Path("in").mkdir()
    photos = {"a.JPG": "a.JPG-2", "a.png": "a.png", "a.jpg.webp": "a.jpg", "ü 写真.bmp": "ü 写真"}
    for width, name in enumerate(photos, 20):
        Image.fromarray(card(width)).save(Path("in", name))
    Path("in/Thumbs.db").write_bytes(b"stray")
    Path("in/0 broken.jpg").write_bytes(Path("in/a.JPG").read_bytes()[:300])
    said = replay("in", "-o", "out", "--view", "mask", *FAST, status=1)
    assert "0 broken.jpg" in said
    assert "Thumbs" not in said
    assert len(names("out")) == len(photos)
    for width, stem in enumerate(photos.values(), 20):
        mask = np.array(Image.open(f"out/{stem}.png"))
        assert mask.shape == (48, width)
        assert set(np.unique(mask)) <= {0, 255}


def test_a_folder_names_the_videos_and_pictures_that_it_passes_over():
    Path("in").mkdir()
    make_video(Path("in/clip.MOV"), noise(2))
    assert "clip.MOV" in replay("in", "-o", "out", *FAST, status=1)
    Path("in/raw.dng").write_bytes(b"II*")
    image = Image.fromarray(card())
    image.save("in/stereo.MPO", save_all=True, append_images=[image])
    said = replay("in", "-o", "out", *FAST)
    assert "Passed over clip.MOV" in said
    assert "Passed over raw.dng" in said
    assert names("out") == ["stereo.png"]


def test_a_shorter_run_removes_only_the_frames_that_salcam_numbered():
    replay(make_video(Path("long.mp4"), noise(6)), "-o", "out", *FAST)
    Image.fromarray(card()).save("00007.jpg")
    replay("00007.jpg", "-o", "out", *FAST)
    Image.open("out/00005.png").rotate(180).save("out/00005.png")
    replay(make_video(Path("short.mp4"), noise(2)), "-o", "out", "--overwrite", *FAST)
    assert names("out") == ["00000.png", "00001.png", "00005.png", "00007.png"]
    Image.fromarray(card()).save("out/00002.png")
    assert "00002.png" in replay("short.mp4", "-o", "out", "--overwrite", *FAST, status=1)
    assert len(names("out")) == 5


def test_results_beside_their_photos_are_not_taken_for_photos():
    Path("in").mkdir()
    for name in ("a.jpg", "b.jpg", "b.webp", "c.bmp", "c.jpg", "c.jpg.bmp"):
        Image.fromarray(card()).save(Path("in", name))
    replay("in", "-o", "in", "--view", "mask", *FAST)
    first = {name: Path("in", name).read_bytes() for name in names("in")}
    assert "already exists" in replay("in", "-o", "in", *FAST, status=1)
    assert "Wrote 6 frames" in replay("in", "-o", "in", "--view", "mask", "--overwrite", *FAST)
    assert {name: Path("in", name).read_bytes() for name in names("in")} == first
    replay("in", "-o", "out", *FAST)
    assert "Wrote 6 frames" in replay("out", "-o", "again", *FAST)


def test_a_cut_video_gives_a_playable_part_and_fails():
    path = make_video(Path("cut.mkv"), noise(40), sound=("aac", 48000, 0, 1.6, 0))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    said = replay(path, "-o", "out.mp4", "--stimulus", "out.csv", *FAST, status=1)
    count = int(re.search(r"cut.mkv is cut short.* (\d+) frames", said)[1])
    assert len(read_video("out.mp4")[0]) == count > 10
    assert len(Path("out.csv").read_text().splitlines()) == count + 1


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".tif", ".heic", ".gif", ".mp4"])
def test_no_metadata_of_a_photo_is_written(suffix):
    exif = Image.Exif()
    exif[0x013B] = "Private"
    exif.get_ifd(0x8825)[0x0012] = "Private"
    Image.fromarray(card()).save("in.jpg", exif=exif, comment="Private", xmp=b"Private")
    replay("in.jpg", "-o", f"out{suffix}", "--view", "highlight", *FAST)
    assert Path("in.jpg").read_bytes().count(b"Private") == 4
    assert b"Private" not in Path(f"out{suffix}").read_bytes()
    assert [frame.rgb.shape for frame in salcam.open_source(f"out{suffix}")] == [(48, 64, 3)]


@given(
    width=st.integers(1, 90),
    height=st.integers(1, 90),
    content=st.sampled_from(["black", "white", "noise", "card"]),
    view=st.sampled_from(VIEWS),
    stage=st.sampled_from(["histogram", "dictionary", "initial", "refined"]),
    implant=st.sampled_from(["argus2", "argus1", "3x5"]),
    output=st.sampled_from(["out.mp4", "out.gif", "out"]),
)
def test_any_clip_and_settings_replay(
    tmp_path_factory, width, height, content, view, stage, implant, output
):
    folder, pictures = tmp_path_factory.mktemp("any"), noise(3, width, height)
    if content != "noise":
        pictures[:] = {"black": 0, "white": 255, "card": card(width, height)}[content]
    path = make_video(folder / "in.mov", pictures, codec="png", pix_fmt="rgb24")
    options = "--view", view, "--stage", stage, "--implant", implant
    replay(path, "-o", folder / output, "--stimulus", folder / "out.csv", *options)
    assert len(list(salcam.open_source(folder / output))) == 3
    levels = np.loadtxt(folder / "out.csv", delimiter=",", skiprows=1)[:, 1:]
    assert len(levels) == 3
    assert ((levels >= 0) & (levels <= 1)).all()


def test_the_manual_s_examples_run():
    page = (Path(__file__).parents[2] / "docs/replay.md").read_text(encoding="utf-8")
    make_video(Path("walk.mp4"), moving_cup(3))
    Image.fromarray(moving_cup(1)[0]).save("photo.jpg")
    Path("photos").mkdir()
    shutil.copy("photo.jpg", "photos")
    commands = re.findall(r"^salcam replay (.*)$", page, re.MULTILINE)
    assert len(commands) > 3
    for command in commands:
        arguments = shlex.split(command, comments=True)
        replay(*arguments)
        assert Path(arguments[arguments.index("-o") + 1]).exists()
