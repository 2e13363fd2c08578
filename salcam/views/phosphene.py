"""The simulator behind a panel of phosphenes."""

import math

from salcam.config import Config
from salcam.core.result import Result
from salcam.prosthesis.encoding.framing import span_deg
from salcam.prosthesis.encoding.strategies import OwnStrategy
from salcam.prosthesis.implants.electrodes import place
from salcam.prosthesis.inputs import as_gaze
from salcam.prosthesis.simulator import CENTRE, Sight, Simulator, same_simulation


class PhospheneView:
    """Steps a simulator once for each result, however many views read it."""

    def __init__(self, send: OwnStrategy | None = None) -> None:
        self._send = send
        self._simulator: Simulator | None = None
        self._config: Config | None = None
        self._result: Result | None = None
        self.gaze = CENTRE
        """Where the wearer last looked; a blink does not move it."""
        self._sight: Sight | None = None

    def simulator(self, config: Config) -> Simulator:
        """Built on first use, so that the other views never wait for an implant's model."""
        if self._simulator and config is self._config:
            return self._simulator
        if self._simulator is None:
            self._simulator = Simulator(config, send=self._send)
        elif self._config and not same_simulation(config, self._config):
            self._simulator.configure(config)
            self._sight = None
        self._config, self._array_width_deg = config, span_deg(place(config.implant))[0]
        return self._simulator

    def sight(self, result: Result, config: Config, gaze: tuple[float, float] | None) -> Sight:
        """A result is simulated again only if the gaze or the simulation's settings change."""
        simulator, gaze = self.simulator(config), as_gaze(gaze) or self.gaze
        if self._sight is None or result is not self._result or gaze != self.gaze:
            self._sight = simulator.step(result, gaze=gaze)
            self._result, self.gaze = result, gaze
        return self._sight

    @property
    def field_deg(self) -> float:
        """The width of the last sight's percept."""
        assert self._simulator
        return self._simulator.field_deg

    def note(self) -> str:
        """The last percept's width, and how much wider things are in it than in the world."""
        assert self._config and self._sight
        window, fov_deg = self._sight.window, self._config.stimulation.camera_fov_deg
        half = math.atan((window.right - window.left) * math.tan(math.radians(fov_deg) / 2))
        times = self._array_width_deg / math.degrees(2 * half)
        return f"{self.field_deg:.3g}° wide, magnification {times:.{2 if times < 0.95 else 1}f}"
