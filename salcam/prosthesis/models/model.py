"""From electrode currents to the percept."""

from typing import Any

import numpy as np
from pydantic import ValidationError

from salcam.core.errors import SalcamError
from salcam.prosthesis.implants.electrodes import defaults, place
from salcam.prosthesis.implants.settings import MAX_FIELD_DEG, ImplantSettings
from salcam.prosthesis.models.axon_map import AxonMap
from salcam.prosthesis.models.scoreboard import Scoreboard
from salcam.prosthesis.retina import to_degrees

MAX_SIZE = 1024
"""The most pixels along a percept's side."""


class PhospheneModel:
    """What the wearer of an implant sees, as pulse2percept's model of the same name gives it.

    ``implant`` is a device's name or a ``ROWSxCOLS`` grid, and ``kind`` is "scoreboard" or
    "axon-map". The percept is ``size`` pixels and ``field_deg`` degrees wide, centred on the fovea.
    Any other key of the ``implant`` settings may follow, such as ``rho``, ``lam`` (both µm),
    ``rotation_deg`` or ``eye``. What is left out takes the device's own value, and the values in
    force are attributes. One model may serve several threads.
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
        own = defaults(settings.name, array)
        self.electrode_names = array.names
        self.electrode_xy = array.xy.copy()
        """(n, 2) µm from the fovea, after rotation and shift."""
        self.kind = settings.model or own.model
        self.rho = settings.rho or own.rho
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
        """The unscaled ``float32`` (size, size) percept of one current per ``electrode_names``."""
        currents = np.array(np.squeeze(currents), np.float32, ndmin=1)
        if currents.shape != (len(self.electrode_names),):
            raise SalcamError(
                f"This implant takes a flat list of {len(self.electrode_names)} currents, "
                f"not an array of shape {currents.shape}."
            )
        if not np.isfinite(currents).all():
            raise SalcamError("Every current must be a finite number.")
        return self._predict(currents)
