"""The settings that the page may change, and the renderer that follows them."""

import threading
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from salcam.config import Config
from salcam.core.errors import SalcamError
from salcam.core.frame import Frame
from salcam.core.resize import ANALYSIS_SIZE
from salcam.core.result import Result
from salcam.live.newest import Newest
from salcam.prosthesis.implants import CUSTOM, IMPLANTS
from salcam.prosthesis.implants.electrodes import defaults, place

if TYPE_CHECKING:
    from salcam.views.renderer import Renderer

SECTIONS = "view", "implant", "stimulation"
"""None of these holds a path."""
GRIDS = "10x10", "16x16", "32x32"


class Built(NamedTuple):
    config: Config
    renderer: "Renderer"
    own: dict[str, Any]
    """The device's own values, which hold where a setting is null."""


class Look:
    """Builds each new renderer aside, while the old one goes on drawing."""

    def __init__(self, config: Config, report: Callable[[str], None]) -> None:
        self.wanted = config
        self.built: Built | None = None
        self._first, self._report = config, report
        self._orders: Newest[Config] = Newest()
        self._lock = threading.Lock()

    def change(self, changes: Mapping[str, Any]) -> None:
        """Ask for ``{"section.key": value}``. Returns at once, or raises SalcamError."""
        for key in changes:
            if key.partition(".")[0] not in SECTIONS:
                raise SalcamError(f"The page can change only {', '.join(SECTIONS)} settings.")
        with self._lock:
            self.wanted = self.wanted.updated(changes)
            self._orders.put(self.wanted)

    def follow(self, stopped: threading.Event) -> None:
        """Build what is asked for until ``stopped``. Of many quick changes, only the last."""
        self.built = _build(self._first)
        while not stopped.is_set():
            if config := self._orders.take(0.1):
                try:
                    self.built = _build(config)
                except SalcamError as error:
                    self._report(str(error))
                    with self._lock:
                        if self.wanted is config:
                            self.wanted = self.built.config

    def values(self) -> dict[str, Any]:
        """The settings as the page shows them."""
        own = self.built.own if self.built else {}
        return own | {
            f"{name}.{key}": value
            for name in SECTIONS
            for key, value in getattr(self.wanted, name)
            if isinstance(value, str | int | float)
        }

    def schema(self) -> dict[str, Any]:
        """Each setting's bounds, choices and description, as JSON Schema gives them."""
        fields = {}
        for name in SECTIONS:
            schema = type(getattr(self._first, name)).model_json_schema()
            for key, field in schema["properties"].items():
                fields[f"{name}.{key}"] = field | field.get("anyOf", [{}])[0]
        devices = {name: f"{name.replace('x', '×')} grid" for name in GRIDS}
        devices = {name: each.description for name, each in IMPLANTS.items()} | devices
        first = self._first.implant.name
        devices.setdefault(first, "Your own array" if first == CUSTOM else f"{first} grid")
        fields["implant.name"] |= {"enum": list(devices), "names": devices}
        return fields


def _build(config: Config) -> Built:
    from salcam.views.renderer import Renderer

    # A renderer builds and caches what it needs at its first frame: let a spare one do that.
    blank = np.zeros((ANALYSIS_SIZE, ANALYSIS_SIZE, 3), np.uint8)
    saliency = np.zeros(blank.shape[:2], np.float32)
    Renderer(config).render(Result(Frame(blank), blank, saliency, False, None))
    own = defaults(config.implant.name, place(config.implant))
    values = {
        "implant.model": own.model,
        "implant.rho": own.rho,
        "stimulation.rate_hz": own.rate_hz,
    }
    return Built(config, Renderer(config), values)
