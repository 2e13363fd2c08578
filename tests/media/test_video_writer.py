import base64
import shutil
from unittest.mock import Mock

import av
import numpy as np
import pytest
from av.stream import Disposition
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageSequence

from salcam.core.errors import SalcamError
from salcam.media.encoder import FORMATS, Encoder
from salcam.media.pixels import to_yuv
from salcam.media.recording import RecordingWriter
from salcam.media.settings import OutputSettings
from salcam.media.source import open_source
from salcam.media.video_writer import VideoWriter
from tests.media.clips import (
    CORNERS,
    beep,
    beep_times,
    card,
    corners,
    make_video,
    noise,
    read_video,
)


def copy(path, output, settings=None):
    with open_source(path) as source, VideoWriter(output, settings, source=source) as writer:
        for frame in source:
            writer.write(frame.rgb, frame.time_s)
    return output


@pytest.mark.parametrize("suffix", FORMATS)
def test_every_format_keeps_times_and_colours_and_is_repeatable(tmp_path, suffix):
    times = np.array([0, 0.03, 0.5, 0.54, 2, 2.1])
    for name in "ab":
        with VideoWriter(tmp_path / f"{name}{suffix}") as writer:
            for time_s in times:
                writer.write(card(), 1000 + time_s)
    frames = list(open_source(writer.path))
    assert [frame.time_s for frame in frames] == pytest.approx(times, abs=1e-3)
    assert abs(corners(read_video(writer.path)[1][-1]) - CORNERS).max() < 6
    assert writer.path.read_bytes() == (tmp_path / f"a{suffix}").read_bytes()


@given(st.tuples(*[st.integers(0, 255)] * 3))
def test_colour_conversion_matches_ffmpeg(colour):
    picture = np.full((16, 16, 3), colour, np.uint8)
    expected = av.VideoFrame.from_ndarray(picture, "rgb24").to_ndarray(format="yuv420p")
    assert abs(to_yuv(picture).to_ndarray() - expected.astype(int)).max() <= 1


@given(
    sizes=st.lists(st.tuples(st.integers(1, 70), st.integers(1, 70)), min_size=1, max_size=4),
    gaps=st.lists(st.floats(0, 5), min_size=4, max_size=4),
    grey=st.booleans(),
)
def test_any_sizes_and_times_give_a_whole_file(tmp_path_factory, sizes, gaps, grey):
    times = np.cumsum(gaps)[: len(sizes)]
    with VideoWriter(tmp_path_factory.mktemp("any") / "a.mp4") as writer:
        for (width, height), time_s in zip(sizes, times, strict=True):
            writer.write(card(width, height)[..., 0] if grey else card(width, height), time_s)
    read_times, pictures = read_video(writer.path)
    assert read_times == pytest.approx(times - times[0], abs=1e-3)
    assert pictures[-1].shape[1::-1] == tuple(side + side % 2 for side in sizes[0])


def test_a_later_size_is_fitted_without_distortion(tmp_path):
    with VideoWriter(tmp_path / "a.mp4") as writer:
        writer.write(card(128, 48), 0)
        writer.write(card(128, 96), 1)
    fitted = read_video(writer.path)[1][1]
    assert abs(corners(fitted[:, 32:96]) - CORNERS).max() < 8
    assert fitted[:, :24].max() < 8


def test_the_default_is_what_browsers_play(tmp_path):
    output = copy(make_video(tmp_path / "a.mkv", noise(3)), tmp_path / "b.mp4")
    with av.open(output) as file:
        codec = file.streams.video[0].cctx
        assert (codec.name, codec.pix_fmt, codec.profile) == ("h264", "yuv420p", "High")
        assert (codec.colorspace, codec.color_range) == (6, 1)
    assert output.read_bytes().index(b"moov") < output.read_bytes().index(b"mdat")


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".webm"])
@pytest.mark.parametrize(
    ("name", "codec", "rate", "video_start", "sound_start"),
    [
        ("plain.mp4", "aac", 44100, 0, 0),
        ("late-sound.mp4", "aac", 48000, 0, 0.4),
        ("late-video.mkv", "aac", 48000, 0.5, 0),
        ("broadcast.ts", "aac", 48000, 10, 10.2),
        ("late-sound.mkv", "libopus", 48000, 5, 5.3),
        ("late-video.mov", "pcm_s16le", 22050, 0.5, 0),
        ("camcorder.mts", "ac3", 48000, 1, 1),
    ],
)
def test_sound_stays_in_step(tmp_path, suffix, name, codec, rate, video_start, sound_start):
    sound = codec, rate, sound_start, video_start + 1.2, video_start + 0.8
    path = make_video(tmp_path / name, [card()] * 30, video_start + np.arange(30) / 25, sound=sound)
    output = copy(path, tmp_path / f"out{suffix}")
    assert beep_times(output) == pytest.approx(beep_times(path), abs=0.01)
    assert read_video(output)[0] == pytest.approx(np.arange(30) / 25, abs=0.01)


