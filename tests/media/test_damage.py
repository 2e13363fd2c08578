"""A damaged video gives the frames it has and says so, and a whole one never does."""

import struct

import av
import numpy as np
import pytest
from skimage import data

from salcam.media.base import PartlyRead
from salcam.media.source import open_source
from tests.media.clips import make_video, noise

AAC, MP2, OPUS = (
    ("aac", 48000, 0, 1.6, 0),
    ("mp2", 48000, 0, 1.6, 0),
    ("libopus", 48000, 0, 1.6, 0),
)
KINDS = [
    ("a.mp4", "libx264", {"movflags": "faststart"}, AAC),
    ("fragments.mp4", "libx264", {"movflags": "frag_every_frame+empty_moov"}, None),
    ("a.mkv", "libx264", {}, AAC),
    ("a.webm", "libvpx", {}, None),
    ("live.webm", "libvpx", {"live": "1"}, OPUS),
    ("a.avi", "mpeg4", {}, MP2),
    ("a.ts", "libx264", {}, AAC),
    ("hevc.m2ts", "libx265", {}, None),
    ("a.flv", "libx264", {}, AAC),
    ("a.mpg", "mpeg2video", {}, None),
]


def pan(count):
    photo = data.coffee()
    return [photo[100:164, 2 * n : 2 * n + 96].copy() for n in range(count)]


def read_damaged(path):
    frames = []
    with pytest.raises(PartlyRead, match=path.name) as fault:
        frames.extend(open_source(path))
    return frames, str(fault.value)


