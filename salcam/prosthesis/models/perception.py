"""The percept over time: fading, then the spatial model, on a fixed scale of brightness."""

from functools import lru_cache

import cv2
import numpy as np

from salcam.prosthesis.implants.electrodes import place
from salcam.prosthesis.implants.settings import ImplantSettings
from salcam.prosthesis.models.fading import Fading
from salcam.prosthesis.models.model import PhospheneModel
from salcam.prosthesis.models.settings import FadingSettings


class Percept:
    """One percept, rendered when first read. ``white`` is the model's output that counts as 1."""

    def __init__(self, model: PhospheneModel, white: float, levels: np.ndarray) -> None:
        self.levels = levels
        """The effective levels, after fading."""
        self._model, self._gain = model, 255 / white
        # Not cached_property: before Python 3.12, one lock would serve every thread's percepts.
        self._unscaled: np.ndarray | None = None
        self._grey: np.ndarray | None = None

    def grey(self) -> np.ndarray:
        """``uint8``, (size, size). Read-only, because frames that hold one percept share it."""
        if self._grey is None:
            self._grey = cv2.convertScaleAbs(self._render(), alpha=self._gain)
            self._grey.flags.writeable = False
        return self._grey

    def brightness(self) -> np.ndarray:
        """``float32`` in [0, 1], (size, size). Times 255, it rounds to ``grey``."""
        return np.minimum(np.abs(self._render()) * np.float32(self._gain) / np.float32(255), 1)

    def _render(self) -> np.ndarray:
        if self._unscaled is None:
            self._unscaled = self._model.render(self.levels)
        return self._unscaled


class Perception:
    """Turns a stream of stimuli into percepts."""

    def __init__(self, implant: ImplantSettings, settings: FadingSettings) -> None:
        self.configure(implant, settings)
        self.reset()

    def configure(self, implant: ImplantSettings, settings: FadingSettings) -> None:
        """Change the settings, and keep the adaptation: ``reset`` too if the array is another."""
        self.model, self._white = _build(implant)
        self._settings = settings
        self._last: Percept | None = None

    def reset(self) -> None:
        """Forget the earlier stimuli."""
        self._fading = Fading()

    def step(self, levels: np.ndarray, elapsed_s: float) -> Percept:
        """The percept when ``levels`` begin, ``elapsed_s`` after the last ones did."""
        levels = self._fading.step(levels, elapsed_s, self._settings)
        if self._last is None or not np.array_equal(levels, self._last.levels):
            self._last = Percept(self.model, self._white, levels)
        return self._last


@lru_cache(maxsize=4)
def _build(implant: ImplantSettings) -> tuple[PhospheneModel, float]:
    """The model, and the brightness drawn as white: its peak with every electrode at full."""
    keys = implant.model_dump(exclude={"name", "model"})
    model = PhospheneModel(implant.name, implant.model, **keys)
    full = np.zeros(len(model.electrode_names))
    full[place(implant).driven_index] = 1
    # An array outside the field stays dark: white is never less than one electrode's own peak.
    return model, max(float(model.render(full).max()), 1.0)
