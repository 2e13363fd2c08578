"""The percept over time: fading, then the spatial model, on a fixed scale of brightness."""

from collections.abc import Callable
from functools import cached_property, lru_cache, partial

import cv2
import numpy as np

from salcam.prosthesis.implants.electrodes import place
from salcam.prosthesis.implants.settings import ImplantSettings
from salcam.prosthesis.models.biphasic import brightness
from salcam.prosthesis.models.dynaphos import Cortex, Dynaphos, Tissue
from salcam.prosthesis.models.fading import Fading
from salcam.prosthesis.models.model import PhospheneModel
from salcam.prosthesis.models.pulses import OWN_PULSES, Coding
from salcam.prosthesis.models.settings import PerceptSettings, PulseSettings


class Percept:
    """One percept, rendered when first read. ``white`` is the model's output that counts as 1."""

    def __init__(self, render: Callable[[], np.ndarray], white: float) -> None:
        self._predict, self._gain = render, 255 / white

    def grey(self) -> np.ndarray:
        """``uint8``, (size, size). Read-only, because frames that hold one percept share it."""
        return self._grey

    def brightness(self) -> np.ndarray:
        """``float32`` in [0, 1], (size, size). Times 255, it rounds to ``grey``."""
        return np.minimum(np.abs(self._unscaled) * np.float32(self._gain) / np.float32(255), 1)

    @cached_property
    def _unscaled(self) -> np.ndarray:
        return self._predict()

    @cached_property
    def _grey(self) -> np.ndarray:
        grey = cv2.convertScaleAbs(self._unscaled, alpha=self._gain)
        grey.flags.writeable = False
        return grey


class Perception:
    """Turns a stream of stimuli into percepts."""

    def __init__(self, implant: ImplantSettings, settings: PerceptSettings) -> None:
        self.configure(implant, settings)
        self.reset()

    def configure(self, implant: ImplantSettings, settings: PerceptSettings) -> None:
        """Change the settings, and keep the adaptation: ``reset`` too if the array is another."""
        pulses = PulseSettings(**settings.model_dump(include=set(PulseSettings.model_fields)))
        self.model, self._coding, self._white = _prepare(implant, pulses)
        self._settings = settings
        self._last: tuple[np.ndarray, Percept] | None = None

    def reset(self) -> None:
        """Forget the earlier stimuli."""
        self._fading = Fading()
        self._cortex: Cortex | None = None

    def step(self, levels: np.ndarray, elapsed_s: float, still: bool = False) -> Percept:
        """The percept when ``levels`` begin, ``elapsed_s`` after the last ones did."""
        coding, fading = self._coding, self._settings.fading
        if coding and isinstance(spatial := self.model.spatial, Dynaphos):
            if self._cortex:
                self._cortex.step(levels, elapsed_s, coding, fading)
            else:
                # Only habituation needs a start from rest; a photo would then stay dark.
                self._cortex = Cortex(levels, coding, settled=still or not fading)
            state = self._cortex.tissue.phosphenes()
            render = partial(spatial.draw, *state)
        else:
            state = levels, self._fading.step(levels, elapsed_s, self._settings)
            render = partial(_render, self.model, coding, *state)
        shown = np.concatenate(state)
        if self._last is None or not np.array_equal(shown, self._last[0]):
            self._last = shown, Percept(render, self._white)
        return self._last[1]


def _render(
    model: PhospheneModel, coding: Coding | None, levels: np.ndarray, faded: np.ndarray
) -> np.ndarray:
    if coding is None:
        return model.render(faded)
    # Fading dims a phosphene to nothing. Weaker pulses would only shrink it.
    return model.spatial(coding(levels)._replace(gain=faded / np.maximum(levels, 1e-9)))


@lru_cache(maxsize=4)
def _prepare(
    implant: ImplantSettings, pulses: PulseSettings
) -> tuple[PhospheneModel, Coding | None, float]:
    """The model, its coding, and the brightness drawn as white: its peak at full levels."""
    model = _build(implant)
    coding = Coding(model.kind, pulses) if model.kind in OWN_PULSES else None
    full = np.zeros(len(model.electrode_names))
    full[place(implant).driven_index] = 1
    if coding and model.kind == "dynaphos":
        Tissue(len(full)).advance(coding(full), 1, False)  # compiles before the first frame
        return model, coding, 1.0
    # An array outside the field stays dark: white is never less than one electrode's own peak.
    least = float(brightness(coding(full)).max()) if coding else 1.0
    return model, coding, max(float(_render(model, coding, full, full).max()), least)


@lru_cache(maxsize=4)
def _build(implant: ImplantSettings) -> PhospheneModel:
    keys = implant.model_dump(exclude={"name", "model"})
    return PhospheneModel(implant.name, implant.model, **keys)
