import json
import socket
from fractions import Fraction

import av
import av.filter
import numpy as np
import psutil
import pytest
from skimage import color, data

from salcam.core.errors import SalcamError
from salcam.media.source import open_source
from tests.media.clips import CORNERS, card, corners, make_video, noise, read_video


def first(path):
    return next(iter(open_source(path))).rgb


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_rotation_and_mirror_are_applied(tmp_path, degrees, mirrored):
    def turn(_, stream):
        stream.set_display_rotation(degrees, hflip=mirrored)

    shown = first(make_video(tmp_path / "phone.mp4", [card()], prepare=turn))
    expected = np.rot90(card(), degrees // 90)[:, :: -1 if mirrored else 1]
    assert shown.shape == expected.shape
    assert abs(corners(shown) - corners(expected)).max() < 8


@pytest.mark.parametrize("name", ["rot90ccw_h264.mp4", "rot180_h264.mp4"])
def test_real_rotated_files_turn_the_way_their_manifest_says(shared, name):
    manifest = json.loads((shared / "awkward/manifest.json").read_text())
    clockwise = next(entry["rotation_cw"] for entry in manifest if entry["name"] == name)
    with av.open(shared / "awkward" / name) as file:
        stored = next(file.decode(video=0)).to_ndarray(format="rgb24")
    assert np.array_equal(first(shared / "awkward" / name), np.rot90(stored, -clockwise // 90))


def test_wide_pixels_are_stretched_before_the_turn(tmp_path):
    path = make_video(
        tmp_path / "wide.mp4",
        [card()],
        sample_aspect_ratio=Fraction(3, 2),
        prepare=lambda _, stream: stream.set_display_rotation(90),
    )
    assert first(path).shape == (96, 48, 3)


@pytest.mark.parametrize(
    ("name", "codec", "stream"),
    [
        ("709.mp4", "libx264", {"colorspace": 1}),
        ("full.mp4", "libx264", {"color_range": 2}),
        ("full709.webm", "libvpx-vp9", {"color_range": 2, "colorspace": 1}),
        ("hevc.MOV", "libx265", {"pix_fmt": "yuv420p10le"}),
        ("camera.avi", "mjpeg", {"pix_fmt": "yuvj422p", "color_range": 2}),
        ("reordered.avi", "libx264", {}),
        ("reordered-mpeg4.avi", "mpeg4", {"max_b_frames": 2}),
        ("raw.h264", "libx264", {}),
        ("broadcast.ts", "libx264", {}),
        ("disc.mpg", "mpeg2video", {}),
    ],
)
def test_codecs_give_true_colours_and_times(tmp_path, name, codec, stream):
    frames = list(open_source(make_video(tmp_path / name, [card()] * 12, codec=codec, **stream)))
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(12) / 25, abs=1e-3)
    assert abs(corners(frames[-1].rgb) - CORNERS).max() < 8


def test_a_colour_matrix_that_cannot_be_converted_is_named(tmp_path):
    path = make_video(tmp_path / "a.mp4", [card()], options={"x264-params": "colormatrix=ICtCp"})
    with pytest.raises(SalcamError, match=r"a\.mp4 stores colour"):
        first(path)


@pytest.mark.parametrize(
    ("size", "matrix"), [((1280, 720), 1), ((720, 1280), 1), ((1280, 536), 1), ((1024, 576), 5)]
)
@pytest.mark.parametrize("colour_range", [1, 2])
def test_untagged_video_has_the_matrix_of_its_size(tmp_path, size, matrix, colour_range):
    options = {"x264-params": "colormatrix=undef"}
    tags = {"colorspace": matrix, "color_range": colour_range}
    path = make_video(tmp_path / "a.h264", [card(*size)], options=options, **tags)
    with av.open(path) as file:
        assert next(file.decode()).colorspace == 2
    assert abs(corners(first(path)) - CORNERS).max() < 5


def to_xyz(primaries, white):
    columns = np.array([[x, y, 1 - x - y] for x, y in primaries]).T
    return columns * np.linalg.solve(columns, np.array([*white, 1 - sum(white)]) / white[1])


@pytest.mark.parametrize(
    ("tag", "primaries"),
    [
        (9, [(0.708, 0.292), (0.170, 0.797), (0.131, 0.046)]),
        (12, [(0.680, 0.320), (0.265, 0.690), (0.150, 0.060)]),
    ],
    ids=["BT.2020", "P3"],
)
def test_wide_primaries_give_back_the_photo(tmp_path, tag, primaries):
    photo, d65 = data.coffee(), (0.3127, 0.3290)
    light = color.rgb2xyz(photo) @ np.linalg.inv(to_xyz(primaries, d65)).T
    signal = np.where(light < 0.0031308, 12.92 * light, 1.055 * abs(light) ** (1 / 2.4) - 0.055)
    graded = (signal.clip(0, 1) * 65535).astype(np.uint16)
    tags = {"color_primaries": tag, "color_trc": 13, "colorspace": 1, "color_range": 1}
    path = make_video(tmp_path / "a.mkv", [graded], codec="ffv1", pix_fmt="yuv444p10le", **tags)
    assert abs(first(path) - photo.astype(int)).mean() < 1.5
    assert abs(read_video(path)[1][0] - photo.astype(int)).mean() > 4  # dull, if left


@pytest.mark.parametrize("top_first", [True, False])
@pytest.mark.parametrize("codec", ["mpeg2video", "libx264"])
def test_interlaced_video_shows_the_moment_of_its_first_field(tmp_path, codec, top_first):
    fields = np.array([data.astronaut()[:128, n : n + 192] for n in range(100, 180, 5)])
    woven, second = fields[::2].copy(), np.s_[:, int(top_first) :: 2]
    woven[second] = fields[1::2][second]
    marks = av.filter.Graph()
    marks.link_nodes(
        marks.add_buffer(None, 192, 128, av.VideoFormat("yuv420p"), time_base=Fraction(1, 25)),
        marks.add("setfield", "tff" if top_first else "bff"),
        marks.add("buffersink"),
    ).configure()
    with av.open(tmp_path / "a.ts", "w") as file:
        options = {"flags": "+ildct+ilme", "qmax": "3"}
        stream = file.add_stream(codec, 25, options, width=192, height=128)
        for index, picture in enumerate(woven):
            frame = av.VideoFrame.from_ndarray(picture).reformat(format="yuv420p")
            frame.pts = index
            marks.push(frame)
            file.mux(stream.encode(marks.pull()))
        file.mux(stream.encode(None))
    frames = list(open_source(tmp_path / "a.ts"))
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(8) / 25)
    for frame, combed, moment in zip(frames, woven, fields[::2].astype(int), strict=True):
        assert abs(frame.rgb - moment).mean() < 0.6 * abs(combed - moment).mean()


@pytest.mark.parametrize("transfer", [16, 18], ids=["PQ", "HLG"])
def test_hdr_gives_back_the_photo_it_was_graded_from(tmp_path, transfer):
    photo = data.coffee()
    to_2020 = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]]
    nits = 203 * (photo / 255) ** 2.2 @ np.transpose(to_2020)
    if transfer == 16:
        power = (nits / 10_000) ** (2610 / 16384)
        signal = ((3424 + 2413 * 32 * power) / (4096 + 2392 * 32 * power)) ** (2523 / 32)
    else:
        luminance = (nits / 1000 @ [0.2627, 0.6780, 0.0593])[..., None] + 1e-9
        scene = nits / 1000 * luminance ** (-0.2 / 1.2)
        upper = 0.17883277 * np.log((12 * scene - 0.28466892).clip(1e-9)) + 0.55991073
        signal = np.where(scene <= 1 / 12, np.sqrt(3 * scene), upper)
    tags = {"color_trc": transfer, "color_primaries": 9, "colorspace": 9, "color_range": 1}
    graded = (signal * 65535).astype(np.uint16)
    path = make_video(tmp_path / "hdr.mkv", [graded], codec="ffv1", pix_fmt="yuv420p10le", **tags)
    # HLG was graded for 1000 nits, and a dimmer screen rightly shows its mid-tones lighter.
    assert abs(first(path) - photo.astype(int)).mean() < (7 if transfer == 16 else 10)
    assert abs(read_video(path)[1][0] - photo.astype(int)).mean() > 15  # washed out, if left


