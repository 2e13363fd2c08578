"""Trains of biphasic pulses, and how levels are coded in them."""

from typing import NamedTuple

import numpy as np

from salcam.core.errors import SalcamError
from salcam.prosthesis.models.settings import (
    MAX_FREQUENCY_HZ,
    MAX_PHASE_MS,
    MIN_PHASE_MS,
    PulseSettings,
)

OWN_PULSES = {"biphasic": (20.0, 0.45), "dynaphos": (300.0, 0.17)}
"""The models that take pulses, each with its own frequency in Hz and phase duration in ms."""
_CODED_FREQUENCY_HZ = 60.0  # up to its own 20 Hz, the biphasic model's brightness changes little


class Pulses(NamedTuple):
    """One value of each for every electrode."""

    amplitude: np.ndarray
    frequency_hz: np.ndarray
    phase_ms: np.ndarray
    gain: np.ndarray
    """Scales a retinal phosphene's brightness and nothing else, as fading does."""

    @property
    def on(self) -> np.ndarray:
        return (self.amplitude > 0) & (self.frequency_hz > 0)

    def check(self) -> None:
        """Raise SalcamError unless a stimulator could give these pulses."""
        if min(self.amplitude.min(), self.phase_ms.min()) < 0:
            raise SalcamError("The amplitude and phase_ms of biphasic pulses cannot be negative.")
        if not 0 <= self.frequency_hz.min() <= self.frequency_hz.max() <= MAX_FREQUENCY_HZ:
            raise SalcamError(f"frequency_hz must be from 0 to {MAX_FREQUENCY_HZ}.")
        if not (phases := self.phase_ms[self.on]).size:
            return
        if not MIN_PHASE_MS <= phases.min() <= phases.max() <= MAX_PHASE_MS:
            raise SalcamError(f"phase_ms must be from {MIN_PHASE_MS} to {MAX_PHASE_MS} ms.")
        if (2 * phases * self.frequency_hz[self.on]).max() > 1000:
            raise SalcamError(
                "A pulse's two phases take longer than the time between pulses. "
                "Lower frequency_hz or phase_ms."
            )


class Coding:
    """Turns levels into the pulses of the model ``kind``. A level of 0 gives none."""

    def __init__(self, kind: str, settings: PulseSettings) -> None:
        self._as_frequency = settings.coding == "frequency"
        own_hz, own_phase_ms = OWN_PULSES[kind]
        own_hz = max(own_hz, _CODED_FREQUENCY_HZ) if self._as_frequency else own_hz
        self.frequency_hz = settings.frequency_hz or own_hz
        self.phase_ms = settings.phase_ms or own_phase_ms
        key = "current_ua" if kind == "dynaphos" else "amplitude"
        self._amplitude = getattr(settings, key)
        key = "frequency_hz" if self._as_frequency else key
        self._low = getattr(settings, f"min_{key}")
        self._high = self.frequency_hz if self._as_frequency else self._amplitude
        if self._low > self._high:
            raise SalcamError(
                f"stimulation.min_{key} ({self._low:g}) is above stimulation.{key} "
                f"({self._high:g}). Lower the one or raise the other."
            )
        self(np.ones(1)).check()

    def __call__(self, levels: np.ndarray) -> Pulses:
        on, each = levels > 0, np.ones(len(levels))
        coded = on * (self._low + (self._high - self._low) * levels.astype(float))
        if self._as_frequency:
            return Pulses(on * self._amplitude * each, coded, self.phase_ms * each, each)
        return Pulses(coded, self.frequency_hz * each, self.phase_ms * each, each)
