"""Where replayed pictures go: a video, one picture or a folder, by the output's name."""

import os
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from itertools import count
from pathlib import Path

import numpy as np

from salcam.core.errors import SalcamError
from salcam.media.base import Source
from salcam.media.files import PICTURE_FORMATS, VIDEO_SUFFIXES
from salcam.media.output import check_targets, safe_folder, safe_output, writing
from salcam.media.picture_file import encode_picture
from salcam.media.pictures import Pictures
from salcam.media.settings import OutputSettings

Write = Callable[[np.ndarray, float], None]
"""Takes a picture and its frame's time."""


def open_sink(
    output: str | os.PathLike[str], source: Source, settings: OutputSettings, overwrite: bool
) -> AbstractContextManager[Write]:
    """Entering checks the output. It appears only if the block ends without an exception."""
    path = Path(output)
    suffix = path.suffix.lower()
    one_still = isinstance(source, Pictures) and source.count == 1
    if os.fspath(output).endswith(("/", os.sep)):
        return _folder(path, source, overwrite)
    if suffix in VIDEO_SUFFIXES or (suffix == ".gif" and not one_still):
        return _video(path, source, settings, overwrite)
    if suffix in PICTURE_FORMATS:
        return _picture(path, source, overwrite)
    return _folder(path, source, overwrite)


@contextmanager
def _video(
    path: Path, source: Source, settings: OutputSettings, overwrite: bool
) -> Iterator[Write]:
    from salcam.media.video_writer import VideoWriter

    with VideoWriter(path, settings, overwrite=overwrite, source=source) as writer:
        try:
            yield writer.write
        except BaseException:
            writer.discard()
            raise


@contextmanager
def _picture(path: Path, source: Source, overwrite: bool) -> Iterator[Write]:
    def write(picture: np.ndarray, _: float) -> None:
        if draft.exists():
            raise SalcamError(
                f"{path} can hold one picture, and the input has more. "
                "Write to a video such as out.mp4, or to a folder."
            )
        with writing(path):
            draft.write_bytes(encode_picture(picture, path.suffix))

    with safe_output(path, overwrite, source.files) as draft:
        yield write


@contextmanager
def _folder(path: Path, source: Source, overwrite: bool) -> Iterator[Write]:
    def write(picture: np.ndarray, time_s: float) -> None:
        name = names[round(time_s)] if isinstance(source, Pictures) else f"{next(numbers):05}.png"
        with writing(path / name):
            (drafts / name).write_bytes(encode_picture(picture, ".png"))

    numbers = count()
    with safe_folder(path, overwrite, source.files) as drafts:
        if isinstance(source, Pictures):
            names = _png_names(source.files)
        else:
            names = sorted(old.name for old in path.glob("[0-9]" * 5 + ".png"))
        check_targets((path / name for name in names), overwrite, source.files)
        yield write


def _png_names(files: Sequence[Path]) -> list[str]:
    """Each file's stem plus .png; files that share a stem keep their own extension too."""

    def key(name: str) -> str:  # as macOS and Windows compare names
        return unicodedata.normalize("NFC", name).casefold()

    stems = Counter(key(file.stem) for file in files)
    taken = {stem for stem, uses in stems.items() if uses == 1}
    names = []
    for file in files:
        name = file.stem
        if stems[key(name)] > 1:
            name, copies = file.name, count(2)
            while key(name) in taken:
                name = f"{file.name}-{next(copies)}"
            taken.add(key(name))
        names.append(f"{name}.png")
    return names
