"""Photos with their objects and people marked, and the file that holds a photo's labels."""

import json
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from salcam.core.errors import SalcamError

UNNAMED, PERSON, SALIENT = 0, 1, 100
"""Classes are COCO's numbers, and two more: a thing without a name, a piece of a DUTS mask."""
UNSURE = 128
"""In ``Labels.people``: the teacher could not tell, so the pixel is not trained on."""


@dataclass(frozen=True)
class Labels:
    numbers: np.ndarray
    """``uint8`` (H, W): each pixel's object, counted from 1."""
    classes: list[int]
    people: np.ndarray
    """``uint8`` (H, W): 255 on people, 0 off them, or ``UNSURE``."""

    @classmethod
    def of_objects(cls, numbers: np.ndarray, classes: list[int]) -> Labels:
        """Labels in which every person is one of the objects."""
        brightness = np.array([0] + [255 * (name == PERSON) for name in classes], np.uint8)
        return cls(numbers, classes, brightness[numbers])


@dataclass(frozen=True)
class LabelledPhoto:
    picture: Path
    label_folder: Path

    @property
    def label_file(self) -> Path:
        return self.label_folder / f"{self.picture.name}.png"

    def rgb(self) -> np.ndarray:
        rgb = cv2.imread(str(self.picture), cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION)
        if rgb is None:
            raise SalcamError(f"Cannot read {self.picture}.")
        return rgb

    def labels(self) -> Labels:
        with Image.open(self.label_file) as image:
            numbers, people = map(np.asarray, image.split())
            return Labels(numbers, json.loads(image.info["classes"]), people)

    def save(self, labels: Labels) -> None:
        """Write the label file whole or not at all, so that labelling can be resumed."""
        text = PngInfo()
        text.add_text("classes", json.dumps(labels.classes))
        self.label_folder.mkdir(parents=True, exist_ok=True)
        draft = self.label_file.with_suffix(".new")
        Image.fromarray(np.dstack([labels.numbers, labels.people])).save(draft, "PNG", pnginfo=text)
        draft.replace(self.label_file)
