import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageCms

from salcam.core.errors import SalcamError
from salcam.media.base import PartlyRead
from salcam.media.picture_file import encode_picture, read_picture
from salcam.media.source import open_source
from tests.media.clips import CORNERS, card, corners, noise

pillow_heif.register_heif_opener()

# How a camera stores an upright picture under each EXIF orientation.
STORED = {
    1: lambda a: a,
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: lambda a: a.swapaxes(0, 1),
    6: np.rot90,
    7: lambda a: np.rot90(a, 2).swapaxes(0, 1),
    8: lambda a: np.rot90(a, -1),
}


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".tif", ".heic", ".avif"])
@pytest.mark.parametrize("orientation", STORED)
def test_every_orientation_is_upright(tmp_path, orientation, suffix):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(STORED[orientation](card())).save(tmp_path / f"a{suffix}", exif=exif.tobytes())
    (frame,) = open_source(tmp_path / f"a{suffix}")
    assert frame.still
    assert frame.rgb.shape == (48, 64, 3)
    assert abs(corners(frame.rgb) - CORNERS).max() < 10


@pytest.mark.parametrize(
    ("mode", "suffix"),
    [
        ("1", ".png"),
        ("L", ".jpg"),
        ("LA", ".png"),
        ("P", ".gif"),
        ("CMYK", ".jpg"),
        ("RGB", ".bmp"),
    ],
)
def test_every_mode_is_rgb(tmp_path, mode, suffix):
    image = Image.fromarray(card()).convert(mode, dither=Image.Dither.NONE)
    image.save(tmp_path / f"a{suffix}")
    (frame,) = open_source(tmp_path / f"a{suffix}")
    assert frame.still
    assert abs(corners(frame.rgb) - corners(np.array(image.convert("RGB")))).max() < 5


@pytest.mark.parametrize(
    ("name", "dtype", "white"),
    [("a.png", "<u2", 65535), ("a.tif", ">u2", 65535), ("a.pgm", "<u2", 65535), ("a.tif", "f", 1)],
)
def test_deep_grey_is_scaled_not_clipped(tmp_path, name, dtype, white):
    levels = np.arange(200).reshape(10, 20)
    Image.fromarray((levels * white / 255).astype(dtype)).save(tmp_path / name)
    assert np.array_equal(read_picture(tmp_path / name), np.dstack([levels] * 3))


def test_a_colour_profile_is_applied_and_a_broken_one_ignored(tmp_path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"____").replace(b"bXYZ", b"rXYZ").replace(b"____", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "sBGR".encode("utf-16-be"))
    for profile, expected in [(swapped, CORNERS[..., ::-1]), (b"broken", CORNERS)]:
        Image.fromarray(card()).save(tmp_path / "a.png", icc_profile=profile)
        assert abs(corners(read_picture(tmp_path / "a.png")) - expected).max() <= 2


@pytest.mark.parametrize("name", ["really-png.jpg", "no extension"])
def test_content_decides_the_format(tmp_path, name):
    Image.fromarray(card()).save(tmp_path / name, "PNG")
    (frame,) = open_source(tmp_path / name)
    assert np.array_equal(frame.rgb, card())


@pytest.mark.parametrize("suffix", [".gif", ".webp", ".png"])
def test_an_animation_keeps_its_delays(tmp_path, suffix):
    images = [Image.fromarray(picture) for picture in noise(4)]
    path = tmp_path / f"a{suffix}"
    images[0].save(path, save_all=True, append_images=images[1:], duration=[60, 200, 70, 500])
    source = open_source(path)
    assert [(f.time_s, f.still) for f in source] == [(t, False) for t in (0, 0.06, 0.26, 0.33)]
    assert source.end_s == 0.83


@pytest.mark.parametrize(
    ("delays", "end_s"), [([20, 10, 20] * 2, 0.1), ([10, 20, 20] * 2, 0.1), ([10] * 6, 0.6)]
)
def test_a_delay_of_10_ms_counts_only_in_a_fast_gif(tmp_path, delays, end_s):
    images = [Image.fromarray(picture) for picture in noise(6)]
    images[0].save(tmp_path / "a.gif", save_all=True, append_images=images[1:], duration=delays)
    source = open_source(tmp_path / "a.gif")
    assert (len(list(source)), source.end_s) == (6, end_s)


def test_a_cut_animation_gives_the_frames_it_has(tmp_path):
    images = [Image.fromarray(picture) for picture in noise(5)]
    path = tmp_path / "a.gif"
    images[0].save(path, save_all=True, append_images=images[1:])
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    frames = []
    with pytest.raises(PartlyRead, match=r"a\.gif"):
        frames.extend(open_source(path))
    assert len(frames) == 2


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".tif", ".heic", ".avif", ".bmp"])
def test_a_saved_picture_reads_back_and_a_cut_one_is_named(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    path.write_bytes(encode_picture(card(), suffix))
    assert abs(corners(np.array(Image.open(path).convert("RGB"))) - CORNERS).max() < 6
    whole = encode_picture(noise(1)[0], suffix)
    path.write_bytes(whole[: len(whole) // 2])
    with pytest.raises(SalcamError, match=f"a{suffix} .*damaged"):
        list(open_source(path))


def test_a_folder_is_read_in_natural_order_past_strays(tmp_path):
    for width, name in enumerate(["img2.JPG", "IMG10.png", "é 写真.webp"], 1):
        Image.fromarray(card(width)).save(tmp_path / name)
    for stray in ["Thumbs.db", ".DS_Store", "._img2.JPG", "notes.txt"]:
        (tmp_path / stray).write_bytes(b"stray")
    (tmp_path / "album.jpg").mkdir()
    assert [frame.rgb.shape[1] for frame in open_source(tmp_path)] == [1, 2, 3]
    with pytest.raises(SalcamError, match="holds no pictures"):
        open_source(tmp_path / "album.jpg")