@pytest.mark.parametrize(("name", "codec", "muxing", "sound"), KINDS)
def test_zeros_that_cost_a_frame_are_reported(tmp_path, name, codec, muxing, sound):
    path = make_video(tmp_path / name, noise(40), codec=codec, muxing=muxing, sound=sound)
    assert len(list(open_source(path))) == 40
    whole = np.fromfile(path, np.uint8)
    with av.open(path) as file:
        starts = [packet.pos for packet in file.demux(video=0) if packet.size and packet.pos]
    for start in np.random.default_rng(0).choice(starts[len(starts) // 2 : -2], 4):
        for end in (start + 4096, len(whole)):
            damaged = whole.copy()
            damaged[start - 20 : end] = 0
            damaged.tofile(path)
            frames, message = read_damaged(path)
            assert f"only {len(frames)} frames" in message


def test_a_hole_in_a_real_recording_is_reported_quietly(shared, tmp_path, capfd):
    content = np.fromfile(shared / "clips/signer-book.mkv", np.uint8)
    content[80 << 10 : 84 << 10] = 0
    content.tofile(tmp_path / "hole.mkv")
    assert "damaged: only 25 frames" in read_damaged(tmp_path / "hole.mkv")[1]
    assert capfd.readouterr().err == ""


def test_packets_lost_from_a_broadcast_are_reported(tmp_path):
    path = make_video(tmp_path / "a.ts", noise(40), codec="libx265")
    np.delete(np.fromfile(path, np.uint8).reshape(-1, 188), np.s_[150:190], 0).tofile(path)
    assert "damaged" in read_damaged(path)[1]


def test_a_cut_in_a_fragment_s_header_leaves_the_fragments_before_it(tmp_path):
    muxing = {"movflags": "frag_keyframe+empty_moov"}
    path = make_video(tmp_path / "a.mp4", pan(20), muxing=muxing, gop_size=10)
    whole = path.read_bytes()
    for end in range(whole.rindex(b"moof") + 4, whole.rindex(b"mdat") + 4, 7):
        path.write_bytes(whole[:end])
        assert len(read_damaged(path)[0]) == 10


@pytest.mark.parametrize("share", [0.5, 0.83])
@pytest.mark.parametrize(
    ("name", "codec", "muxing"),
    [
        ("cut.mp4", "libx264", {"movflags": "faststart"}),
        ("fragments.mp4", "libx264", {"movflags": "frag_every_frame+empty_moov"}),
        ("cut.mkv", "libx264", {}),
        ("live.webm", "libvpx", {"live": "1"}),
        ("cut.avi", "mjpeg", {}),
        ("cut.ts", "libx264", {}),
        ("cut.flv", "libx264", {}),
    ],
)
def test_a_cut_video_gives_its_frames_and_says_so(tmp_path, name, codec, muxing, share):
    pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
    path = make_video(tmp_path / name, noise(40), codec=codec, muxing=muxing, pix_fmt=pix_fmt)
    assert len(list(open_source(path))) == 40
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    frames, message = read_damaged(path)
    with av.open(path) as file:
        packets = sum(1 for packet in file.demux() if packet.size)
    assert packets - 1 <= len(frames) < 40
    assert "cut short" in message


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
def test_data_after_the_end_is_not_damage(tmp_path, name):
    path = make_video(tmp_path / name, noise(5))
    path.write_bytes(path.read_bytes() + b"\xa3\x7f\xffa phone's own trailer")
    assert len(list(open_source(path))) == 5


def test_reading_goes_on_past_a_damaged_stretch(tmp_path):
    path = make_video(tmp_path / "hole.mp4", noise(40), gop_size=5)
    content = bytearray(path.read_bytes())
    content[len(content) // 2 : len(content) // 2 + 4000] = b"\xff" * 4000
    path.write_bytes(content)
    frames, message = read_damaged(path)
    assert frames[-1].time_s == pytest.approx(39 / 25)
    assert "damaged" in message


@pytest.mark.parametrize(
    ("name", "codec", "muxing", "sound"),
    [
        *KINDS,
        ("a.wmv", "wmv2", {}, MP2),
        ("a.mxf", "mpeg2video", {}, None),
        ("a.ogv", "libvpx", {}, OPUS),
    ],
)
def test_pauses_and_longer_sound_are_not_damage(tmp_path, name, codec, muxing, sound):
    times = np.cumsum(np.random.default_rng(0).choice([1, 1, 1, 2, 30], 20)) / 25
    sound = sound and (*sound[:3], times[-1] + 2, 0)
    path = make_video(tmp_path / name, pan(20), times, codec, muxing=muxing, sound=sound)
    assert len(list(open_source(path))) == 20


@pytest.mark.parametrize("codec", ["libx264", "libx265", "mpeg2video"])
def test_a_broadcast_may_start_and_stop_anywhere(tmp_path, codec):
    path = make_video(
        tmp_path / "a.ts",
        pan(60),
        codec=codec,
        sound=("mp2", 48000, 0, 2.4, 0),
        gop_size=12,
        max_b_frames=2,
    )
    packets = np.fromfile(path, np.uint8).reshape(-1, 188)
    for start, end in np.random.default_rng(0).integers(1, len(packets) // 4, (6, 2)):
        packets[start:-end].tofile(path)
        assert len(list(open_source(path))) > 10


def test_a_file_deleted_while_it_plays_ends_as_usual(tmp_path):
    frames = iter(open_source(make_video(tmp_path / "a.mkv", pan(5))))
    next(frames)
    (tmp_path / "a.mkv").unlink()
    assert len(list(frames)) == 4


def test_a_header_that_overstates_the_duration_is_not_damage(tmp_path):
    path = make_video(tmp_path / "a.mkv", pan(25))
    stated, longer = (b"\x44\x89\x88" + struct.pack(">d", ms) for ms in (1000, 9000))
    assert stated in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(stated, longer))
    assert len(list(open_source(path))) == 25


@pytest.mark.parametrize("name", ["signer-book.mkv", "signer-walk.mkv", "classroom.mp4"])
def test_a_whole_clip_gives_the_pixels_that_ffmpeg_does(shared, name):
    with av.open(shared / "clips" / name) as file:
        for ours, plain in zip(open_source(file.name), file.decode(video=0), strict=True):
            assert np.array_equal(ours.rgb, plain.to_ndarray(format="rgb24"))
