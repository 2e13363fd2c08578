"""Where replayed pictures go: a video, one picture or a folder, by the output's name."""

import os
import re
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
from salcam.media.mark import FRAME, PHOTO, has_mark, marked
from salcam.media.output import check_targets, safe_folder, safe_output, writing
from salcam.media.picture_file import encode_picture
from salcam.media.pictures import Pictures
from salcam.media.settings import OutputSettings

Write = Callable[[np.ndarray, float], None]
"""Takes a picture and its frame's time."""
_FRAME_NAME = re.compile(r"([1-9][0-9]*)?[0-9]{5}\.png")


def open_sink(
    output: str | os.PathLike[str], source: Source, settings: OutputSettings, overwrite: bool
) -> AbstractContextManager[Write]:
    """Entering checks the output. It appears only if the block ends without an exception."""
    path = Path(output)
    suffix = path.suffix.lower()
    one_still = isinstance(source, Pictures) and source.count == 1
    folder = _photo_folder if isinstance(source, Pictures) else _frame_folder
    if os.fspath(output).endswith(("/", os.sep)):
        return folder(path, source, overwrite)
    if suffix in VIDEO_SUFFIXES or (suffix == ".gif" and not one_still):
        return _video(path, source, settings, overwrite)
    if suffix in PICTURE_FORMATS:
        return _picture(path, source, overwrite)
    return folder(path, source, overwrite)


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
def _photo_folder(path: Path, source: Source, overwrite: bool) -> Iterator[Write]:
    def write(picture: np.ndarray, time_s: float) -> None:
        _save(picture, PHOTO, drafts, path / names[round(time_s)])

    names = _png_names(source.files)
    with safe_folder(path, overwrite, source.files) as drafts:
        check_targets((path / name for name in names), overwrite, source.files)
        yield write


@contextmanager
def _frame_folder(path: Path, source: Source, overwrite: bool) -> Iterator[Write]:
    written = 0

    def write(picture: np.ndarray, _: float) -> None:
        nonlocal written
        _save(picture, FRAME, drafts, path / f"{written:05}.png")
        written += 1

    with safe_folder(path, overwrite, source.files) as drafts:
        numbered = (file for file in path.iterdir() if _FRAME_NAME.fullmatch(file.name))
        old = {int(file.stem): file for file in sorted(numbered)}
        check_targets(old.values(), overwrite, source.files)
        yield write
        stale = [file for n, file in old.items() if n >= written and has_mark(file, FRAME)]
        if written in old and old[written] not in stale:
            raise SalcamError(
                f"{old[written]} would pass for the next frame of this run, and is not marked as "
                "salcam's to remove. Move the later frames away, or pick a new folder."
            )
    with writing(path):
        for file in stale:
            file.unlink(missing_ok=True)


def _save(picture: np.ndarray, mark: bytes, drafts: Path, target: Path) -> None:
    with writing(target):
        (drafts / target.name).write_bytes(marked(encode_picture(picture, ".png"), mark))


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
