"""CascadePSP-lite, the compact network that ships with salcam."""

from collections.abc import Sequence

import cv2
import numpy as np

from salcam.core.frame import Frame
from salcam.core.patch import Patch, Point, Sighting
from salcam.core.resize import ANALYSIS_SIZE as SIDE
from salcam.core.resize import Window, cropped, shrink
from salcam.refine.hysteresis import whole_people
from salcam.refine.prompts import Hints, stack_prompts
from salcam.refine.refiner import Refiner
from salcam.refine.runtime import Network

NO_MEMORY = np.zeros((1, 65), np.float32)
SUBJECT_INPUTS = {"picture": (SIDE, SIDE, 3), "hints": (3, SIDE, SIDE)}
"""What a file has that holds the subject branch alone."""
SWITCHES = "find_subject", "find_people", "find_chosen"
"""The inputs that turn on each branch of a whole file."""
_NOT_ASKED = {
    "hints": np.zeros((3, SIDE // 4, SIDE // 4), np.float32),
    "prompts": stack_prompts(None),
    "memory": NO_MEMORY,
    **dict.fromkeys(SWITCHES, np.array(False)),
}
_ON = np.array(True)


class SubjectOnlyLite(Refiner):
    """A file with the subject branch alone."""

    def refine(self, frame: Frame, small_rgb: np.ndarray, hints: Hints) -> tuple[np.ndarray, None]:
        return self.network.run(picture=small_rgb, hints=hints.stacked(SIDE)).clip(0, 1), None


class Lite(Refiner):
    """Finds the subject, people and a chosen object, each in one pass at the analysis size."""

    is_light = True

    @staticmethod
    def fits(network: Network) -> bool:
        return set(network.inputs) == {"picture", *_NOT_ASKED}

    def refine(
        self, frame: Frame, small_rgb: np.ndarray, hints: Hints
    ) -> tuple[np.ndarray, np.ndarray]:
        told = hints.stacked(len(small_rgb) // 4)
        found = self._run("mask people", small_rgb, hints=told, find_subject=_ON, find_people=_ON)
        return found[0], whole_people(found[1])

    def subject(self, frame: Frame, small_rgb: np.ndarray, hints: Hints) -> np.ndarray:
        told = hints.stacked(len(small_rgb) // 4)
        return self._run("mask", small_rgb, hints=told, find_subject=_ON)[0]

    def people(self, small_rgb: np.ndarray) -> np.ndarray:
        return whole_people(self._run("people", small_rgb, find_people=_ON)[0])

    def look(
        self,
        rgb: np.ndarray,
        levels: np.ndarray,
        window: Window,
        *,
        rough: Patch | None = None,
        points: Sequence[Point] = (),
        memory: Sequence[np.ndarray] = (),
    ) -> Sighting:
        """With a picture and its ``level_table`` bound to it, this is a ``Look``."""
        inner = (Point(*window.inner(x, y), on_object) for x, y, on_object in points)
        picture = cv2.LUT(shrink(cropped(rgb, window)), levels)
        mask, keys, confidence = self._run(
            "chosen keys confidence",
            picture,
            prompts=stack_prompts(rough.over(window) if rough else None, inner),
            memory=np.concatenate(memory or [NO_MEMORY]),
            find_chosen=_ON,
        )
        return Sighting(Patch(mask, window), confidence.item(), picture, keys)

    def _run(self, outputs: str, picture: np.ndarray, **inputs: np.ndarray) -> list[np.ndarray]:
        found = self.network.run_all(outputs.split(), picture=picture, **_NOT_ASKED | inputs)
        # ONNX Runtime's sigmoid strays a rounding error outside its range.
        return [
            v if name == "keys" else v.clip(0, 1)
            for name, v in zip(outputs.split(), found, strict=True)
        ]
