"""Every setting, by section."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self, get_args

from pydantic import Field, ValidationError

from salcam.config import file as config_file
from salcam.config.errors import bad_value, unknown_key
from salcam.core.errors import SalcamError
from salcam.core.settings import Settings
from salcam.media.settings import OutputSettings
from salcam.prosthesis.settings import ImplantSettings, StimulationSettings
from salcam.refine.settings import RefinerSettings
from salcam.saliency.settings import SaliencySettings
from salcam.tracking.settings import TrackingSettings
from salcam.views.settings import ViewSettings

Stage = Literal["histogram", "dictionary", "initial", "refined"]


class PipelineSettings(Settings):
    stage: Stage = Field(
        "refined", description="Stop at this stage: histogram, dictionary, initial or refined."
    )


class Config(Settings):
    """The settings in force. ``Config()`` holds the defaults."""

    pipeline: PipelineSettings = Field(default_factory=PipelineSettings)
    saliency: SaliencySettings = Field(default_factory=SaliencySettings)
    refiner: RefinerSettings = Field(default_factory=RefinerSettings)
    tracking: TrackingSettings = Field(default_factory=TrackingSettings)
    view: ViewSettings = Field(default_factory=ViewSettings)
    implant: ImplantSettings = Field(default_factory=ImplantSettings)
    stimulation: StimulationSettings = Field(default_factory=StimulationSettings)
    output: OutputSettings = Field(default_factory=OutputSettings)

    @property
    def analysis(self) -> tuple[Settings, ...]:
        """The sections that a pipeline's results depend on."""
        return self.pipeline, self.saliency, self.refiner, self.tracking

    def value(self, name: str) -> Any:
        """The setting ``section.key``, as a file holds it."""
        section, key = name.split(".")
        return getattr(self, section).model_dump(mode="json")[key]

    def updated(self, changes: Mapping[str, Any]) -> Self:
        """Return a copy with ``{"section.key": value}`` changed, or raise SalcamError."""
        values = self.model_dump(exclude_unset=True)
        fields = {
            f"{name}.{key}": field
            for name, section in self
            for key, field in type(section).model_fields.items()
        }
        for name, value in changes.items():
            if name not in fields:
                raise SalcamError(unknown_key(name, list(fields)))
            section, key = name.split(".")
            values.setdefault(section, {})[key] = _normalised(value, fields[name].annotation)
        try:
            return self.model_validate(values)
        except ValidationError as error:
            raise SalcamError(bad_value(error, fields)) from None

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a YAML file or a replay's record. Settings left out keep their defaults."""
        try:
            return cls().updated(config_file.read(Path(path), cls.model_fields))
        except SalcamError as error:
            raise SalcamError(f"{path}: {error}") from None

    def to_yaml(self) -> str:
        """Every setting with its comment, as ``load`` reads it."""
        return config_file.dump(self)


ConfigLike = Config | str | os.PathLike[str] | None


def as_config(config: ConfigLike) -> Config:
    """Turn a ``config`` argument into a Config: None gives the defaults, and a path is loaded."""
    if config is None:
        return Config()
    if isinstance(config, Config):
        return config
    if isinstance(config, str | os.PathLike):
        return Config.load(config)
    raise SalcamError(
        f"config must be a Config, a YAML file's path or None, not {type(config).__name__}. "
        'To change a setting, pass Config().updated({"section.key": value}).'
    )


def _normalised(value: Any, annotation: Any) -> Any:
    """Take a choice in any case, and ``none`` for null where a setting may be null."""
    if not isinstance(value, str):
        return value
    word, options = value.lower(), get_args(annotation)
    if type(None) in options and word in ("none", "null"):
        return None
    return word if any(word in (option, *get_args(option)) for option in options) else value
