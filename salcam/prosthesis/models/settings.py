"""Settings of how the percept changes over time."""

from pydantic import Field

from salcam.core.settings import Settings


class FadingSettings(Settings):
    fading: bool = Field(False, description="Whether phosphenes fade under steady stimulation.")
    fade_s: float = Field(1, ge=0.01, le=600, description="Time constant of fading.")
    recovery_s: float = Field(2, ge=0.01, le=600, description="Time constant of recovery.")
