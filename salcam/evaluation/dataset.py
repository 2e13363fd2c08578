"""Finding the photos or videos of a data set, and the true mask of each frame."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import numpy as np

from salcam.core.errors import SalcamError
from salcam.core.frame import Frame
from salcam.media.files import VIDEO_SUFFIXES
from salcam.media.picture_file import read_picture
from salcam.media.pictures import Pictures
from salcam.media.source import open_source

_SHAPE_TOLERANCE = 1.1  # a mask may have another size than its picture, but not another shape


@dataclass(frozen=True)
class Item:
    """A photo with its mask, or a video with a mask for each frame."""

    path: Path
    masks: list[Path]

    @property
    def is_video(self) -> bool:
        return self.path.suffix.lower() in VIDEO_SUFFIXES

    def frames(self) -> Iterator[tuple[Frame, np.ndarray]]:
        """Each frame with its true mask, which is ``bool``."""
        with open_source(self.path) as source:
            for frame, mask in zip_longest(source, self.masks):
                if frame is None or mask is None:
                    raise SalcamError(
                        f"{self.path} has {'more' if frame else 'fewer'} frames than its "
                        f"{len(self.masks)} masks. Give each frame one mask."
                    )
                yield frame, _read_mask(mask, frame)


def find_items(folder: Path) -> list[Item]:
    """List a photo set (``images/``, ``masks/``) or a video set (``NAME.mp4``, ``NAME/``)."""
    if not folder.is_dir():
        raise SalcamError(f"{folder} is not a folder. Name the folder that holds a data set.")
    entries = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    images, masks = (
        [p for p in entries if p.is_dir() and p.name.lower().rpartition("-")[2] in (w, w + "s")]
        for w in ("image", "mask")
    )
    if len(images) == len(masks) == 1:
        return _photos(images[0], masks[0])
    if videos := [path for path in entries if path.suffix.lower() in VIDEO_SUFFIXES]:
        return [_video(path) for path in videos]
    raise SalcamError(
        f"{folder} is not a data set. It needs the folders images/ and masks/, or videos "
        "NAME.mp4 that each have their masks in NAME/."
    )


def _photos(images: Path, masks: Path) -> list[Item]:
    png_last = sorted(Pictures.in_folder(masks).files, key=lambda p: p.suffix.lower() == ".png")
    by_stem = {path.stem: path for path in png_last}
    photos = Pictures.in_folder(images).files
    if lacking := [path for path in photos if path.stem not in by_stem]:
        others = f", nor have {len(lacking) - 1} more" if lacking[1:] else ""
        raise SalcamError(
            f"{lacking[0]} has no mask{others}. Add {masks / lacking[0].stem}.png, or move it away."
        )
    return [Item(path, [by_stem[path.stem]]) for path in photos]


def _video(path: Path) -> Item:
    masks = path.with_suffix("")
    if not masks.is_dir():
        raise SalcamError(f"{path} has no masks. Put one for each frame in the folder {masks}.")
    return Item(path, list(Pictures.in_folder(masks).files))


def _read_mask(path: Path, frame: Frame) -> np.ndarray:
    """The object is 128 or more in any channel; or 1, in a mask of only 0 and 1."""
    rgb = read_picture(path)
    (height, width), (frame_height, frame_width) = rgb.shape[:2], frame.rgb.shape[:2]
    if not 1 / _SHAPE_TOLERANCE < width * frame_height / (height * frame_width) < _SHAPE_TOLERANCE:
        raise SalcamError(
            f"{path} is {width}×{height}, but its picture, upright, is "
            f"{frame_width}×{frame_height}. Give both the same shape."
        )
    level = np.maximum(np.maximum(rgb[..., 0], rgb[..., 1]), rgb[..., 2])
    return level >= (1 if level.max() == 1 else 128)
