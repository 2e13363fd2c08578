"""``salcam replay`` never loses or breaks a file, and refuses what is too large."""

import os
import signal
import struct
import subprocess
import sys
import time
import zlib
from pathlib import Path

import pytest
from PIL import Image

from salcam.core.errors import SalcamError
from salcam.media.output import safe_output
from salcam.media.source import open_source
from tests.media.clips import card, make_video, noise
from tests.replay.test_replay import FAST, in_empty_folder, replay  # noqa: F401 (a fixture)

resource = pytest.importorskip("resource", reason="needs POSIX limits and signals")


@pytest.fixture(autouse=True)
def inputs(in_empty_folder):  # noqa: F811
    make_video(Path("in.mp4"), noise(8, 160, 120))
    Path("photos").mkdir()
    Image.fromarray(noise(1, 160, 120)[0]).save("photos/a.png")
    Path("old").mkdir()
    for name in ("old.mp4", "old.png", "old.csv", "old/00000.png", "old/a.png"):
        Path(name).write_text("precious")
    Path("soft.mp4").symlink_to("in.mp4")
    Path("hard.mp4").hardlink_to("in.mp4")
    Path("album").symlink_to("photos")
    os.mkfifo("pipe.mp4")


def everything():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def start(*arguments, limits=(), **options):
    program = (
        "import resource, signal\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "signal.signal(signal.SIGHUP, signal.SIG_DFL)\n"
        f"for kind, most in {limits}: resource.setrlimit(kind, (most, most))\n"
        "from salcam.cli.main import main; main()"
    )
    command = [sys.executable, "-c", program, "replay", *arguments]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("in.mp4 -o old.mp4", "old.mp4 already exists. Add --overwrite"),
        ("in.mp4 -o old", "00000.png already exists"),
        ("photos -o old", "a.png already exists"),
        ("photos/a.png -o old.png", "old.png already exists"),
        ("in.mp4 -o new.mp4 --stimulus old.csv", "old.csv already exists"),
        ("in.mp4 -o old.mp4 --stimulus new/new.csv", "old.mp4 already exists"),
        ("in.mp4 -o in.mp4 --overwrite", "in.mp4 is the input"),
        ("in.mp4 -o soft.mp4 --overwrite", "soft.mp4 is the input"),
        ("soft.mp4 -o hard.mp4 --overwrite", "hard.mp4 is the input"),
        ("in.mp4 -o new.mp4 --stimulus soft.mp4 --overwrite", "soft.mp4 is the input"),
        ("photos -o album --overwrite", "a.png is the input"),
        ("photos/a.png -o photos --overwrite", "a.png is the input"),
        ("in.mp4 -o new.mp4 --stimulus ./new.mp4", "is also the output"),
        ("in.mp4 -o old.csv --overwrite", "old.csv is a file, not a folder"),
        ("in.mp4 -o old.csv/new.mp4", "Cannot write old.csv/new.mp4"),
        ("in.mp4 -o old.csv/new", "Cannot write old.csv/new"),
        ("in.mp4 -o pipe.mp4 --overwrite", "pipe.mp4 is a folder or device"),
        (f"in.mp4 -o {'n' * 300}.mp4", "too long"),
        ("in.mp4 -o new.wmv", "must end in .mp4"),
        ("pipe.mp4 -o new.mp4", "pipe.mp4 is not an ordinary file"),
        ("missing.mp4 -o old.mp4 --overwrite", "missing.mp4 does not exist"),
        ("old.mp4 -o new.mp4", "old.mp4 is not a video"),
        ("in.mp4 -o new.mp4 --view nope", "highlight"),
    ],
)
def test_a_refusal_comes_before_the_work_and_changes_nothing(command, message):
    before = everything()
    said = replay(*command.split(), *FAST, status=1)
    assert message in said
    assert said.startswith("Error")
    assert said.count("\n") <= 2
    assert everything() == before


def test_a_video_is_not_squeezed_into_one_picture():
    before = everything()
    assert "one picture" in replay("in.mp4", "-o", "old.png", "--overwrite", *FAST, status=1)
    assert everything() == before


def test_overwrite_replaces_only_the_outputs_and_keeps_them_private():
    Path("old.mp4").chmod(0o600)
    before = everything()
    replay("in.mp4", "-o", "old.mp4", "--stimulus", "old.csv", "--overwrite", *FAST)
    replay("photos", "-o", "old", "--overwrite", *FAST)
    changed = {str(path) for path, content in everything().items() if content != before.get(path)}
    assert changed == {"old.mp4", "old.csv", "old.csv.record.json", "old/a.png"}
    assert Path("old.mp4").stat().st_mode & 0o777 == 0o600


