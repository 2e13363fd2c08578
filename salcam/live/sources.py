"""What the page can be fed from."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from salcam.media.camera import CameraInfo, find_camera, list_cameras
from salcam.media.source import open_source


@dataclass(frozen=True)
class Source:
    """One entry of the page's list. The page knows it by ``id`` and can name nothing else."""

    id: str
    label: str
    kind: Literal["camera", "file", "page"]
    target: str | Path = ""
    """What to open: a camera's number or name, a path, or "demo"."""


DEMO = Source("demo", "Demo scene", "file", "demo")
BROWSER = Source("browser", "This browser's camera", "page")
BROWSER_FILE = Source("browser-file", "A video file of your own", "page")


def first_source(name: str | None) -> Source:
    """The source that the command line names. A file must be readable; a camera may come later."""
    if name is None:
        return next(iter(_cameras()), DEMO)
    if name in (DEMO.id, BROWSER.id):
        return DEMO if name == DEMO.id else BROWSER
    path = Path(name)
    if name.isdecimal() or not (os.path.isfile(path) or os.path.isdir(path)):  # noqa: PTH112, PTH113
        if camera := find_camera(name):
            return _camera(camera, list_cameras())
        if name.startswith("/dev/video") or (path.name == name and not path.suffix):
            return Source(f"camera:{name}", f"Camera {name}", "camera", name)
    with open_source(path) as frames:
        next(iter(frames), None)
    return Source("file", path.resolve().name, "file", path)


def list_sources(*kept: Source) -> list[Source]:
    """The cameras now plugged in, the ``kept`` sources, and those that are always there."""
    sources = (*_cameras(), *kept, BROWSER, BROWSER_FILE, DEMO)
    return list({source.id: source for source in sources}.values())


def _cameras() -> list[Source]:
    cameras = list_cameras()
    return [_camera(camera, cameras) for camera in cameras]


def _camera(camera: CameraInfo, cameras: list[CameraInfo]) -> Source:
    # A camera that is plugged in again may get a new number, so follow its name where that will do.
    if sum(other.name == camera.name for other in cameras) == 1:
        return Source(f"camera:{camera.name}", camera.name, "camera", camera.name)
    return Source(f"camera:{camera.index}", str(camera), "camera", str(camera.index))
