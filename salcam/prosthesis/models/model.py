"""From electrode currents to the percept."""

from typing import Any

import numpy as np
from pydantic import ValidationError

from salcam.core.errors import SalcamError
from salcam.prosthesis.implants.electrodes import defaults, place
from salcam.prosthesis.implants.settings import MAX_FIELD_DEG, MAX_SIZE, ImplantSettings
from salcam.prosthesis.models.axon_map import AxonMap
from salcam.prosthesis.models.scoreboard import Scoreboard
from salcam.prosthesis.retina import to_degrees


class PhospheneModel:
    """What the wearer of an implant sees, as pulse2percept's model of the same name gives it.

    One model may serve several threads.

    Parameters
    ----------
    implant : str
        A device's name, as ``salcam devices`` lists them, or a ``ROWSxCOLS`` grid.
    kind : "scoreboard" or "axon-map", optional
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
        Shape (electrodes, 2), in µm from the fovea, after rotation and shift.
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
        # The default field ignores rho and lam, so that changing them does not zoom the percept.
        margin = array.pitch + (300 if self.kind == "axon-map" else 0)
        reach = to_degrees(np.abs(array.xy[array.driven_index]) + margin).max()
        self.field_deg = settings.field_deg or min(float(np.ceil(2 * reach)), MAX_FIELD_DEG)
        self._predict = (
            Scoreboard(array.xy, self.rho, self.field_deg, self.size)
            if self.kind == "scoreboard"
            else AxonMap(
                array.xy, self.rho, self.lam, self.field_deg, self.size, settings.eye == "left"
            )
        )

    def render(self, currents: np.ndarray) -> np.ndarray:
        """Predict the percept of one stimulus.

        Parameters
        ----------
        currents : array of shape (electrodes,)
            One current for each of ``electrode_names``, in any unit.

        Returns
        -------
        numpy.ndarray
            ``float32``, shape (size, size), row 0 at the top of the visual field. It is in the
            unit of the currents, neither scaled nor clipped.
        """
        currents = np.array(np.squeeze(currents), np.float32, ndmin=1)
        if currents.shape != (len(self.electrode_names),):
            raise SalcamError(
                f"This implant takes a flat list of {len(self.electrode_names)} currents, "
                f"not an array of shape {currents.shape}."
            )
        if not np.isfinite(currents).all():
            raise SalcamError("Every current must be a finite number.")
        return self._predict(currents)
