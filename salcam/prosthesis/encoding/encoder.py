"""The electrodes' levels over time: rate, brightness steps, dropout and fading."""

import math

import numpy as np

from salcam.core.result import Result
from salcam.prosthesis.encoding.framing import Framing
from salcam.prosthesis.encoding.strategies import encode
from salcam.prosthesis.implants.electrodes import defaults, place
from salcam.prosthesis.settings import ImplantSettings, StimulationSettings

_CLOCK_SLACK_S = 0.001  # video files round their times to the millisecond


class Stimulator:
    """Runs on frame time. A photo, or a time before the last, starts it afresh."""

    def __init__(self, implant: ImplantSettings, settings: StimulationSettings) -> None:
        array = place(implant)
        self.electrode_names = array.names
        self._driven = array.driven_index
        self._settings = settings
        self._framing = Framing(array, settings)
        own_rate = defaults(implant.name, array).rate_hz
        self._rate_hz = own_rate if settings.rate_hz is None else settings.rate_hz
        # One order for each seed, so that more dropout only ever adds to the same dead ones.
        order = np.random.default_rng(settings.seed).permutation(self._driven)
        self._dead = order[: round(settings.dropout * len(order))]
        self._held = np.zeros(len(array.names), np.float32)
        self._faded = np.zeros(len(array.names))
        self._time_s = math.inf
        self._sampled_s = -math.inf

    def advance(self, result: Result, gaze: tuple[float, float]) -> np.ndarray:
        """Each electrode's level at this frame: ``float32`` in [0, 1]."""
        now = result.frame.time_s
        if result.frame.still or now < self._time_s:
            self._faded[:] = 0
            self._sampled_s = -math.inf
        elif self._settings.fading:
            self._fade(now - self._time_s)
        if self._is_due(now):
            self._sample(result, gaze, now - self._sampled_s)
            self._sampled_s = now
        self._time_s = math.inf if result.frame.still else now
        return np.maximum(self._held - self._faded, 0).astype(np.float32)

    def _is_due(self, now: float) -> bool:
        if not self._rate_hz or self._sampled_s == -math.inf or now == self._time_s:
            return True
        pulse, last = (int((t + _CLOCK_SLACK_S) * self._rate_hz) for t in (now, self._sampled_s))
        return pulse > last

    def _sample(self, result: Result, gaze: tuple[float, float], elapsed_s: float) -> None:
        window = self._framing.window(result, gaze, elapsed_s)
        wanted = encode(self._settings.send, self._framing.patches, result, window)
        steps = self._settings.levels - 1
        # The extra 1e-3 keeps an even picture that lies just between two levels on one of them.
        self._held[self._driven] = np.floor(wanted * steps + 0.501) / steps
        self._held[self._dead] = 0

    def _fade(self, elapsed_s: float) -> None:
        """Adaptation creeps towards the level held; only what exceeds it is seen."""
        rising = self._held > self._faded
        time_constant = np.where(rising, self._settings.fade_s, self._settings.recovery_s)
        self._faded = self._held + (self._faded - self._held) * np.exp(-elapsed_s / time_constant)