def test_uneven_times_count_from_the_first_frame(tmp_path):
    times = np.array([0, 0.01, 0.5, 0.54, 3, 3.02])
    path = make_video(tmp_path / "late.mkv", noise(6), times + 7)
    assert [frame.time_s for frame in open_source(path)] == pytest.approx(times)


@pytest.mark.parametrize("second_start_s", [0, 3600])
def test_joined_recordings_change_size_and_keep_time(tmp_path, second_start_s):
    parts = [
        make_video(tmp_path / "a.ts", [card(width)] * 10, start + np.arange(10) / 25).read_bytes()
        for width, start in [(64, 1), (96, second_start_s)]
    ]
    (tmp_path / "joined.ts").write_bytes(b"".join(parts))
    frames = list(open_source(tmp_path / "joined.ts"))
    assert [frame.rgb.shape[1] for frame in frames] == [64] * 10 + [96] * 10
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(20) / 25)


@pytest.mark.parametrize("name", ["song.m4a", "song.mp3", "song.wav"])
def test_sound_alone_is_named(tmp_path, name):
    with av.open(tmp_path / name, "w") as file:
        stream = file.add_stream(file.default_audio_codec, 48000)
        frame = av.AudioFrame.from_ndarray(np.zeros((2, 48000), "f"), "fltp", "stereo")
        frame.rate = 48000
        file.mux(stream.encode(frame) + stream.encode(None))
    with pytest.raises(SalcamError, match=f"{name} holds sound but no video"):
        open_source(tmp_path / name)


@pytest.mark.parametrize("name", ["a.mp4", "a.jpg", "a.txt"])
@pytest.mark.parametrize(
    ("content", "cause"), [(None, "not exist"), (b"", "empty"), (b"Dear diary\n" * 99, "is not a")]
)
def test_what_is_no_input_is_named(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(SalcamError, match=f"{name} .*{cause}"):
        open_source(tmp_path / name)


def test_no_name_or_playlist_reaches_the_network_or_another_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_video(tmp_path / "other.ts", noise(3))
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"127.0.0.1:{server.getsockname()[1]}"
        playlist = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n"
        lists = {
            "remote.m3u8": playlist.format(f"http://{address}/a.ts"),
            "local.m3u8": playlist.format("other.ts"),
            "joined.mp4": "ffconcat version 1.0\nfile other.ts\n",
        }
        for name, text in lists.items():
            (tmp_path / name).write_text(text)
        for name in [*lists, f"http://{address}/a.mp4", f"tcp://{address}", "concat:other.ts"]:
            with pytest.raises(SalcamError):
                open_source(name)
        (tmp_path / "other.ts").rename(f"tcp:{address} 100%d.ts")
        assert len(list(open_source(f"tcp:{address} 100%d.ts"))) == 3
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_the_file_is_released_however_a_loop_ends(tmp_path):
    path = make_video(tmp_path / "a.mp4", noise(5))

    def is_open():
        return str(path) in [file.path for file in psutil.Process().open_files()]

    source = open_source(path)
    for _ in source:
        assert is_open()
        break
    assert not is_open()
    with source:
        frames = iter(source)
        next(frames)
    assert not is_open()
    assert len(list(source)) == 5
