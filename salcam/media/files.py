"""Which files salcam takes: their kinds, and how large they may be."""

import stat
from dataclasses import dataclass
from pathlib import Path

from salcam.core.errors import SalcamError

PICTURE_FORMATS = {
    **dict.fromkeys([".jpg", ".jpeg", ".jpe", ".jfif", ".mpo"], "JPEG"),
    **dict.fromkeys([".png", ".apng"], "PNG"),
    **dict.fromkeys([".tif", ".tiff"], "TIFF"),
    **dict.fromkeys([".heic", ".heif", ".hif"], "HEIF"),
    **dict.fromkeys([".ppm", ".pgm", ".pbm", ".pnm"], "PPM"),
    ".avif": "AVIF",
    ".bmp": "BMP",
    ".gif": "GIF",
    ".jp2": "JPEG2000",
    ".webp": "WEBP",
}
"""Pillow's name for each extension. No other decoder sees a file: some run outside programs."""

VIDEO_SUFFIXES = {
    *(".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi", ".wmv", ".flv", ".ogv", ".mxf"),
    *(".ts", ".mts", ".m2ts", ".mpg", ".mpeg", ".vob", ".dv", ".y4m", ".mjpeg", ".mjpg", ".h264"),
}

UNREAD_PICTURE_SUFFIXES = {
    *(".dng", ".cr2", ".cr3", ".nef", ".arw", ".orf", ".raf", ".rw2", ".pef", ".srw", ".raw"),
    *(".jxl", ".psd", ".svg", ".tga", ".exr", ".hdr", ".dcm"),
}
"""Pictures that salcam cannot read, and so names when it passes over them in a folder."""


@dataclass(frozen=True)
class Limit:
    """The largest frame that is decoded."""

    pixels: int
    side: int

    def refusal(self, path: Path, size: str = "") -> SalcamError:
        return SalcamError(
            f"{path} is too large{size}: the limit is {self.pixels // 10**6} megapixels "
            f"and {self.side} pixels a side. Scale it down first."
        )

    def check(self, path: Path, width: int, height: int) -> None:
        if width * height > self.pixels or max(width, height) > self.side:
            raise self.refusal(path, f" ({width}x{height})")


PICTURE_LIMIT = Limit(pixels=210_000_000, side=32_000)
VIDEO_LIMIT = Limit(pixels=70_000_000, side=16_000)


def check_readable(path: Path) -> None:
    """Refuse anything but an ordinary file with something in it."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise SalcamError(f"{path} is not an ordinary file. Save it to one first.")
        path.open("rb").close()
    except FileNotFoundError:
        raise SalcamError(
            f"{path} does not exist. Give a video, picture or folder on this computer, or 'demo'."
        ) from None
    except OSError as error:
        raise SalcamError(f"Cannot read {path}: {error.strerror}.") from error
    if status.st_size == 0:
        raise SalcamError(f"{path} is empty (0 bytes). Copy or save it again.")
