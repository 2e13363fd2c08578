"""What a replay is asked for, beyond its settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from salcam.replay.choices import Point

FPS_RANGE = 0.01, 1000


@dataclass(frozen=True)
class Options:
    """Each is the command's option of that name."""

    choose: Sequence[Point] = ()
    mask: Path | None = None
    fps: float | None = None
    gaze: Path | None = None
    vary: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """Each varied setting's values."""
    stimulus: Path | None = None

    @property
    def leave_record(self) -> bool:
        return bool(self.mask or self.fps or self.gaze or self.vary or self.stimulus)
