"""From electrode currents to the percept."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import ValidationError

from salcam.core.errors import SalcamError
from salcam.prosthesis.implants.array import ElectrodeArray
from salcam.prosthesis.implants.electrodes import defaults, place
from salcam.prosthesis.implants.settings import MAX_FIELD_DEG, MAX_SIZE, ImplantSettings
from salcam.prosthesis.models.axon_map import AxonMap
from salcam.prosthesis.models.biphasic import BiphasicAxonMap
from salcam.prosthesis.models.bundles import trace_axons
from salcam.prosthesis.models.dynaphos import Dynaphos, Tissue
from salcam.prosthesis.models.pulses import OWN_PULSES, Pulses
from salcam.prosthesis.models.scoreboard import Scoreboard
from salcam.prosthesis.models.smooth import Smooth
from salcam.prosthesis.retina import to_degrees

_MARGIN_UM = {"axon-map": 300, "biphasic": 300, "dynaphos": 30}  # for light past the last patch
_LARGEST = float(np.finfo(np.float32).max)


class PhospheneModel:
    """What the wearer of an implant sees, as pulse2percept's model of the same name gives it.

    ``smooth`` has no counterpart there. One model may serve several threads.

    Parameters
    ----------
    implant : str
        A device's name, as ``salcam devices`` lists them, or a ``ROWSxCOLS`` grid.
    kind : "scoreboard", "axon-map", "biphasic", "smooth" or "dynaphos", optional
        The default is the device's own.
    size : int
        The percept's width and height in pixels, from 2 to 1024.
    **keys
        Any other ``implant`` setting, such as ``rho`` and ``lam`` (µm), ``field_deg`` (the
        percept's width, centred on the fovea), ``rotation_deg`` or ``eye``. What is left out
        takes the device's own value.

    Attributes
    ----------
    electrode_names : tuple of str
    electrode_xy : numpy.ndarray
        Shape (electrodes, 2), in µm from the fovea, after rotation and shift. A cortical
        electrode is given the point of the retina that sees its phosphene.
    kind, rho, lam, size, field_deg
        The values in force.

    Examples
    --------
    >>> import numpy as np, salcam
    >>> model = salcam.PhospheneModel("argus2", "scoreboard", rho=100, size=128)
    >>> model.render(np.ones(len(model.electrode_names))).shape
    (128, 128)
    """

    def __init__(
        self, implant: str = "argus2", kind: str | None = None, *, size: int = 256, **keys: Any
    ) -> None:
        if not isinstance(size, int | np.integer) or not 2 <= size <= MAX_SIZE:
            raise SalcamError(f"size must be a whole number from 2 to {MAX_SIZE}, not {size!r}.")
        try:
            settings = ImplantSettings.model_validate({"name": implant, "model": kind, **keys})
        except ValidationError as error:
            fault = error.errors()[0]
            key = ".".join(map(str, fault["loc"]))
            cause = fault.get("ctx", {}).get("error") or f"{key}: {fault['msg']}."
            raise SalcamError(str(cause)) from None
        array = place(settings)
        device = defaults(settings.name, array)
        self.electrode_names = array.names
        self.electrode_xy = array.xy.copy()
        self.kind = settings.model or device.model
        self.rho = settings.rho or device.rho
        self.lam = settings.lam
        self.size = int(size)
        self.field_deg = settings.field_deg or _fitting_field(array, self.kind)
        self.spatial = self._build(array, settings.eye == "left", device.disc_deg)

    def render(
        self,
        currents: ArrayLike,
        frequency_hz: ArrayLike | None = None,
        phase_ms: ArrayLike | None = None,
    ) -> np.ndarray:
        """Predict the percept of one steady stimulus.

        Parameters
        ----------
        currents : array of shape (electrodes,)
            One current for each of ``electrode_names``. ``biphasic`` takes multiples of the
            threshold, ``dynaphos`` takes µA, and the other kinds take any unit.
        frequency_hz, phase_ms : float or array of shape (electrodes,), optional
            The pulses' frequency, and the duration of each of their two phases. The defaults are
            20 Hz and 0.45 ms for ``biphasic``, and 300 Hz and 0.17 ms for ``dynaphos``. The other
            kinds take neither.

        Returns
        -------
        numpy.ndarray
            ``float32``, shape (size, size), row 0 at the top of the visual field, on
            pulse2percept's scale: only ``dynaphos`` is clipped, to 1. Its percept is that of a
            cortex which has not habituated; ``render_sequence`` follows one that does.
        """
        if self.kind in OWN_PULSES:
            return self.spatial(self._pulses(currents, frequency_hz, phase_ms))
        if frequency_hz is not None or phase_ms is not None:
            raise SalcamError(
                f'The {self.kind} model has no frequency or phase. Choose kind="biphasic".'
            )
        return self.spatial(self._per_electrode(currents, "currents").astype(np.float32))

    def render_sequence(
        self,
        currents: ArrayLike,
        frequency_hz: ArrayLike | None = None,
        phase_ms: ArrayLike | None = None,
    ) -> np.ndarray:
        """Predict the percepts of one stimulus after another, each 20 ms long.

        Under ``dynaphos`` the cortex starts at rest, responds and habituates. The other kinds have
        no memory.

        Parameters
        ----------
        currents : array of shape (steps, electrodes)
        frequency_hz, phase_ms
            As for ``render``, and the same at every step.

        Returns
        -------
        numpy.ndarray
            ``float32``, shape (steps, size, size): the percept at the end of each step.
        """
        rows, count = _as_numbers(currents, "currents"), len(self.electrode_names)
        if rows.ndim != 2 or rows.shape[1] != count:
            raise SalcamError(
                f"A sequence has a row of {count} currents for each step, not shape {rows.shape}."
            )
        tissue = Tissue(count)
        percepts = np.empty((len(rows), self.size, self.size), np.float32)
        for step, row in enumerate(rows):
            if isinstance(self.spatial, Dynaphos):
                tissue.advance(self._pulses(row, frequency_hz, phase_ms), 1, habituates=True)
                percepts[step] = self.spatial.draw(*tissue.phosphenes())
            else:
                percepts[step] = self.render(row, frequency_hz, phase_ms)
        return percepts

    def _build(
        self, array: ElectrodeArray, left_eye: bool, disc_deg: tuple[float, float]
    ) -> Callable[[Any], np.ndarray]:
        grid = self.field_deg, self.size
        match self.kind:
            case "scoreboard":
                return Scoreboard(array.xy, self.rho, *grid)
            case "smooth":
                return Smooth(array, *grid)
            case "dynaphos":
                return Dynaphos(array.xy, *grid)
        along_axons = AxonMap if self.kind == "axon-map" else BiphasicAxonMap
        return along_axons(array.xy, self.rho, self.lam, trace_axons(*grid, left_eye, disc_deg))

    def _pulses(
        self, currents: ArrayLike, frequency_hz: ArrayLike | None, phase_ms: ArrayLike | None
    ) -> Pulses:
        own_hz, own_ms = OWN_PULSES[self.kind]
        pulses = Pulses(
            self._per_electrode(currents, "currents"),
            self._per_electrode(own_hz if frequency_hz is None else frequency_hz, "frequencies"),
            self._per_electrode(own_ms if phase_ms is None else phase_ms, "phase durations"),
            np.ones(len(self.electrode_names)),
        )
        pulses.check()
        return pulses

    def _per_electrode(self, given: ArrayLike, what: str) -> np.ndarray:
        """One number may stand for every electrode's, except for the currents."""
        count = len(self.electrode_names)
        values = np.atleast_1d(_as_numbers(given, what).squeeze())
        if values.shape == (1,) and what != "currents":
            values = values.repeat(count)
        if values.shape != (count,):
            raise SalcamError(
                f"This implant takes a flat list of {count} {what}, "
                f"not an array of shape {values.shape}."
            )
        if not np.abs(values).max() <= _LARGEST:
            raise SalcamError(f"Each of the {what} must be a finite number.")
        return values


def _as_numbers(given: ArrayLike, what: str) -> np.ndarray:
    try:
        return np.asarray(given, float)
    except TypeError, ValueError:
        raise SalcamError(f"The {what} must be numbers, not {given!r:.60}.") from None


def _fitting_field(array: ElectrodeArray, kind: str) -> float:
    """A field that holds the array. It ignores ρ and λ, so that changing them does not zoom."""
    margin = array.pitch + _MARGIN_UM.get(kind, 0)
    reach = to_degrees(np.abs(array.xy[array.driven_index]) + margin).max()
    return min(float(np.ceil(2 * reach)), MAX_FIELD_DEG)
