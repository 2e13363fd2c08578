"""The stimulus over time: the device's update rate, its brightness steps, and dropout."""

import math

import numpy as np

from salcam.core.resize import Window
from salcam.core.result import Result
from salcam.prosthesis.encoding.flash_guard import FlashGuard
from salcam.prosthesis.encoding.framing import WHOLE_FRAME, Framing
from salcam.prosthesis.encoding.settings import EncodingSettings
from salcam.prosthesis.encoding.strategies import OwnStrategy, encode
from salcam.prosthesis.implants.electrodes import defaults, place
from salcam.prosthesis.implants.settings import ImplantSettings

_CLOCK_SLACK_S = 0.001  # video files round their times to the millisecond


class Encoder:
    """Samples a stream at the device's rate, on frame time, and holds the levels in between.

    ``send`` takes the place of ``settings.send``.
    """

    def __init__(
        self, implant: ImplantSettings, settings: EncodingSettings, send: OwnStrategy | None = None
    ) -> None:
        self._own_strategy = send
        self.configure(implant, settings)
        self.reset()

    @property
    def window(self) -> Window:
        """The part of the frame that the present levels come from. It may reach past the frame."""
        return Window(*self._window.tolist())

    def configure(self, implant: ImplantSettings, settings: EncodingSettings) -> None:
        """Change the settings. The next frame is sampled, and the zoom goes on from where it is."""
        self.array = place(implant)
        self._driven = self.array.driven_index
        self._settings = settings
        self._framing = Framing(self.array, settings)
        device_rate = defaults(implant.name, self.array).rate_hz
        self._rate_hz = device_rate if settings.rate_hz is None else settings.rate_hz
        # One order for each seed, so that more dropout only ever adds to the same dead electrodes.
        order = np.random.default_rng(settings.seed).permutation(self._driven)
        self._dead = order[: round(settings.dropout * len(order))]
        self._held: np.ndarray | None = None
        self._send = self._own_strategy or settings.send

    def reset(self) -> None:
        """Forget the earlier frames."""
        self._held, self._window = None, WHOLE_FRAME
        self._time_s = self._sampled_s = -math.inf

    def step(self, result: Result, gaze: tuple[float, float]) -> np.ndarray:
        """Each electrode's level, ``float32`` in [0, 1]. The caller must not change it."""
        now = result.frame.time_s
        if self._held is None or self._is_due(now):
            window = self._framing.window(result, gaze, self._window, now - self._sampled_s)
            self._held = self._guarded(self._sample(result, window), now)
            self._window, self._sampled_s = window, now
        self._time_s = now
        return self._held

    def _is_due(self, now: float) -> bool:
        if not self._rate_hz or now == self._time_s:
            return True
        pulse, last = ((t + _CLOCK_SLACK_S) * self._rate_hz for t in (now, self._sampled_s))
        return math.floor(pulse) > math.floor(last)

    def _guarded(self, levels: np.ndarray, now: float) -> np.ndarray:
        if self._send != "auto" or not self._settings.flash_guard:
            return levels
        if self._held is None or now == self._time_s:  # on a stopped clock, a delay would not end
            self._guard = FlashGuard(levels)
        return self._guard.step(levels, now)

    def _sample(self, result: Result, window: np.ndarray) -> np.ndarray:
        wanted = encode(self._send, self._framing.patches, result, window, self._settings.fallback)
        steps = self._settings.levels - 1
        levels = np.zeros(len(self.array.names), np.float32)
        # The extra 1e-3 keeps an even picture that lies just between two levels on one of them.
        levels[self._driven] = np.floor(wanted * steps + 0.501) / steps
        levels[self._dead] = 0
        return levels
