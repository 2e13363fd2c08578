"""DUTS-TR on disk, split into photos to train on and photos to choose settings on."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from salcam.core.errors import SalcamError

VALIDATION_EVERY = 20


@dataclass(frozen=True)
class Photo:
    picture: Path
    mask: Path

    def read(self) -> tuple[np.ndarray, np.ndarray]:
        """The RGB picture and its mask, both ``uint8``."""
        rgb = cv2.imread(str(self.picture), cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION)
        mask = cv2.imread(str(self.mask), cv2.IMREAD_GRAYSCALE)
        if rgb is None or mask is None:
            raise SalcamError(f"Cannot read {self.picture} with its mask {self.mask}.")
        return rgb, cv2.resize(mask, rgb.shape[1::-1])


def split(folder: Path) -> tuple[list[Photo], list[Photo]]:
    """DUTS-TR's photos in name order, as ``held_out`` splits them."""
    photos = [
        Photo(path, folder / "DUTS-TR-Mask" / f"{path.stem}.png")
        for path in sorted(folder.glob("DUTS-TR-Image/*.jpg"))
    ]
    if len(photos) < 2:
        raise SalcamError(f"{folder} must hold DUTS-TR-Image/*.jpg and DUTS-TR-Mask/*.png.")
    return held_out(photos)


def held_out[Item](photos: list[Item]) -> tuple[list[Item], list[Item]]:
    """(training, validation): every twentieth photo is set aside."""
    return [p for i, p in enumerate(photos) if i % VALIDATION_EVERY], photos[::VALIDATION_EVERY]
