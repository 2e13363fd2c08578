"""Finding the photos or videos of a data set, and the true mask of each frame."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path

import numpy as np

from salcam.core.errors import SalcamError
from salcam.core.frame import Frame
from salcam.media.files import VIDEO_SUFFIXES
from salcam.media.mask_file import UnclearMask, border_share, read_labels, read_mask
from salcam.media.picture_file import read_picture
from salcam.media.pictures import Pictures
from salcam.media.source import open_source

_SHAPE_TOLERANCE = 1.1  # a mask may have another size than its picture, but not another shape
_DAVIS_FPS = 24
_DAVIS_LISTS = "480p/val.txt", "2016/val.txt", "2017/val.txt"
_IMAGE_FOLDERS = "image", "images"
_MASK_FOLDERS = "mask", "masks", "ground_truth_mask", "gt"


@dataclass(frozen=True)
class Item:
    """A photo with its mask, or a video with a mask for each frame."""

    path: Path
    masks: list[Path]
    pictures: Sequence[Path] = ()
    """The frames, where ``path`` is a folder of them."""
    names: list[str] | None = None
    """The name of each object, where the mask numbers them from 1."""
    threshold: float | None = None
    """The level from which a mask is object; None tells it from the mask."""

    @property
    def is_video(self) -> bool:
        return bool(self.pictures) or self.path.suffix.lower() in VIDEO_SUFFIXES

    def frames(self) -> Iterator[tuple[Frame, np.ndarray]]:
        """Each frame with its true mask: ``bool``, or object numbers where there are ``names``."""
        for frame, path in zip_longest(self._frames(), self.masks):
            if frame is None or path is None:
                raise SalcamError(
                    f"{self.path} has {'more' if frame else 'fewer'} frames than its "
                    f"{len(self.masks)} masks. Give each frame one mask."
                )
            truth = self.read_truth(path)
            _check_shape(path, truth, frame)
            yield frame, truth

    def _frames(self) -> Iterator[Frame]:
        if self.pictures:
            for index, path in enumerate(self.pictures):
                yield Frame(read_picture(path), index / _DAVIS_FPS)
        else:
            with open_source(self.path) as source:
                yield from source

    def read_truth(self, path: Path) -> np.ndarray:
        """Read one of ``masks``."""
        if self.names is None:
            try:
                return read_mask(path, self.threshold)
            except UnclearMask as error:
                raise SalcamError(
                    f"{error}\nOr give the level from which it is object, with --mask-threshold."
                ) from None
        labels = read_labels(path)
        if labels.max() > len(self.names):
            raise SalcamError(
                f"{path} has an object {labels.max()}, but objects.json names only "
                f"{len(self.names)} for it. Name each object, in order."
            )
        return labels


def find_items(folder: Path, threshold: float | None = None) -> list[Item]:
    """List a data set in any of the layouts in docs/evaluation.md.

    ``threshold`` is the level from which a true mask is object, for masks that do not show it.
    """
    items = [replace(item, threshold=threshold) for item in _by_layout(folder)]
    if threshold is None and items[0].names is None:
        _check_not_inverted(items)
    return items


def _by_layout(folder: Path) -> list[Item]:
    if not folder.is_dir():
        raise SalcamError(f"{folder} is not a folder. Name the folder that holds a data set.")
    entries = _entries(folder)
    images, masks = (
        [p for p in entries if p.is_dir() and p.name.lower().rpartition("-")[2] in names]
        for names in (_IMAGE_FOLDERS, _MASK_FOLDERS)
    )
    if len(images) == len(masks) == 1:
        return [Item(photo, [mask]) for photo, mask in _paired(images[0], masks[0]).items()]
    if len(images) == 1 and (folder / "objects").is_dir():
        return _photos_with_objects(images[0], folder / "objects", folder / "objects.json")
    if all((folder / name).is_dir() for name in ("JPEGImages", "Annotations")):
        return _davis(folder)
    if videos := [path for path in entries if path.suffix.lower() in VIDEO_SUFFIXES]:
        return [_video(path) for path in videos]
    raise SalcamError(
        f"{folder} is not a data set. It needs the folders images/ and masks/, videos NAME.mp4 "
        "that each have their masks in NAME/, or another layout in docs/evaluation.md."
    )


def _entries(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith("."))


def _paired(images: Path, masks: Path) -> dict[Path, Path]:
    """Each picture with the mask of the same name."""
    png_last = sorted(Pictures.in_folder(masks).files, key=lambda p: p.suffix.lower() == ".png")
    by_stem = {path.stem: path for path in png_last}
    photos = Pictures.in_folder(images).files
    if lacking := [path for path in photos if path.stem not in by_stem]:
        others = f", nor have {len(lacking) - 1} more" if lacking[1:] else ""
        raise SalcamError(
            f"{lacking[0]} has no mask{others}. Add {masks / lacking[0].stem}.png, or move it away."
        )
    return {path: by_stem[path.stem] for path in photos}


def _photos_with_objects(images: Path, objects: Path, names_file: Path) -> list[Item]:
    form = 'It must list each photo\'s objects in order, as {"NAME": ["person", "cup"]}.'
    try:
        listed = json.loads(names_file.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        cause = getattr(error, "strerror", error)
        raise SalcamError(f"Cannot read {names_file}: {cause}. {form}") from None
    items = []
    for photo, labels in _paired(images, objects).items():
        names = listed.get(photo.stem) if isinstance(listed, dict) else None
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            raise SalcamError(f"{names_file} has no list of names for {photo.stem}. {form}")
        items.append(Item(photo, [labels], names=names))
    return items


def _video(path: Path) -> Item:
    masks = path.with_suffix("")
    if not masks.is_dir():
        raise SalcamError(f"{path} has no masks. Put one for each frame in the folder {masks}.")
    return Item(path, list(Pictures.in_folder(masks).files))


def _davis(folder: Path) -> list[Item]:
    """DAVIS as it is published: the validation sequences if they are listed, else all."""
    images, masks = folder / "JPEGImages", folder / "Annotations"
    for size in "480p", "1080p", "Full-Resolution":
        if (images / size).is_dir():
            images, masks = images / size, masks / size
            break
    names = [path.name for path in _entries(images) if path.is_dir()]
    for listing in (folder / "ImageSets" / name for name in _DAVIS_LISTS):
        if listing.is_file():
            # A line is a sequence's name or, in DAVIS 2016, the paths of a frame and its mask.
            words = listing.read_text("utf-8-sig", "replace").split()
            names = sorted({Path(word).parent.name or word for word in words})
            break
    if not names:
        raise SalcamError(f"{images} holds no sequences. Give each a folder of its frames.")
    pairs = {name: _paired(images / name, masks / name) for name in names}
    return [Item(images / name, list(each.values()), list(each)) for name, each in pairs.items()]


def _check_not_inverted(items: list[Item]) -> None:
    """One object may surround the picture. If a whole sample does, white is the background."""
    sample = items[:: max(len(items) // 8, 1)]
    masks = (item.read_truth(item.masks[0]) for item in sample)
    shares = [border_share(mask) for mask in masks if mask.any() and not mask.all()]
    if shares and min(shares) > 0.5 and np.mean(shares) > 0.8:
        raise SalcamError(
            f"{items[0].masks[0]} and the other masks seem to show a black object on white. "
            "Invert them; or, if white is the object, add --mask-threshold 128."
        )


def _check_shape(path: Path, truth: np.ndarray, frame: Frame) -> None:
    (height, width), (frame_height, frame_width) = truth.shape, frame.rgb.shape[:2]
    if not 1 / _SHAPE_TOLERANCE < width * frame_height / (height * frame_width) < _SHAPE_TOLERANCE:
        raise SalcamError(
            f"{path} is {width}×{height}, but its picture, upright, is "
            f"{frame_width}×{frame_height}. Give both the same shape."
        )
