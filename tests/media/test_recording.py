import subprocess
import sys

import numpy as np
import pytest

from salcam.core.errors import SalcamError
from salcam.media.recording import RecordingWriter
from salcam.media.settings import OutputSettings
from salcam.media.source import open_source
from tests.media.clips import CORNERS, card, corners, noise, read_video


def recording(path, size=(64, 48), **settings):
    return RecordingWriter(path, OutputSettings(**settings), size=size)


def test_pictures_of_any_kind_keep_their_times_and_shapes(tmp_path):
    times = np.array([0, 0.03, 0.5, 0.54, 4, 4.1, 4.2])
    with recording(tmp_path / "a.mp4", (127, 48)) as writer:
        for time_s in times[:-1]:
            writer.write(card(31, 77)[..., 0], 50 + time_s)
        writer.write(card(128, 96), 50 + times[-1])
    read_times, pictures = read_video(writer.path)
    assert read_times == pytest.approx(times, abs=1e-3)
    assert abs(corners(pictures[-1][:, 32:96]) - CORNERS).max() < 8
    assert pictures[-1][:, :24].max() < 8
    assert (writer.frames, writer.duration_s) == (7, pytest.approx(4.3))
    assert len(list(open_source(writer.path))) == 7


@pytest.mark.parametrize("preset", ["superfast", "slow"])
@pytest.mark.parametrize("rate", [1, 30])
def test_the_file_plays_at_every_moment(tmp_path, rate, preset):
    with recording(tmp_path / "a.mp4", preset=preset) as writer:
        for index, picture in enumerate(noise(50)):
            writer.write(picture, index / rate)
            assert index / rate - writer.duration_s <= 0.5
            if writer.frames:
                assert len(read_video(writer.path)[0]) == writer.frames


def test_it_survives_being_killed(tmp_path):
    script = """if True:
        import os, sys, numpy
        from salcam.media.recording import OutputSettings, RecordingWriter
        writer = RecordingWriter(sys.argv[1], OutputSettings(), size=(64, 48))
        for index in range(100):
            writer.write(numpy.full((9, 9), index, "uint8"), index / 30)
        os._exit(9)"""
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "a.mp4"]).returncode == 9
    assert len(list(open_source(tmp_path / "a.mp4"))) >= 85


@pytest.mark.parametrize("room", [100, 2000, 60_000, 99_999])
def test_a_full_disk_keeps_what_fitted_and_says_where(tmp_path, room):
    resource = pytest.importorskip("resource")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, usual[1]))
    try:
        with pytest.raises(SalcamError) as fault, recording(tmp_path / "a.mp4") as writer:
            for index, picture in enumerate(noise(300)):
                writer.write(picture, index / 30)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert "File too large" in str(fault.value)
    if room < 10_000:
        assert "Nothing was recorded" in str(fault.value)
        assert not writer.path.exists()
    else:
        assert f"{writer.duration_s:.1f} s are saved in {writer.path}" in str(fault.value)
        assert index - 15 <= writer.frames == len(list(open_source(writer.path)))


def test_a_folder_made_read_only_loses_nothing(tmp_path):
    with recording(tmp_path / "a.mp4") as writer:
        tmp_path.chmod(0o500)
        writer.write(card(), 0)
    tmp_path.chmod(0o700)
    assert read_video(writer.path)[0] == [0]


def test_the_name_is_taken_at_once_and_given_back_without_a_picture(tmp_path):
    with recording(tmp_path / "a.mp4") as writer:
        with pytest.raises(SalcamError, match="File exists"):
            recording(writer.path)
        assert writer.path.exists()
    assert (writer.frames, writer.duration_s) == (0, 0)
    assert not list(tmp_path.iterdir())
