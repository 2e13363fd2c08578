"""One way in for every kind of input."""

import os
from pathlib import Path

from salcam.media.base import Source
from salcam.media.files import PICTURE_FORMATS, VIDEO_SUFFIXES, check_readable


def open_source(name: str | int | os.PathLike[str]) -> Source:
    """Open a video, a picture, a folder of pictures, ``"demo"`` or a camera's number.

    Frames come upright, in sRGB, with square pixels. An input that is damaged part-way gives
    the frames it has and then raises ``SalcamError``. A name is never taken for a URL.
    """
    # Each kind imports its own decoder, so that a photo does not wait for FFmpeg to load.
    if name == "demo":
        from salcam.media.demo import Demo

        return Demo()
    if isinstance(name, int) or (
        isinstance(name, str) and name.isdecimal() and not os.path.lexists(name)
    ):
        from salcam.media.camera import Camera

        return Camera(int(name))
    path = Path(name)
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        from salcam.media.pictures import Pictures

        return Pictures.in_folder(path)
    check_readable(path)
    if path.suffix.lower() not in VIDEO_SUFFIXES:
        from salcam.media.picture_file import NotAPicture
        from salcam.media.pictures import open_picture

        try:
            return open_picture(path)
        except NotAPicture:
            if path.suffix.lower() in PICTURE_FORMATS:
                raise
    from salcam.media.video import Video

    return Video(path)
