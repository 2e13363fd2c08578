"""A replay's inputs, each with its own masks and gaze."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from salcam.core.errors import SalcamError
from salcam.media.base import Source
from salcam.media.files import PICTURE_FORMATS, VIDEO_SUFFIXES
from salcam.media.gaze_file import Gaze, read_gaze
from salcam.media.maps import Maps
from salcam.media.names import distinct_stems, entries, listed
from salcam.media.pictures import NumberedFrames, Pictures
from salcam.media.source import open_source
from salcam.replay.options import Options
from salcam.replay.own_masks import OwnMasks
from salcam.replay.times import check_gaze, check_points

type Say = Callable[[str], None]


@dataclass(frozen=True)
class Clip:
    """A video, a photo, or a folder of photos or frames."""

    name: str
    subfolder: str
    """Where its outputs go within the output, if it is one of a folder of clips."""
    source: Source
    masks: OwnMasks | None
    gaze: Gaze | None

    @property
    def is_photos(self) -> bool:
        return isinstance(self.source, Pictures)

    @property
    def files(self) -> list[Path]:
        """All that is read for it."""
        masks = self.masks.files if self.masks else ()
        return [*self.source.files, *masks, *([self.gaze.path] if self.gaze else ())]


def open_clips(name: str | os.PathLike[str], options: Options, say: Say) -> list[Clip]:
    """Open the input, or under ``--vary`` each clip in it, and refuse what does not fit it."""
    path = Path(name)
    paths = _clips_in(path, options, say) if options.vary and name != "demo" else []
    if not paths:
        return [_open(name, "", options, options.mask, options.gaze, say)]
    subfolders = [clip.name for clip in paths] if options.fps else distinct_stems(paths)
    return [
        _open(
            clip,
            subfolder,
            options,
            options.mask and _namesake(clip, options.mask, {*VIDEO_SUFFIXES, *PICTURE_FORMATS}),
            options.gaze and _gaze_of(clip, options.gaze),
            say,
        )
        for clip, subfolder in zip(paths, subfolders, strict=True)
    ]


def _open(
    name: str | os.PathLike[str],
    subfolder: str,
    options: Options,
    mask_path: Path | None,
    gaze_path: Path | None,
    say: Say,
) -> Clip:
    path = Path(name)
    source = open_source("demo" if name == "demo" else path)
    if options.fps:
        if name == "demo" or not path.is_dir():
            raise SalcamError(f"--fps is for a folder of frames, and {name} is not. Leave it out.")
        source = NumberedFrames(path, options.fps)
    own_name = Path(os.path.abspath(path)).name  # noqa: PTH100 (a link keeps its own name)
    check_points(options.choose, source, own_name)
    gaze = read_gaze(gaze_path) if gaze_path else None
    notes = [*source.notes, *(check_gaze(gaze, source, own_name) if gaze else ())]
    masks = OwnMasks(Maps(mask_path), source, own_name) if mask_path else None
    for note in *notes, *(masks.notes if masks else ()):
        say(note)
    return Clip(own_name, subfolder, source, masks, gaze)


def _clips_in(folder: Path, options: Options, say: Say) -> list[Path]:
    """A folder's videos; under ``--fps`` its subfolders, unless it holds the frames itself."""
    inside = entries(folder) if os.path.isdir(folder) else []  # noqa: PTH112 (a long name raises)
    pictures = [path.name for path in inside if path.suffix.lower() in PICTURE_FORMATS]
    if options.fps:
        return [] if pictures else [path for path in inside if path.is_dir()]
    videos = [path for path in inside if path.suffix.lower() in VIDEO_SUFFIXES and path.is_file()]
    if videos and pictures:
        say(f"Passed over {listed(pictures)}: of a folder with videos, --vary takes the videos.")
    return videos


def _gaze_of(clip: Path, gaze: Path) -> Path:
    return _namesake(clip, gaze, {".csv", ".tsv", ".txt"}, folders=False) if gaze.is_dir() else gaze


def _namesake(clip: Path, folder: Path, suffixes: set[str], folders: bool = True) -> Path:
    """The file or folder in ``folder`` that is named after a clip."""

    def stem(path: Path) -> str:
        return path.name if path.is_dir() else path.stem

    found = [
        path
        for path in (entries(folder) if folder.is_dir() else ())
        if stem(path) == stem(clip)
        and (folders if path.is_dir() else path.suffix.lower() in suffixes)
        and not path.samefile(clip)
    ]
    if len(found) != 1:
        raise SalcamError(
            f"{folder} holds {listed([path.name for path in found]) or 'nothing'} for {clip.name}. "
            f"With a folder of clips, give a folder that has one entry named {stem(clip)}."
        )
    return found[0]
