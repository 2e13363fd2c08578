"""Cortical phosphenes (van der Grinten et al., 2023), by the equations that pulse2percept has.

Current above the rheobase builds an activation, which sets a phosphene's brightness. It also builds
a memory trace, which raises the rheobase: the cortex habituates.
"""

import math

import numpy as np

from salcam.core.jit import kernel
from salcam.prosthesis.implants.cortex import magnification
from salcam.prosthesis.models.gaussians import profiles
from salcam.prosthesis.models.pulses import Coding, Pulses
from salcam.prosthesis.retina import pixel_degrees, to_degrees

_STEP_S = 0.02
_RHEOBASE_UA = 23.9
_TRACE_GAIN, _TRACE_S = 13.95528162, 1967.65520573
_ACTIVATION_S = 0.111111111
# The activation is in µA·s. These are its threshold, and the middle and slope of its sigmoid.
_THRESHOLD, _HALF_BRIGHT, _SLOPE = 0.09141886, 0.10576313, 19.1526425
_EXCITABILITY = 675  # µA/mm²
_SLACK = 1e-3  # in steps: times that are sums of floats fall just short of a step's end
_MAX_STEPS = int(10 * _TRACE_S / _STEP_S)  # by then nothing changes any more


class Tissue:
    """The state of the cortex under each electrode, from rest."""

    def __init__(self, count: int) -> None:
        self._activation, self._trace = np.zeros(count), np.zeros(count)
        self._last_ua = np.zeros(count)

    def settle(self, pulses: Pulses) -> None:
        """Take the state that these pulses lead to without habituation."""
        above = np.maximum(pulses.amplitude - _RHEOBASE_UA, 0)
        self._activation = above * _duty(pulses) * _ACTIVATION_S
        self._last_ua = pulses.amplitude * pulses.on

    def advance(self, pulses: Pulses, steps: int, habituates: bool) -> None:
        """Give these pulses for so many steps of ``_STEP_S``."""
        if not habituates:
            self._trace[:] = 0
        if steps:
            self._last_ua = np.where(pulses.on, pulses.amplitude, self._last_ua)
            state, gain = (self._activation, self._trace), _TRACE_GAIN * habituates
            _integrate(pulses.amplitude, _duty(pulses), gain, min(steps, _MAX_STEPS), *state)

    def phosphenes(self) -> tuple[np.ndarray, np.ndarray]:
        """Each one's brightness, and the last current, which sets its size as it dies away."""
        sigmoid = 1 / (1 + np.exp(-_SLOPE * (self._activation - _HALF_BRIGHT)))
        return sigmoid * (self._activation >= _THRESHOLD), self._last_ua


class Cortex:
    """Runs the fixed steps on frame time. Each takes the highest level given during it."""

    def __init__(self, levels: np.ndarray, coding: Coding, settled: bool) -> None:
        self.tissue = Tissue(len(levels))
        if settled:
            self.tissue.settle(coding(levels))
        self._held = self._highest = levels
        self._into_step = 0.0

    def step(self, levels: np.ndarray, elapsed_s: float, coding: Coding, habituates: bool) -> None:
        self._into_step += elapsed_s / _STEP_S
        if steps := math.floor(self._into_step + _SLACK):
            self.tissue.advance(coding(self._highest), 1, habituates)
            if steps > 1:
                self.tissue.advance(coding(self._held), steps - 1, habituates)
            self._into_step -= steps
            self._highest = self._held
        self._held = levels
        self._highest = np.maximum(self._highest, levels) if self._into_step > _SLACK else levels


class Dynaphos:
    """Draws each phosphene as a round Gaussian in the visual field, cut off at the midline."""

    def __init__(self, electrodes: np.ndarray, field_deg: float, size: int) -> None:
        self._places = to_degrees(electrodes)
        self._mm_per_deg = magnification(np.hypot(*self._places.T))
        self._axis = pixel_degrees(field_deg, size)
        self._own_side = (self._axis > 0) == (self._places[:, :1] > 0)

    def __call__(self, pulses: Pulses) -> np.ndarray:
        """The percept of steady pulses, before the cortex habituates."""
        tissue = Tissue(len(self._places))
        tissue.settle(pulses)
        return self.draw(*tissue.phosphenes())

    def draw(self, brightness: np.ndarray, current_ua: np.ndarray) -> np.ndarray:
        lit = brightness > 0
        sigma = np.sqrt(current_ua[lit] / _EXCITABILITY) / (2 * self._mm_per_deg[lit])
        across = profiles(self._axis, self._places[lit, 0], sigma) * self._own_side[lit]
        down = profiles(self._axis, self._places[lit, 1], sigma)
        down *= brightness[lit, None].astype(np.float32)
        percept = down.T @ across
        return np.minimum(percept, 1, out=percept)


def _duty(pulses: Pulses) -> np.ndarray:
    return pulses.frequency_hz * pulses.phase_ms / 1000


@kernel
def _integrate(
    current_ua: np.ndarray,
    duty: np.ndarray,
    trace_gain: float,
    steps: int,
    activation: np.ndarray,
    trace: np.ndarray,
) -> None:
    for _ in range(steps):
        for i in range(len(trace)):
            effective = max((current_ua[i] - _RHEOBASE_UA - trace[i]) * duty[i], 0.0)
            trace[i] += (trace_gain * effective - trace[i] / _TRACE_S) * _STEP_S
            change = (effective - activation[i] / _ACTIVATION_S) * _STEP_S
            activation[i] = max(activation[i] + change, 1e-30)  # denormal numbers are slow
