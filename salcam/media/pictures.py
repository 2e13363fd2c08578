"""Sources read by Pillow: a photo, a folder of photos, and an animation."""

import re
from collections.abc import Generator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Self

from PIL import ImageSequence

from salcam.core.errors import SalcamError
from salcam.core.frame import Frame
from salcam.core.transparency import Backdrop
from salcam.media.base import PartlyRead, Source
from salcam.media.files import PICTURE_FORMATS, UNREAD_PICTURE_SUFFIXES, VIDEO_SUFFIXES
from salcam.media.mark import PHOTO, has_mark
from salcam.media.names import entries, listed, natural_order
from salcam.media.picture_file import opened, read_picture, to_rgb

_FRAMES_TO_TELL_RATE = 30


def open_picture(path: Path) -> Source:
    with opened(path) as image:
        # The further frames of a JPEG, TIFF or HEIC are previews, depth maps or pages.
        if image.format in ("GIF", "PNG", "WEBP", "AVIF") and getattr(image, "is_animated", False):
            return Animation(path)
    return Pictures([path])


class Pictures(Source):
    """Unrelated stills. A frame's ``time_s`` is its file's place in ``files``."""

    rate = 1.0

    def __init__(self, files: Sequence[Path], notes: Sequence[str] = ()) -> None:
        super().__init__()
        self.files, self.count, self.notes = files, len(files), notes

    @classmethod
    def in_folder(cls, folder: Path) -> Self:
        """The pictures directly in ``folder``, with 2.jpg before 10.jpg."""
        files = [path for path in entries(folder) if not path.is_dir()]
        pictures, videos, unread = (
            [path for path in files if path.suffix.lower() in suffixes]
            for suffixes in (PICTURE_FORMATS, VIDEO_SUFFIXES, UNREAD_PICTURE_SUFFIXES)
        )
        results = _earlier_results(pictures)
        notes = [
            f"Passed over {listed([path.name for path in paths])}: {reason}."
            for paths, reason in [
                (videos, "a video is read only when it is named on its own"),
                (unread, "salcam cannot read this format, so export it as JPEG or PNG"),
                (results, "salcam wrote such files from the photos beside them"),
            ]
            if paths
        ]
        if not pictures:
            hints = notes or ["Its subfolders are not searched."]
            raise SalcamError(" ".join([f"{folder} holds no pictures.", *hints]))
        return cls(sorted(set(pictures) - set(results), key=natural_order), notes)

    def frame_times(self) -> list[float]:
        return [float(index) for index in range(len(self.files))]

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


def _earlier_results(pictures: Sequence[Path]) -> list[Path]:
    """The pictures that salcam wrote into this folder, from photos that are still in it."""
    ours = [path for path in pictures if path.suffix == ".png" and has_mark(path, PHOTO)]
    photos = {name for path in set(pictures) - set(ours) for name in (path.stem, path.name)}
    # The result of a.jpg is a.png, a.jpg.png or a.jpg-2.png.
    return [
        path for path in ours if photos & {path.stem, re.sub(r"(\.\w+)-\d+$", r"\1", path.stem)}
    ]


class NumberedFrames(Source):
    """The pictures of a folder as the frames of one video, at ``rate`` frames a second."""

    def __init__(self, folder: Path, rate: float) -> None:
        super().__init__()
        pictures = Pictures.in_folder(folder)
        self.files, self.count, self.rate = pictures.files, pictures.count, rate
        self.notes = [*pictures.notes, *_gaps(self.files)]

    def frame_times(self) -> list[float]:
        return [index / self.rate for index in range(len(self.files))]

    def _frames(self) -> Generator[Frame]:
        for index, path in enumerate(self.files):
            try:
                rgb = read_picture(path)
            except SalcamError as fault:
                if not index:
                    raise
                raise PartlyRead(f"{fault} Only the {index} frames before it were read.") from fault
            self.end_s = (index + 1) / self.rate
            yield Frame(rgb, index / self.rate)


def _gaps(files: Sequence[Path]) -> list[str]:
    """A note, if frames that are mostly numbered one by one skip or repeat a number."""
    numbers = [int(("0", *re.findall(r"\d+", path.stem))[-1]) for path in files]
    odd = [files[n].name for n in range(1, len(files)) if numbers[n] != numbers[n - 1] + 1]
    if 0 < len(odd) < len(files) / 2:
        return [f"The numbering jumps at {listed(odd)}. The frames are evenly spaced all the same."]
    return []


class Animation(Source):
    """An animated GIF, PNG, WebP or AVIF, played once."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.files = [path]

    def _frames(self) -> Generator[Frame]:
        elapsed_ms, backdrop = 0.0, Backdrop()
        try:
            with opened(self.files[0]) as animation:
                for image in ImageSequence.Iterator(animation):
                    frame = Frame(to_rgb(image, backdrop), elapsed_ms / 1000)
                    elapsed_ms += self._played_ms(image.info.get("duration", 0))
                    self.end_s = elapsed_ms / 1000
                    yield frame
        except SalcamError as fault:
            if not elapsed_ms:
                raise
            raise PartlyRead(f"{fault} Only its first {self.end_s:.2f} s were read.") from fault

    def _played_ms(self, delay_ms: float) -> float:
        """Browsers take a delay of 10 ms or less as unset, and play it as 100 ms."""
        return delay_ms if delay_ms > 10 or (delay_ms > 0 and self._is_fast) else 100

    @cached_property
    def _is_fast(self) -> bool:
        """Whether short delays are meant: a GIF holds 60 fps as a mix of 10 and 20 ms."""
        with opened(self.files[0]) as animation:
            frames = islice(ImageSequence.Iterator(animation), _FRAMES_TO_TELL_RATE)
            return any(10 < image.info.get("duration", 0) <= 20 for image in frames)
