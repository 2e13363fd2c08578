import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from salcam.core.errors import SalcamError
from salcam.media.mask_file import read_labels, read_mask, to_mask

ON = cv2.circle(np.zeros((96, 128), np.uint8), (50, 40), 30, 1, -1)
LABELS = ON * np.uint8(1 + (np.arange(128) > 50))  # the left half is 1, and the right half 2
SOFT = cv2.GaussianBlur(ON.astype(np.float32), (0, 0), 1.5)
PHOTO = np.random.default_rng(0).integers(0, 256, (96, 128, 3), np.uint8)
BLACK, WHITE = 0 * ON, 0 * ON + 255


def coded(*values, dtype=np.uint8):
    return np.array(values, dtype)[LABELS]


def rgba(grey, alpha):
    return np.dstack([grey, grey, grey, alpha]).astype(np.uint8)


def palette(*colours, **info):
    image = Image.fromarray(LABELS)
    image.putpalette(np.uint8(colours).tobytes())
    image.info |= info
    return image


def saved(folder, name, picture):
    if name.startswith("opencv"):  # Pillow cannot write colour in 16 bits
        cv2.imwrite(str(folder / name), picture)
    else:
        image = picture if isinstance(picture, Image.Image) else Image.fromarray(picture)
        image.save(folder / name, lossless="lossless" in name, quality=90)
    return folder / name


EXACT = {
    "clean.png": 255 * ON,
    "clean.bmp": 255 * ON,
    "clean.gif": 255 * ON,
    "one-bit.png": ON > 0,
    "one-bit.tif": ON > 0,
    "0-1.png": ON,
    "0-1-lossless.webp": ON,
    "0-1-deep.png": ON.astype(np.uint16),
    "0-255-deep.png": coded(0, 255, 255, dtype=np.uint16),
    "0-4095.png": coded(0, 4095, 4095, dtype=np.uint16),
    "0-65535.png": coded(0, 65535, 65535, dtype=np.uint16),
    "opencv-0-1-deep-colour.png": np.dstack([ON] * 3).astype(np.uint16),
    "opencv-0-1-deep-colour.tif": np.dstack([ON] * 3).astype(np.uint16),
    "int32.tif": coded(0, 1, 2, dtype=np.int32),
    "float.tif": ON.astype(np.float32),
    "float-labels.tif": coded(0, 1, 7, dtype=np.float32),
    "labels.png": LABELS,
    "sparse-labels.png": coded(0, 1, 90),
    "deep-labels.png": coded(0, 1000, 26001, dtype=np.uint16),
    "38.png": 38 * ON,
    "38-75.png": coded(0, 38, 75),
    "128-255.png": coded(0, 128, 255),
    "limited-range.png": coded(16, 235, 235),
    "davis.png": palette((0, 0, 0), (128, 0, 0), (0, 128, 0)),
    "dark-colours.png": coded((0, 0, 0), (64, 0, 0), (192, 0, 0)),
    "viridis.png": coded((68, 1, 84), (253, 231, 37), (253, 231, 37)),
    "palette-clear.png": palette((255, 255, 255), (0, 0, 0), (9, 9, 9), transparency=0),
    "white-on-clear.png": rgba(255 * ON, 255 * ON),
    "alpha-only.png": rgba(WHITE, 255 * ON),
    "black-on-clear.png": rgba(BLACK, 255 * ON),
    "translucent.png": rgba(WHITE, 100 * ON),
    "grey-alpha.png": np.dstack([WHITE, 255 * ON]),
    "cut-out.png": np.dstack([PHOTO, 255 * ON]),
    "opaque-alpha.png": rgba(255 * ON, WHITE),
    "unused-alpha.png": rgba(255 * ON, BLACK),
}
BLURRED = {
    "soft.png": np.uint8(255 * SOFT),
    "soft-38.png": np.uint8(38 * SOFT),
    "soft.tif": SOFT,
    "soft-alpha.png": rgba(255 * SOFT, 255 * SOFT),
    "clean.jpg": 255 * ON,
    "clean.webp": 255 * ON,
    "38.jpg": 38 * ON,
    "red.jpg": coded((0, 0, 0), (128, 0, 0), (128, 0, 0)),
}
UNCLEAR = {
    "graded.png": coded(0, 85, 255),
    "void.png": coded(0, 1, 255),
    "trimap.png": coded(2, 1, 3),
    "red-on-white.png": coded((255, 255, 255), (255, 0, 0), (255, 0, 0)),
    "0-1.jpg": ON,
    "38-113.jpg": coded(0, 38, 113),
    "photo.png": PHOTO,
    "hole.png": rgba(BLACK, 255 - 255 * ON),
    "clear-margin.png": rgba(255 * ON, WHITE * (np.arange(128) > 5)),
}


@pytest.mark.parametrize("name", EXACT | BLURRED)
def test_a_mask_in_any_form_is_the_clean_mask(tmp_path, name):
    mask = read_mask(saved(tmp_path, name, (EXACT | BLURRED)[name]))
    assert mask.dtype == bool
    assert np.count_nonzero(mask != ON) <= (0 if name in EXACT else 0.02 * ON.sum())


@pytest.mark.parametrize("name", UNCLEAR)
def test_an_unclear_mask_is_refused_by_name(tmp_path, name):
    with pytest.raises(SalcamError, match=name):
        read_mask(saved(tmp_path, name, UNCLEAR[name]))


def test_a_threshold_settles_a_graded_mask(tmp_path):
    path = saved(tmp_path, "graded.png", UNCLEAR["graded.png"])
    assert np.array_equal(read_mask(path, 128), LABELS == 2)
    assert np.array_equal(read_mask(path, 1), ON)


@pytest.mark.parametrize(
    ("picture", "full"), [(BLACK, False), (WHITE, True), (rgba(WHITE, BLACK), False)]
)
def test_a_blank_mask_is_empty_or_full(tmp_path, picture, full):
    assert (read_mask(saved(tmp_path, "blank.png", picture)) == full).all()


def test_masks_and_labels_are_turned_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(LABELS)).save(tmp_path / "turned.png", exif=exif)
    assert np.array_equal(read_mask(tmp_path / "turned.png"), ON)
    assert np.array_equal(read_labels(tmp_path / "turned.png"), LABELS)


def test_labels_are_a_palettes_indices_and_never_colours(tmp_path):
    assert np.array_equal(read_labels(saved(tmp_path, "a.png", EXACT["davis.png"])), LABELS)
    with pytest.raises(SalcamError, match=r"b\.png does not hold object numbers"):
        read_labels(saved(tmp_path, "b.png", EXACT["dark-colours.png"]))


@given(st.integers(1, 65535), st.integers(0, 10**6))
def test_any_one_level_on_black_is_the_object(level, seed):
    mask = np.random.default_rng(seed).random((9, 12)) > 0.7
    assert np.array_equal(to_mask(mask * np.uint16(level), "mask"), mask)
