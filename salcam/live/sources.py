"""The list of sources that the page chooses from."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from salcam.media.camera import CameraInfo, find_camera, list_cameras
from salcam.media.source import open_source


@dataclass(frozen=True)
class SourceEntry:
    """One entry of the page's list. The page knows it by ``id`` and can name nothing else."""

    id: str
    label: str
    kind: Literal["camera", "file", "page"]
    target: str | Path = ""
    """What to open: a camera's number or name, a path, or "demo"."""


DEMO = SourceEntry("demo", "Demo scene", "file", "demo")
BROWSER = SourceEntry("browser", "This browser's camera", "page")
BROWSER_FILE = SourceEntry("browser-file", "A video file of your own", "page")
PHONE = SourceEntry("phone", "A phone's camera", "page")


def first_sources(name: str | None) -> list[SourceEntry]:
    """What to try in turn: the source with this name or, with none, each camera and the demo."""
    return [*_cameras(), DEMO] if name is None else [_named(name)]


def _named(name: str) -> SourceEntry:
    """A file must be readable now; a camera may be plugged in later."""
    if name in (DEMO.id, BROWSER.id):
        return DEMO if name == DEMO.id else BROWSER
    path = Path(name)
    if name.isdecimal() or not (os.path.isfile(path) or os.path.isdir(path)):  # noqa: PTH112, PTH113
        if camera := find_camera(name):
            return _camera(camera, list_cameras())
        if name.startswith("/dev/video") or (path.name == name and not path.suffix):
            return SourceEntry(f"camera:{name}", f"Camera {name}", "camera", name)
    with open_source(path) as frames:
        next(iter(frames), None)
    return SourceEntry("file", path.resolve().name, "file", path)


def list_sources(*kept: SourceEntry) -> list[SourceEntry]:
    """The cameras now plugged in, the ``kept`` sources, and those that are always there."""
    sources = (*_cameras(), *kept, BROWSER, BROWSER_FILE, DEMO)
    return list({source.id: source for source in sources}.values())


def _cameras() -> list[SourceEntry]:
    cameras = list_cameras()
    return [_camera(camera, cameras) for camera in cameras]


def _camera(camera: CameraInfo, cameras: list[CameraInfo]) -> SourceEntry:
    # A camera that is plugged in again may get a new number, so follow its name where that will do.
    if sum(other.name == camera.name for other in cameras) == 1:
        return SourceEntry(f"camera:{camera.name}", camera.name, "camera", camera.name)
    return SourceEntry(f"camera:{camera.index}", str(camera), "camera", str(camera.index))
