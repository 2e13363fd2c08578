"""Sources read by Pillow: a photo, a folder of photos, and an animation."""

import re
from collections.abc import Generator, Sequence
from pathlib import Path
from typing import Self

from PIL import ImageSequence

from salcam.core.errors import SalcamError
from salcam.core.frame import Frame
from salcam.media.base import PartlyRead, Source
from salcam.media.files import PICTURE_FORMATS
from salcam.media.picture_file import opened, read_picture, to_rgb


def open_picture(path: Path) -> Source:
    with opened(path) as image:
        # The further frames of a JPEG, TIFF or HEIC are previews, depth maps or pages.
        if image.format in ("GIF", "PNG", "WEBP", "AVIF") and getattr(image, "is_animated", False):
            return Animation(path)
    return Pictures([path])


class Pictures(Source):
    """Unrelated stills. A frame's ``time_s`` is its file's place in ``files``."""

    rate = 1.0

    def __init__(self, files: Sequence[Path]) -> None:
        super().__init__()
        self.files, self.count = files, len(files)

    @classmethod
    def in_folder(cls, folder: Path) -> Self:
        """The pictures directly in ``folder``, with 2.jpg before 10.jpg."""
        try:
            files = [
                path
                for path in folder.iterdir()
                if path.suffix.lower() in PICTURE_FORMATS
                and not path.name.startswith(".")  # such as the ._ files that macOS leaves
                and not path.is_dir()
            ]
        except OSError as error:
            raise SalcamError(f"Cannot read the folder {folder}: {error.strerror}.") from error
        if not files:
            raise SalcamError(f"{folder} holds no pictures. Its subfolders are not searched.")
        return cls(sorted(files, key=_natural_order))

    def _frames(self) -> Generator[Frame]:
        faults = []
        for index, path in enumerate(self.files):
            try:
                rgb = read_picture(path)
            except SalcamError as fault:
                faults.append(str(fault))
            else:
                self.end_s = index + 1.0
                yield Frame(rgb, float(index), still=True)
        done = len(self.files) - len(faults)
        if faults and done:
            raise PartlyRead("\n".join(faults) + f"\nRead {done} of {len(self.files)} pictures.")
        if faults:
            raise SalcamError("\n".join(faults))


def _natural_order(path: Path) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name.casefold()), path.name


class Animation(Source):
    """An animated GIF, PNG, WebP or AVIF, played once."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.files = [path]

    def _frames(self) -> Generator[Frame]:
        elapsed_ms = 0.0
        try:
            with opened(self.files[0]) as animation:
                for image in ImageSequence.Iterator(animation):
                    frame = Frame(to_rgb(image), elapsed_ms / 1000)
                    delay_ms = image.info.get("duration", 0)
                    elapsed_ms += delay_ms if delay_ms > 10 else 100  # as browsers play it
                    self.end_s = elapsed_ms / 1000
                    yield frame
        except SalcamError as fault:
            if not elapsed_ms:
                raise
            raise PartlyRead(f"{fault} Only its first {self.end_s:.2f} s were read.") from fault
