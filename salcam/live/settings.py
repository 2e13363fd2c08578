"""The settings that the page may change, and the models that they need."""

import threading
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from salcam.config import Config
from salcam.core.errors import SalcamError
from salcam.live.newest import Newest
from salcam.prosthesis.implants import CUSTOM, IMPLANTS
from salcam.prosthesis.implants.electrodes import defaults, place

SECTIONS = "view", "implant", "stimulation"
"""None of these holds a path."""
GRIDS = "10x10", "16x16", "32x32"


class _Ready(NamedTuple):
    config: Config
    device_defaults: dict[str, Any]
    """The device's own values, which hold where a setting is null."""


class SessionSettings:
    """A change is ``wanted`` at once, and ``ready`` when its implant model has been built.

    The frame loop draws with the ready settings, so it never waits for a model.
    """

    def __init__(self, config: Config, report: Callable[[str], None]) -> None:
        self.wanted = config
        self.ready: _Ready | None = None
        self._first, self._report = config, report
        self._to_build: Newest[Config] = Newest()
        self._lock = threading.Lock()
        self._tunings: dict[str, dict[str, Any]] = {}
        """By device, what its own settings were when it was last shown."""

    @property
    def ready_config(self) -> Config:
        return self.ready.config if self.ready else self._first

    @property
    def building(self) -> bool:
        return self.ready_config is not self.wanted

    def change(self, changes: Mapping[str, Any]) -> None:
        """Ask for ``{"section.key": value}``. Returns at once, or raises SalcamError."""
        for key in changes:
            if key.partition(".")[0] not in SECTIONS:
                raise SalcamError(f"The page can change only {', '.join(SECTIONS)} settings.")
        with self._lock:
            self.wanted = self.wanted.updated({**self._tuning_for(changes), **changes})
            self._to_build.put(self.wanted)

    def _tuning_for(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        """Each device keeps for itself the implant's settings that are null by default.

        Another device's model or spread would give a blur or a speck.
        """
        implant = self.wanted.implant
        if (name := changes.get("implant.name", implant.name)) == implant.name:
            return {}
        keys = [key for key, field in type(implant).model_fields.items() if field.default is None]
        tuning = self._tunings[implant.name] = {f"implant.{k}": getattr(implant, k) for k in keys}
        return self._tunings.get(name, dict.fromkeys(tuning))

    def build_until(self, stopped: threading.Event) -> None:
        """Build what is asked for until ``stopped``. Of many quick changes, only the last."""
        self.ready = _build(self._first)
        while not stopped.is_set():
            if config := self._to_build.take(0.1):
                try:
                    self.ready = _build(config)
                except SalcamError as error:
                    self._report(str(error))
                    with self._lock:
                        if self.wanted is config:
                            self.wanted = self.ready.config

    def values(self) -> dict[str, Any]:
        """The settings as the page shows them."""
        device_defaults = self.ready.device_defaults if self.ready else {}
        given = {key: value for key, value in _simple(self.wanted).items() if value is not None}
        return _simple(self.wanted) | device_defaults | given

    def changed(self) -> dict[str, Any]:
        """The settings that differ from those that the session began with."""
        return dict(_simple(self.wanted).items() - _simple(self._first).items())

    def schema(self) -> dict[str, Any]:
        """Each setting's bounds, choices and description, as JSON Schema gives them."""
        fields = {}
        for name in SECTIONS:
            schema = type(getattr(self._first, name)).model_json_schema()
            for key, field in schema["properties"].items():
                first, *others = field.pop("anyOf", [{}])
                nullable = {"type": "null"} in others
                fields[f"{name}.{key}"] = field | first | {"nullable": nullable}
        described = {name: each.description for name, each in IMPLANTS.items()}
        given = self._first.implant.name
        for name in *GRIDS, given:
            described.setdefault(
                name, "Your own array" if name == CUSTOM else f"{name.replace('x', '×')} grid"
            )
        fields["implant.name"] |= {
            "enum": list(described),
            "choices": {name: text.partition(": ")[0] for name, text in described.items()},
            "about": {name: text.partition(": ")[2] for name, text in described.items()},
        }
        return fields


def _simple(config: Config) -> dict[str, Any]:
    return {
        f"{name}.{key}": value
        for name in SECTIONS
        for key, value in getattr(config, name)
        if isinstance(value, str | int | float | None)
    }


def _build(config: Config) -> _Ready:
    from salcam.views.renderer import Renderer

    Renderer.prepare(config)
    own = defaults(config.implant.name, place(config.implant))
    values = {
        "implant.model": own.model,
        "implant.rho": own.rho,
        "stimulation.rate_hz": own.rate_hz,
    }
    return _Ready(config, values)
