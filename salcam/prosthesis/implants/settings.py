"""Settings of the implant: its array, where it lies, and the model of its phosphenes."""

from collections import Counter
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from salcam.core.settings import Settings
from salcam.prosthesis.implants.devices import CUSTOM, MAX_ELECTRODES, Kind, check_name, is_cortical

MAX_FIELD_DEG = 120
MAX_SIZE = 1024
"""The most pixels along a percept's side."""
TIME_COLUMN = "time_s"


class Electrode(Settings):
    """One electrode of a user's own array, seen as the wearer sees it: x right, y down."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: str = Field(min_length=1, max_length=64, description="Its column in the stimulus CSV.")
    x: float = Field(ge=-15000, le=15000, description="µm right of the array's origin.")
    y: float = Field(ge=-15000, le=15000, description="µm below the array's origin.")

    @field_validator("name")
    @classmethod
    def _check_column_name(cls, name: str) -> str:
        # Spreadsheets in many countries start a new cell at a semicolon.
        if name == TIME_COLUMN or ";" in name or not name.isprintable():
            raise ValueError(
                f"{name!r} cannot head a column of the stimulus CSV. "
                f"Choose a name other than {TIME_COLUMN}, with no semicolon, tab or line break."
            )
        return name


class ImplantSettings(Settings):
    name: str = Field(
        "argus2", description=f"A name from `salcam devices`, a ROWSxCOLS grid, or {CUSTOM}."
    )
    model: Kind | None = Field(
        None,
        description="scoreboard, axon-map, biphasic, smooth or dynaphos; null: the device's own.",
    )
    rho: float | None = Field(
        None, ge=10, le=3000, description="Spread around an electrode, µm; null: the device's own."
    )
    lam: float = Field(
        500, ge=10, le=5000, description="Spread along an axon, µm (axon-map, biphasic)."
    )
    field_deg: float | None = Field(
        None,
        ge=1,
        le=MAX_FIELD_DEG,
        description="Width of the percept, degrees; null: fits the array.",
    )
    size: int = Field(256, ge=2, le=MAX_SIZE, description="Width of the percept, pixels.")
    x_um: float = Field(0, ge=-10000, le=10000, description="Array's shift right of the fovea, µm.")
    y_um: float = Field(
        0, ge=-10000, le=10000, description="Its shift up the retina (down the percept), µm."
    )
    rotation_deg: float = Field(
        0, ge=-360, le=360, description="Its rotation, clockwise in the percept."
    )
    eye: Literal["right", "left"] = Field("right", description="The implanted eye: right or left.")
    hemisphere: Literal["right", "left"] = Field(
        "right", description="A cortical array's side, right or left; it sees the other field."
    )
    pitch_um: float | None = Field(
        None, ge=10, le=3000, description="Spacing of a ROWSxCOLS grid, µm; null: spans about 20°."
    )
    electrodes: list[Electrode] = Field(
        [],
        max_length=MAX_ELECTRODES,
        description=f"The array named {CUSTOM}, in µm: [{{name: E1, x: 0, y: 0}}, ...].",
    )

    _check_name = field_validator("name")(check_name)

    @model_validator(mode="before")
    @classmethod
    def _default_to_custom(cls, values: Any) -> Any:
        if isinstance(values, dict) and values.get("electrodes"):
            return {"name": CUSTOM, **values}
        return values

    @model_validator(mode="after")
    def _check_electrodes(self) -> Self:
        if self.name == CUSTOM and not self.electrodes:
            raise ValueError(f"The implant '{CUSTOM}' needs a list in implant.electrodes.")
        for name, count in Counter(electrode.name for electrode in self.electrodes).items():
            if count > 1:
                raise ValueError(f"{count} electrodes are named {name!r}: give each its own name.")
        return self

    @model_validator(mode="after")
    def _check_model(self) -> Self:
        if is_cortical(self.name) and self.model not in (None, "dynaphos"):
            raise ValueError(
                f"{self.name} stimulates the cortex, and {self.model} is a model of the retina. "
                "Set implant.model to dynaphos or null."
            )
        if not is_cortical(self.name) and self.model == "dynaphos":
            raise ValueError(
                f"dynaphos is a model of the cortex, and {self.name} stimulates the retina. "
                "Choose the implant orion or utah, or another implant.model."
            )
        return self

    def __hash__(self) -> int:  # built arrays are cached by their settings
        return hash(self.model_dump_json())