def test_a_file_that_appears_during_the_work_is_kept():
    with pytest.raises(SalcamError, match="already exists"), safe_output(Path("new.csv")) as draft:
        draft.write_text("ours")
        Path("new.csv").write_text("theirs")
    assert Path("new.csv").read_text() == "theirs"


@pytest.mark.parametrize(
    ("command", "culprit"),
    [
        ("in.mp4 -o old.mp4 --stimulus old.csv --view highlight", "old.mp4"),
        ("in.mp4 -o old.mp4 --stimulus old.csv --view phosphene --implant 32x32", "old.csv"),
        ("in.mp4 -o old --view highlight", "old/00000.png"),
        ("photos/a.png -o old.png --view highlight", "old.png"),
    ],
)
def test_a_full_disk_harms_nothing(command, culprit):
    replay(*command.replace("old", "warm").split(), *FAST)  # so that numba has nothing to save
    before = everything()
    process = start(
        *command.split(), "--overwrite", *FAST, limits=[(resource.RLIMIT_FSIZE, 12_000)]
    )
    said = process.communicate(timeout=120)[1]
    assert said.splitlines()[-1].startswith(f"Error: Cannot write {culprit}: File too large")
    assert "Traceback" not in said
    assert process.returncode == 1
    assert everything() == before


@pytest.mark.parametrize(
    ("output", "stop"),
    [("old.mp4", signal.SIGINT), ("old", signal.SIGTERM), ("new/a.mkv", signal.SIGHUP)],
)
def test_stopping_harms_nothing(output, stop):
    make_video(Path("long.mp4"), [card()] * 3000)
    before = everything()
    with start("long.mp4", "-o", output, "--stimulus", "old.csv", "--overwrite", *FAST) as process:
        while process.poll() is None and len(list(Path().rglob("*.part/*"))) < 2:
            time.sleep(0.01)
        while process.poll() is None:  # as an impatient user does
            process.send_signal(stop)
            time.sleep(0.002)
        said = process.communicate(timeout=120)[1]
    assert process.returncode == 130
    assert "Traceback" not in said
    assert everything() == before


def test_a_killed_run_leaves_no_process_to_complain():
    make_video(Path("long.mp4"), [card()] * 3000)
    with start("long.mp4", "-o", "new", *FAST) as process:
        while process.poll() is None and not list(Path().rglob("*.part/*")):
            time.sleep(0.01)
        process.kill()
        said = process.communicate(timeout=120)[1]
    assert process.returncode == -signal.SIGKILL
    assert "Warning" not in said


def huge_png(side):
    content = bytearray(Path("photos/a.png").read_bytes())
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    return content


def huge_avi(side):
    content = make_video(Path("a.avi"), [card()], codec="mjpeg", pix_fmt="yuvj420p").read_bytes()
    for order in ("<II", "<HH"):
        content = content.replace(struct.pack(order, 64, 48), struct.pack(order, side, side))
    return content.replace(struct.pack(">HH", 48, 64), struct.pack(">HH", side, side))


def huge_y4m(side):
    return f"YUV4MPEG2 W{side} H{side} F25:1 C444\nFRAME\n".encode() + bytes(999)


@pytest.mark.parametrize(
    ("name", "make", "side"),
    [
        ("huge.png", huge_png, 15_000),
        ("huge.png", huge_png, 100_000),
        ("huge.avi", huge_avi, 15_000),
        ("huge.y4m", huge_y4m, 15_000),
    ],
)
def test_what_is_too_large_is_refused_in_little_memory_and_time(name, make, side):
    Path(name).write_bytes(make(side))
    limits = [(resource.RLIMIT_DATA, 600 << 20), (resource.RLIMIT_CPU, 20)]
    one_thread = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}  # each reserves memory
    process = start(name, "-o", "new", *FAST, limits=limits, env=one_thread)
    said = process.communicate(timeout=120)[1]
    assert f"{name} is too large" in said
    assert "megapixels" in said
    assert process.returncode == 1


def test_8k_video_and_a_100_megapixel_photo_work():
    Image.fromarray(card()).resize((12_000, 8_400), Image.Resampling.NEAREST).save("large.jpg")
    replay("large.jpg", "-o", "large.png", "--view", "mask", *FAST)
    assert Image.open("large.png").size == (12_000, 8_400)
    make_video(Path("8k.avi"), [card(7680, 4320)], codec="mjpeg", pix_fmt="yuvj420p")
    replay("8k.avi", "-o", "8k.mp4", "--view", "highlight", *FAST)
    assert next(iter(open_source("8k.mp4"))).rgb.shape == (4320, 7680, 3)
