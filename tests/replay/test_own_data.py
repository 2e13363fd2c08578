"""``--mask``, ``--fps`` and ``--gaze`` give what the Python interface gives for the same data."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import salcam
from tests.media.clips import make_video, read_video
from tests.replay.test_replay import (  # noqa: F401 (a fixture)
    FAST,
    in_empty_folder,
    moving_cup,
    names,
    replay,
)

RAMP = np.tile(np.linspace(0, 1, 128), (96, 1))


def boxes(count):
    masks = np.zeros((count, 96, 128), bool)
    for n, mask in enumerate(masks):
        mask[16:64, 8 * n : 8 * n + 32] = True
    return masks


def folder_of(name, pictures, pattern="{}.png"):
    Path(name).mkdir(parents=True)
    for n, picture in enumerate(pictures):
        Image.fromarray(picture).save(Path(name, pattern.format(n)))
    return name


def frames(folder):
    return np.array([Image.open(path) for path in sorted(Path(folder).glob("*.png"))])


def levels(path):
    return np.loadtxt(path, delimiter=",", skiprows=1)[:, 1:]


@pytest.mark.parametrize(
    "stored",
    [
        lambda mask: mask,
        lambda mask: np.uint8(mask),
        lambda mask: np.uint8(mask * (1 + np.arange(96)[:, None] // 32) * 38),
        lambda mask: np.uint16(mask) * 255,
        lambda mask: np.uint8(mask[..., None] * (128, 0, 0)),
        lambda mask: np.uint8(mask[..., None] * (0, 0, 0, 255)),
    ],
    ids=["1-bit", "ones", "labels", "16-bit", "red", "transparent"],
)
def test_masks_in_any_form_follow_numbered_frames(stored):
    masks = boxes(11)
    masks[0] = False
    folder_of("in", moving_cup(11), "frame{}.png")
    folder_of("masks", map(stored, masks))
    replay("in", "--fps", 10, "--mask", "masks", "-o", "out", "--view", "mask")
    assert np.array_equal(frames("out") > 0, masks)


@pytest.mark.parametrize("colour", [(255, 255, 255), (128, 0, 0)])
def test_a_compressed_video_of_masks(colour):
    make_video(Path("in.mp4"), moving_cup(4))
    make_video(Path("masks.mkv"), np.uint8(boxes(4)[..., None] * colour))
    replay("in.mp4", "--mask", "masks.mkv", "-o", "out", "--view", "mask")
    assert np.mean((frames("out") > 0) != boxes(4)) < 0.003


@pytest.mark.parametrize(
    ("white", "kind"), [(255, "u1"), (65535, "u2"), (4000, "u2"), (1, "f4"), (7.5, "f4")]
)
def test_a_map_keeps_its_levels_even_in_a_nearly_black_frame(white, kind):
    maps = np.array([RAMP.round() / 255, RAMP * 0.3, RAMP])
    make_video(Path("in.mp4"), moving_cup(3))
    folder_of("depth", (maps * white).astype(kind), "{}.tif")
    replay("in.mp4", "--mask", "depth", "-o", "out", "--view", "saliency")
    assert np.abs(frames("out") - 255 * maps).max() <= 1.5


def test_noise_in_a_dark_video_is_no_object():
    make_video(Path("in.mp4"), moving_cup(2))
    make_video(Path("dark.mp4"), np.uint8([np.dstack([RAMP * 12] * 3)] * 2))
    assert "No mask" in replay("in.mp4", "--mask", "dark.mp4", "-o", "out", "--view", "mask")
    assert not frames("out").any()


def test_masks_and_gaze_give_the_levels_of_a_simulator():
    pictures, masks = moving_cup(4), boxes(4)
    folder_of("in", pictures)
    folder_of("masks", masks)
    Path("eye.csv").write_text("time_s;x;y\n0,2;0,3;0,4\n0,4;;\n0,55;0,5;0,6\n")
    options = "in", "--fps", 5, "--mask", "masks", "--gaze", "eye.csv", "-o"
    for framing, setting in ("gaze", []), ("zoom", ["--set", "stimulation.framing=zoom"]):
        said = replay(*options, f"{framing}.mp4", "--stimulus", f"{framing}.csv", *setting)
        assert ("stimulation.framing=gaze" in said) == bool(setting)
        simulator = salcam.Simulator(salcam.Config().updated({"stimulation.framing": framing}))
        expected = [
            simulator.step(pictures[n], mask=masks[n], gaze=gaze, time_s=n / 5).levels
            for n, gaze in enumerate([None, (0.3, 0.4), None, (0.5, 0.6)])
        ]
        assert np.array_equal(levels(f"{framing}.csv"), expected)
        assert read_video(f"{framing}.mp4")[0] == pytest.approx([0, 0.2, 0.4, 0.6])


def test_one_picture_masks_every_frame_and_no_network_is_loaded():
    make_video(Path("in.mp4"), moving_cup(3))
    Image.fromarray(boxes(1)[0]).resize((256, 192)).save("mask.png")
    program = "import sys; from salcam.cli.main import main; main(standalone_mode=False); "
    program += "sys.exit('onnxruntime' in sys.modules)"
    arguments = "replay in.mp4 --mask mask.png -o out --view mask"
    subprocess.run([sys.executable, "-c", program, *arguments.split()], check=True)
    assert np.array_equal(frames("out") > 0, boxes(1)[[0, 0, 0]])


def test_photos_take_the_masks_of_their_names_though_one_is_broken():
    Path("in").mkdir()
    Path("masks").mkdir()
    for name, mask in zip(["a", "a_b", "0"], boxes(3), strict=True):
        Image.fromarray(moving_cup(1)[0]).save(f"in/{name}.jpg")
        Image.fromarray(mask).save(f"masks/{name}_mask.png")
    Path("in/0.jpg").write_text("broken")
    replay("in", "--mask", "masks", "-o", "out", "--view", "mask", status=1)
    assert np.array_equal(frames("out") > 0, boxes(2))


def test_a_photo_with_no_object_is_not_magnified_where_another_had_one():
    folder_of("in", moving_cup(1) * 9)
    folder_of("masks", boxes(1)[[0] * 9] & (np.arange(9) % 8 > 0)[:, None, None])
    magnified = "--set", "view.magnifier=follow", "--set", "view.magnification=2"
    replay("in", "--mask", "masks", "-o", "out", "--view", "highlight", *magnified)
    assert np.array_equal(frames("out")[0], frames("out")[8])


def test_a_gap_in_the_numbers_is_named_and_a_broken_frame_ends_the_video():
    folder_of("in", moving_cup(7))
    Path("in/2.png").unlink()
    Path("in/5.png").write_text("broken")
    said = replay("in", "--fps", 25, "-o", "out.mp4", "--view", "mask", *FAST, status=1)
    assert "jumps at 3.png" in said
    assert "5.png is not a picture" in said
    assert len(read_video("out.mp4")[0]) == 4


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("in.mkv --mask three", "three has 3 masks, but in.mkv has 4 frames"),
        ("three --fps 5 --mask in.mkv", "in.mkv has 4 masks, but three has 3 frames"),
        ("three --mask shifted", "no mask named 0"),
        ("in.mkv --mask in.mkv", "Frame 0 of in.mkv"),
        ("in.mkv --mask gone", "gone does not exist"),
        ("in.mkv --mask turned.png", "Turn the masks"),
        ("in.mkv --mask turned.png --choose 0,0", "one of them"),
        ("in.mkv --fps 5", "--fps is for a folder"),
        ("in.mkv --gaze gone.csv", "gone.csv: No such file"),
        ("in.mkv --gaze clock.csv", "seconds from the first frame"),
        ("in.mkv --gaze ms.csv", "seconds from the first frame"),
        ("in.mkv --choose 0.5,0.5@0.13", "last frame is at 0.12 s"),
        ("three --choose 0.5,0.5@1", "photos have none"),
        ("three --mask shifted/1.png --stimulus shifted/1.png --overwrite", "is the input"),
    ],
)
def test_what_does_not_fit_is_refused_and_nothing_is_written(command, message):
    make_video(Path("in.mkv"), moving_cup(4))
    folder_of("three", boxes(3))
    Path(folder_of("shifted", boxes(4)), "0.png").unlink()
    Image.fromarray(boxes(1)[0].T).save("turned.png")
    Path("clock.csv").write_text("time_s,x,y\n5021.3,0.5,0.5")
    Path("ms.csv").write_text("time_s,x,y\n0,0.5,0.5\n60,0.5,0.5\n120,0.5,0.5")
    before = names(".")
    said = replay(*command.split(), "-o", "out", "--view", "mask", status=1)
    assert message in said
    assert "Refiner" not in said
    assert names(".") == before