@pytest.mark.parametrize("codec", ["aac", "ac3"])
def test_sound_stays_in_step_across_joined_recordings(tmp_path, codec):
    parts = [
        make_video(tmp_path / f"{rate}.ts", [card()] * 25, sound=(codec, rate, 0, 0.9, 0.5))
        for rate in (48000, 48000 if codec == "aac" else 32000)
    ]
    (tmp_path / "joined.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    output = copy(tmp_path / "joined.ts", tmp_path / "out.mp4")
    assert beep_times(output) == pytest.approx([0.5, 1.5], abs=0.03)


@pytest.mark.parametrize(
    ("name", "video", "sound"),
    [("a.mp4", "libx264", "aac"), ("a.webm", "libvpx", "libopus"), ("a.ts", "libx264", "aac")],
)
def test_damage_anywhere_is_survived_or_blamed_on_the_input(tmp_path, name, video, sound):
    path = make_video(tmp_path / name, [card()] * 10, codec=video, sound=(sound, 48000, 0, 0.4, 0))
    whole, random = np.fromfile(path, np.uint8), np.random.default_rng(0)
    for attempt in range(15):
        damaged = whole.copy()
        damaged[random.integers(len(whole), size=20)] = random.integers(256, size=20)
        damaged.tofile(path)
        try:
            assert read_video(copy(path, tmp_path / f"{attempt}.mp4"))[0]
        except SalcamError as error:
            assert str(error).startswith(str(path))


@pytest.mark.parametrize("live", [False, True])
def test_a_browser_plays_it_in_true_colours(tmp_path, live):
    playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright")
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on the PATH")
    from benchmarks.browser import launch

    sound = "libopus", 48000, 0, 0.4, 0
    path = make_video(tmp_path / "a.mkv", [card(1280, 720)] * 10, sound=sound, colorspace=1)
    if live:
        with RecordingWriter(tmp_path / "b.mp4", OutputSettings(), (1280, 720)) as writer:
            for index in range(20):
                writer.write(card(1280, 720), index / 25)
    else:
        copy(path, tmp_path / "b.mp4")
    content = base64.b64encode((tmp_path / "b.mp4").read_bytes()).decode()
    script = """async source => {
        const video = Object.assign(document.createElement("video"), {src: source, muted: true});
        await video.play();
        await new Promise(resolve => video.onended = resolve);
        const context = new OffscreenCanvas(4, 4).getContext("2d");
        context.imageSmoothingEnabled = false;
        context.drawImage(video, 0, 0, 4, 4);
        return [video.duration, [...context.getImageData(0, 0, 4, 4).data]];
    }"""
    with playwright.sync_playwright() as driver:
        page = launch(driver).new_page()
        duration_s, pixels = page.evaluate(script, f"data:video/mp4;base64,{content}")
    assert duration_s == pytest.approx(0.8 if live else 0.4, abs=0.03)
    assert abs(corners(np.reshape(pixels, (4, 4, 4))[..., :3]) - CORNERS).max() < 8


def test_sound_that_starts_late_in_a_long_pause_stays_in_step(tmp_path):
    sound = "flac", 48000, 900, 901, 900.5
    path = make_video(tmp_path / "a.mkv", [card()] * 3, [0, 900, 901], sound=sound)
    assert beep_times(copy(path, tmp_path / "b.mp4")) == pytest.approx([900.5], abs=0.01)


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
@pytest.mark.parametrize("lost", ["video", "audio"])
def test_sound_stays_in_step_through_a_dropout(tmp_path, lost, suffix):
    sound = "mp2", 32000, 0, 14, 13.5
    whole = make_video(
        tmp_path / "whole.ts",
        [card()] * 70,
        np.arange(70) / 5,
        sound=sound,
        max_b_frames=0,
        gop_size=1,
    )
    with av.open(whole) as source, av.open(tmp_path / "gap.ts", "w") as file:
        streams = [file.add_stream_from_template(stream) for stream in source.streams]
        for packet in source.demux():
            dropped = packet.size and 1 < packet.pts * packet.time_base < 13
            if packet.size and not (dropped and packet.stream.type == lost):
                packet.stream = streams[packet.stream.index]
                file.mux(packet)
    output = copy(tmp_path / "gap.ts", tmp_path / f"out{suffix}")
    assert read_video(output)[0][-1] == pytest.approx(13.8, abs=0.01)
    assert beep_times(output) == pytest.approx(beep_times(whole), abs=0.01)


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv", ".webm"])
def test_tracks_keep_their_languages_and_which_is_the_default(tmp_path, suffix):
    def add_tracks(file, _):
        for language, codec in [("eng", "aac"), ("jpn", "flac"), ("spa", "aac")]:
            packets.extend(beep(file, codec, 48000, 0, 0.2, 0))
            file.streams.audio[-1].metadata["language"] = language
        file.streams.audio[1].disposition = Disposition.default
        file.mux(packets)

    packets = []
    path = make_video(tmp_path / "a.mkv", noise(5), prepare=add_tracks)
    with av.open(copy(path, tmp_path / f"b{suffix}")) as file:
        tracks = [(s.language, Disposition.default in s.disposition) for s in file.streams.audio]
    assert tracks == [("eng", False), ("jpn", True), ("spa", False)]


@pytest.mark.parametrize("rate", [50, 60, 120, 240])
def test_a_fast_gif_has_no_delay_that_browsers_lengthen(tmp_path, rate):
    with VideoWriter(tmp_path / "a.gif") as writer:
        for index, picture in enumerate(noise(rate, 8, 8)):
            writer.write(picture, index / rate)
    with Image.open(writer.path) as gif:
        delays_ms = [image.info["duration"] for image in ImageSequence.Iterator(gif)]
    assert 20 <= min(delays_ms) <= max(delays_ms) <= 30
    assert sum(delays_ms) == pytest.approx(1000, abs=20)


def test_sound_can_be_left_out(tmp_path):
    path = make_video(tmp_path / "a.mp4", noise(5), sound=("aac", 48000, 0, 0.2, 0))
    with av.open(copy(path, tmp_path / "b.mp4", OutputSettings(sound=False))) as file:
        assert not file.streams.audio


def test_no_tag_of_the_input_is_written(tmp_path):
    def tag(file, stream):
        file.metadata.update(location="+48.8577+002.2950/", title="Private")
        stream.metadata["handler_name"] = "Private"

    path = make_video(tmp_path / "a.mp4", noise(5), sound=("aac", 48000, 0, 0.2, 0), prepare=tag)
    written = copy(path, tmp_path / "b.mp4").read_bytes()
    for mark in (b"Private", b"loci"):
        assert mark in path.read_bytes()
        assert mark not in written


@pytest.mark.parametrize(
    "error", [av.error.MemoryError(12, "Cannot allocate memory"), av.error.ExternalError(-1, "?")]
)
def test_an_encoder_without_memory_does_not_blame_the_disk(tmp_path, monkeypatch, error):
    monkeypatch.setattr(Encoder, "encode", Mock(side_effect=error))
    with (
        pytest.raises(SalcamError, match="memory") as fault,
        VideoWriter(tmp_path / "a.mp4") as writer,
    ):
        writer.write(card(), 0)
    assert "disk" not in str(fault.value).replace(str(tmp_path), "")


def test_a_recording_survives_ctrl_c(tmp_path):
    with pytest.raises(KeyboardInterrupt), VideoWriter(tmp_path / "a.mp4") as writer:
        writer.write(card(), 0)
        writer.write(card(), 1)
        raise KeyboardInterrupt
    assert read_video(writer.path)[0] == [0, 1]


def test_nothing_is_left_without_frames_or_after_discard(tmp_path):
    VideoWriter(tmp_path / "a.mp4").close()
    with VideoWriter(tmp_path / "new/b.mp4") as writer:
        for index, picture in enumerate(noise(60)):
            writer.write(picture, index / 30)
        writer.discard()
    with pytest.raises(SalcamError, match=r"must end in \.mp4"):
        VideoWriter(tmp_path / "c.wmv")
    assert not list(tmp_path.iterdir())
