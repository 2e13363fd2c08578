"""From a picture to a percept: the one simulator behind the page, replay and Python."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from salcam.config import Config, ConfigLike, as_config
from salcam.core.errors import SalcamError
from salcam.core.frame import ASSUMED_FPS, Frame, as_rgb
from salcam.core.resize import ANALYSIS_SIZE, Window, shrink
from salcam.core.result import Result
from salcam.prosthesis.encoding.encoder import Encoder
from salcam.prosthesis.encoding.strategies import WITHOUT_OBJECT, OwnStrategy
from salcam.prosthesis.inputs import as_gaze, as_map, as_seconds
from salcam.prosthesis.models.perception import Percept, Perception

if TYPE_CHECKING:
    from salcam.pipeline import Pipeline

CENTRE = (0.5, 0.5)


class Sight:
    """One frame as the implant is given it, and as its wearer sees it.

    Attributes
    ----------
    time_s : float
        The frame's time in seconds.
    levels : numpy.ndarray
        ``float32`` in [0, 1], shape (electrodes,): a row of the stimulus CSV, without its time.
        Fading does not change it.
    percept : numpy.ndarray
        ``float32`` in [0, 1], shape (size, size), row 0 at the top of the visual field. 1 is the
        peak with every electrode at full level. It is rendered when first read, which may be
        after later steps.
    grey : numpy.ndarray
        The percept as read-only ``uint8``, as the ``phosphene`` view draws it.
    window : (left, top, right, bottom)
        The part of the frame that the array is given, in shares of its width and height. It may
        reach past the frame, where the electrodes are off.
    """

    def __init__(self, time_s: float, levels: np.ndarray, percept: Percept, window: Window) -> None:
        self.time_s, self.levels, self.window, self._percept = time_s, levels, window, percept
        self._brightness: np.ndarray | None = None

    @property
    def percept(self) -> np.ndarray:
        if self._brightness is None:
            self._brightness = self._percept.brightness()
        return self._brightness

    @property
    def grey(self) -> np.ndarray:
        return self._percept.grey()


class Simulator:
    """Simulates a visual implant on a stream of frames. Use it from one thread at a time.

    Parameters
    ----------
    config : Config, path of a YAML file, or None
        Its ``implant`` and ``stimulation`` sections describe the simulation.
    send : callable, optional
        A strategy of your own, in place of ``stimulation.send``. At each update of the device it
        is given the frame's result, and returns a map that covers the frame, in any form that
        ``step`` takes as ``mask``. An electrode's level is the mean over its patch of that map;
        framing, brightness steps and dropout apply as to any other strategy.

    Examples
    --------
    >>> import numpy as np, salcam
    >>> picture = np.full((480, 800, 3), 90, np.uint8)
    >>> mask = np.zeros((480, 800), bool)
    >>> mask[:240, :400] = True
    >>> sight = salcam.Simulator().step(picture, mask=mask)
    >>> int((sight.levels > 0.5).sum()), sight.percept.shape
    (15, (256, 256))
    """

    def __init__(self, config: ConfigLike = None, *, send: OwnStrategy | None = None) -> None:
        if send is not None and not callable(send):
            raise SalcamError(
                f"send must be a function from a result to a map, not {send!r:.60}. "
                "To choose one of salcam's strategies, set stimulation.send."
            )
        self._config = config = as_config(config)
        self._has_own_strategy = send is not None
        self._encoder = Encoder(config.implant, config.stimulation, send)
        self._perception = Perception(config.implant, config.stimulation)
        self._pipeline: Pipeline | None = None
        self._last: Frame | None = None
        self._gaze = CENTRE

    @property
    def electrode_names(self) -> tuple[str, ...]:
        """The electrodes, in the order of ``Sight.levels``."""
        return self._encoder.array.names

    @property
    def field_deg(self) -> float:
        """The percept's width and height in degrees, centred on the fovea."""
        return self._perception.model.field_deg

    def step(
        self,
        frame: Result | Frame | np.ndarray,
        *,
        mask: ArrayLike | None = None,
        gaze: ArrayLike | None = None,
        time_s: float | None = None,
    ) -> Sight:
        """Advance the simulation to the next frame.

        A photo from ``open_source``, a time before the last, or a picture of another size starts
        the simulation afresh.

        Parameters
        ----------
        frame : result of ``Pipeline.process``, frame of ``open_source``, or numpy.ndarray
            An array is ``uint8`` grey, RGB or RGBA. Where there is neither a result nor a mask,
            and the strategy or framing may need the object, a pipeline of the simulator's own
            finds it.
        mask : array of shape (h, w), optional
            The object, in place of salcam's: ``bool``, float in [0, 1], or ``uint8`` from 0 to
            255 (or of 0 and 1 only). It is stretched over the frame, and is object from one half.
        gaze : (x, y), optional
            Where the wearer looks under ``stimulation.framing: gaze``, as shares of the picture's
            width and height from its top left. It may lie off the picture. None or NaN, as in a
            blink, keeps the last point; the first is the centre.
        time_s : float, optional
            Seconds on any clock, in place of the frame's own time. Without it, an array comes
            1/30 s after the frame before.

        Returns
        -------
        Sight
            Its ``levels`` and ``percept``.
        """
        gaze = as_gaze(gaze) or self._gaze
        result = self._as_result(frame, mask, time_s)
        now, last = result.frame, self._last
        if last is None or not _continues(last, now):
            self._restart()
        levels = self._encoder.step(result, gaze)
        elapsed_s = now.time_s - last.time_s if last else 0
        percept = self._perception.step(levels, elapsed_s, now.still)
        self._last, self._gaze = now, gaze
        return Sight(now.time_s, levels.copy(), percept, self._encoder.window)

    def reset(self) -> None:
        """Forget all earlier frames and the gaze, as for a new trial."""
        self._last, self._gaze = None, CENTRE
        if self._pipeline:
            self._pipeline.reset()

    def configure(self, config: ConfigLike) -> None:
        """Change the settings from the next step on.

        The clock, the gaze and the zoom carry on. So does fading, unless the electrodes are
        others or have moved. Settings that are refused leave the simulator as it was.

        Parameters
        ----------
        config : Config, path of a YAML file, or None
            All of the new settings, not only those that change.
        """
        old, new = self._config, as_config(config)
        if not same_simulation(old, new):
            array = self._encoder.array
            self._perception.configure(new.implant, new.stimulation)  # first: it alone can refuse
            self._encoder.configure(new.implant, new.stimulation)
            if not array.same_as(self._encoder.array):
                self._restart()
        if old.analysis != new.analysis:
            self._pipeline = None
        self._config = new

    def _restart(self) -> None:
        self._encoder.reset()
        self._perception.reset()

    def _as_result(
        self, given: Result | Frame | np.ndarray, mask: ArrayLike | None, time_s: float | None
    ) -> Result:
        frame = given.frame if isinstance(given, Result) else given
        if not isinstance(frame, Frame):
            frame = Frame(frame, self._last.time_s + 1 / ASSUMED_FPS if self._last else 0)
        if time_s is not None:  # a photo too is then shown over time, and fades
            frame = Frame(frame.rgb, time_s)
        seconds = as_seconds(frame.time_s)
        if isinstance(given, Result) and mask is None:
            return given if time_s is None else replace(given, frame=Frame(frame.rgb, seconds))

        frame = Frame(as_rgb(frame.rgb), seconds, frame.still)
        if mask is not None:
            found = as_map(mask, frame.rgb, "mask")
        elif self._needs_object():
            return self._analyse(frame)
        else:
            found = np.zeros((ANALYSIS_SIZE, ANALYSIS_SIZE), np.float32)
        return Result(frame, shrink(frame.rgb), found, False, None)

    def _needs_object(self) -> bool:
        settings = self._config.stimulation
        zooms = settings.framing == "zoom"
        return self._has_own_strategy or zooms or settings.send not in WITHOUT_OBJECT

    def _analyse(self, frame: Frame) -> Result:
        if self._pipeline is None:
            from salcam.pipeline import Pipeline  # loads ONNX Runtime, which masks do not need

            self._pipeline = Pipeline(self._config)
        return self._pipeline.process(frame)


def same_simulation(one: Config, other: Config) -> bool:
    """Whether two configurations agree in every setting of the simulation."""
    return (one.implant, one.stimulation) == (other.implant, other.stimulation)


def _continues(last: Frame, frame: Frame) -> bool:
    video = not (last.still or frame.still)
    return video and frame.time_s >= last.time_s and frame.rgb.shape == last.rgb.shape
