"""Running again from a record: its options, and how this run differs from it."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field, ValidationError

from salcam.config.record_file import damaged, find_network, read_record
from salcam.core.errors import SalcamError
from salcam.media.names import listed
from salcam.replay.choices import read_points
from salcam.replay.options import FPS_RANGE, Options
from salcam.replay.places import from_place

_Text = Annotated[str, Field(pattern=r"^[^\x00]+$")]


class _RecordedOptions(BaseModel, extra="forbid", defer_build=True):
    choose: list[str] = []
    mask: _Text | None = None
    fps: float | None = Field(None, ge=FPS_RANGE[0], le=FPS_RANGE[1])
    gaze: _Text | None = None
    vary: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}
    stimulus: _Text | None = None


class _RecordedInput(BaseModel, defer_build=True):
    name: str
    sha256: str | None = None
    mask_sha256: str | None = None
    gaze_sha256: str | None = None


class Rerun(BaseModel, defer_build=True):
    """What a rerun needs of a record."""

    path: Path
    version: str
    networks: dict[str, str | None]
    options: _RecordedOptions
    inputs: list[_RecordedInput]

    @classmethod
    def read(cls, path: Path) -> Self | None:
        """None if the file is not a record."""
        record = read_record(path)
        try:
            return cls.model_validate({**record, "path": path}) if record else None
        except ValidationError as error:
            part = ".".join(map(str, error.errors()[0]["loc"]))
            raise SalcamError(f"{path}: {damaged(f'{part} is wrong')}") from None

    def completed(self, given: Options, source: Path) -> Options:
        """The options ``given``, with the recorded ones for those that are not."""
        old = self.options
        vary = {
            key: [find_network(v, self.path) if key == "refiner.model" else v for v in values]
            for key, values in old.vary.items()
        }
        return replace(
            given,
            choose=given.choose or read_points(old.choose),
            mask=given.mask or self._find("--mask", old.mask, source),
            fps=given.fps or old.fps,
            gaze=given.gaze or self._find("--gaze", old.gaze, source),
            vary=given.vary or vary,
            stimulus=given.stimulus or (Path(old.stimulus) if old.stimulus and vary else None),
        )

    def differences(self, plan: dict[str, Any]) -> list[str]:
        """Why this run's outputs may not be the recorded run's, though nobody asked for that."""
        now, notes = Rerun(path=self.path, **plan), []
        if now.version != self.version:
            notes.append(f"was made by version {self.version:.40}, and this is {now.version}")
        if set(now.networks.values()) != set(self.networks.values()):
            notes.append(
                f"was made with another network: {self._networks()}, not {now._networks()}"
            )
        for key, what in ("sha256", "input"), ("mask_sha256", "mask"), ("gaze_sha256", "gaze"):
            known = {getattr(each, key) for each in self.inputs}
            if other := [each.name for each in now.inputs if getattr(each, key) not in known]:
                notes.append(f"was made from another {what} than that of {listed(other)}")
        if len(now.inputs) < len(self.inputs):
            notes.append(f"lists {len(self.inputs)} inputs, and this run has {len(now.inputs)}")
        return [f"{self.path} {note}. The outputs may differ." for note in notes]

    def _networks(self) -> str:
        named = [f"{name} ({digest!s:.8})" for name, digest in self.networks.items()]
        return listed(named) or "none"

    def _find(self, option: str, place: str | None, source: Path) -> Path | None:
        path = from_place(place, self.path, source) if place else None
        if path and not path.exists():
            raise SalcamError(
                f"{self.path} was made with {option} {place}, which is not found. "
                f"Give {option} with the place where it is now."
            )
        return path
