"""The simulator behind a panel of phosphenes."""

from salcam.config import Config
from salcam.core.result import Result
from salcam.prosthesis.encoding.strategies import OwnStrategy
from salcam.prosthesis.inputs import as_gaze
from salcam.prosthesis.simulator import Sight, Simulator, same_simulation


class PhospheneView:
    """Steps a simulator once for each result, however many views read it."""

    def __init__(self, send: OwnStrategy | None = None) -> None:
        self._send = send
        self._simulator: Simulator | None = None
        self._config: Config | None = None
        self._result: Result | None = None
        self._gaze: tuple[float, float] | None = None
        self._sight: Sight | None = None

    def simulator(self, config: Config) -> Simulator:
        """Built on first use, so that the other views never wait for an implant's model."""
        if self._simulator is None:
            self._simulator = Simulator(config, send=self._send)
        elif self._config and not same_simulation(config, self._config):
            self._simulator.configure(config)
            self._sight = None
        self._config = config
        return self._simulator

    def sight(self, result: Result, config: Config, gaze: tuple[float, float] | None) -> Sight:
        """A result is simulated again only if the gaze or the simulation's settings change."""
        simulator, gaze = self.simulator(config), as_gaze(gaze)
        if self._sight is None or result is not self._result or gaze != self._gaze:
            self._sight = simulator.step(result, gaze=gaze)
            self._result, self._gaze = result, gaze
        return self._sight
