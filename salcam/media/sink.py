"""Where replayed pictures go: a video, one picture or a folder, by the output's name."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from salcam.core.errors import SalcamError
from salcam.media.base import Source
from salcam.media.files import PICTURE_FORMATS, VIDEO_SUFFIXES
from salcam.media.mark import FRAME, PHOTO, has_mark, marked
from salcam.media.names import distinct_stems
from salcam.media.output import check_targets, safe_folder, safe_output, writing
from salcam.media.picture_file import encode_picture
from salcam.media.pictures import Pictures
from salcam.media.settings import OutputSettings

_FRAME_NAME = re.compile(r"([1-9][0-9]*)?[0-9]{5}\.png")


class Sink(NamedTuple):
    write: Callable[[np.ndarray, float], None]
    """Takes an array and its frame's time."""
    finish: Callable[[], None] = lambda: None
    """Call it after the last frame. It does all that can fail, so that several sinks can then
    appear together."""


def open_sink(
    output: str | os.PathLike[str],
    source: Source,
    settings: OutputSettings,
    overwrite: bool,
    inputs: Sequence[Path],
) -> AbstractContextManager[Sink]:
    """Entering checks the output. It appears only if the block ends without an exception.

    ``inputs`` are never overwritten.
    """
    path = Path(output)
    suffix = "" if os.fspath(output).endswith(("/", os.sep)) else path.suffix.lower()
    one_still = isinstance(source, Pictures) and source.count == 1
    if suffix in VIDEO_SUFFIXES or (suffix == ".gif" and not one_still):
        check_targets([path], overwrite, inputs)
        return _video(path, source, settings, overwrite)
    if suffix in PICTURE_FORMATS:
        return _picture(path, overwrite, inputs)
    if isinstance(source, Pictures):
        return _photo_folder(path, source.files, overwrite, inputs)
    return _frame_folder(path, overwrite, inputs)


@contextmanager
def _video(path: Path, source: Source, settings: OutputSettings, overwrite: bool) -> Iterator[Sink]:
    from salcam.media.video_writer import VideoWriter

    with VideoWriter(path, settings, overwrite=overwrite, source=source) as writer:
        try:
            yield Sink(writer.write, writer.finish)
        except BaseException:
            writer.discard()
            raise


@contextmanager
def _picture(path: Path, overwrite: bool, inputs: Sequence[Path]) -> Iterator[Sink]:
    def write(picture: np.ndarray, _: float) -> None:
        if draft.exists():
            raise SalcamError(
                f"{path} can hold one picture, and the input has more. "
                "Write to a video such as out.mp4, or to a folder."
            )
        with writing(path):
            draft.write_bytes(encode_picture(picture, path.suffix))

    with safe_output(path, overwrite, inputs) as draft:
        yield Sink(write)


@contextmanager
def _photo_folder(
    path: Path, photos: Sequence[Path], overwrite: bool, inputs: Sequence[Path]
) -> Iterator[Sink]:
    def write(picture: np.ndarray, time_s: float) -> None:
        _save(picture, PHOTO, drafts, targets[round(time_s)])

    targets = [path / f"{stem}.png" for stem in distinct_stems(photos)]
    with safe_folder(path, overwrite, inputs) as drafts:
        check_targets(targets, overwrite, inputs)
        yield Sink(write)


@contextmanager
def _frame_folder(path: Path, overwrite: bool, inputs: Sequence[Path]) -> Iterator[Sink]:
    written = 0
    stale: list[Path] = []

    def write(picture: np.ndarray, _: float) -> None:
        nonlocal written
        _save(picture, FRAME, drafts, path / f"{written:05}.png")
        written += 1

    def finish() -> None:
        stale.extend(file for n, file in old.items() if n >= written and has_mark(file, FRAME))
        if written in old and old[written] not in stale:
            raise SalcamError(
                f"{old[written]} would pass for the next frame of this run, and is not marked as "
                "salcam's to remove. Move the later frames away, or pick a new folder."
            )

    with safe_folder(path, overwrite, inputs) as drafts:
        numbered = (file for file in path.iterdir() if _FRAME_NAME.fullmatch(file.name))
        old = {int(file.stem): file for file in sorted(numbered)}
        check_targets(old.values(), overwrite, inputs)
        yield Sink(write, finish)
    with writing(path):
        for file in stale:
            file.unlink(missing_ok=True)


def _save(picture: np.ndarray, mark: bytes, drafts: Path, target: Path) -> None:
    with writing(target):
        (drafts / target.name).write_bytes(marked(encode_picture(picture, ".png"), mark))
