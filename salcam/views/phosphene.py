"""The phosphene view: what the implant's wearer sees."""

from functools import lru_cache

import cv2
import numpy as np

from salcam.core.result import Result
from salcam.prosthesis.encoding.encoder import Stimulator
from salcam.prosthesis.implants.electrodes import place
from salcam.prosthesis.models.model import PhospheneModel
from salcam.prosthesis.settings import ImplantSettings, StimulationSettings

CENTRE = (0.5, 0.5)


class PhospheneView:
    """The simulation advances once for each result, however often it is read."""

    def __init__(self, implant: ImplantSettings, stimulation: StimulationSettings) -> None:
        self._stimulator = Stimulator(implant, stimulation)
        self._model, self._white = _build(implant)
        self.electrode_names = self._stimulator.electrode_names
        self._result: Result | None = None
        self._levels = np.zeros(len(self.electrode_names), np.float32)
        self._picture: np.ndarray | None = None

    def levels(self, result: Result, gaze: tuple[float, float] = CENTRE) -> np.ndarray:
        """Each electrode's level: ``float32`` in [0, 1]."""
        if result is not self._result:
            levels = self._stimulator.advance(result, gaze)
            if not np.array_equal(levels, self._levels):
                self._levels, self._picture = levels, None
            self._result = result
        return self._levels.copy()

    def draw(self, result: Result, gaze: tuple[float, float] = CENTRE) -> np.ndarray:
        """The percept as a ``uint8`` grey square, on a scale that no frame changes."""
        levels = self.levels(result, gaze)
        if self._picture is None:
            self._picture = cv2.convertScaleAbs(self._model.render(levels), alpha=255 / self._white)
        return self._picture.copy()


@lru_cache(maxsize=4)
def _build(implant: ImplantSettings) -> tuple[PhospheneModel, float]:
    """The model, and the brightness drawn as white: its peak with every electrode at full."""
    keys = implant.model_dump(exclude={"name", "model"})
    model = PhospheneModel(implant.name, implant.model, **keys)
    full = np.zeros(len(model.electrode_names))
    full[place(implant).driven_index] = 1
    # An array outside the field stays dark: white is never less than one electrode's own peak.
    return model, max(float(model.render(full).max()), 1.0)
