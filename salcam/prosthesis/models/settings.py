"""Settings of the pulses that carry the levels, and of how the percept changes over time."""

from typing import Literal

from pydantic import Field

from salcam.core.settings import Settings

MAX_FREQUENCY_HZ = 5000
MIN_PHASE_MS, MAX_PHASE_MS = 0.01, 10

Wearer = Literal["s1", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9"]


class PulseSettings(Settings):
    """Only the biphasic and Dynaphos models read these."""

    coding: Literal["amplitude", "frequency"] = Field(
        "amplitude", description="What a level sets in the pulses: amplitude or frequency."
    )
    amplitude: float = Field(
        3, ge=0.1, le=20, description="Amplitude at full level, in thresholds (biphasic)."
    )
    min_amplitude: float = Field(
        1, ge=0, le=20, description="Amplitude just above level 0 (biphasic)."
    )
    current_ua: float = Field(
        100, ge=1, le=10000, description="Current at full level, µA (dynaphos)."
    )
    min_current_ua: float = Field(
        40, ge=0, le=10000, description="Current just above level 0 (dynaphos)."
    )
    frequency_hz: float | None = Field(
        None,
        ge=1,
        le=MAX_FREQUENCY_HZ,
        description="Pulses a second at full level; null: the model's own.",
    )
    min_frequency_hz: float = Field(
        0, ge=0, le=MAX_FREQUENCY_HZ, description="Pulses a second just above level 0, where coded."
    )
    phase_ms: float | None = Field(
        None,
        ge=MIN_PHASE_MS,
        le=MAX_PHASE_MS,
        description="Duration of each of a pulse's two phases; null: the model's own.",
    )


class FadingSettings(Settings):
    fading: bool = Field(False, description="Whether phosphenes fade under steady stimulation.")
    fade_like: Wearer | None = Field(
        None, description="Fade as one Argus II wearer did, s1 to s9; null: as fade_s says."
    )
    fade_s: float | None = Field(
        None, ge=0.01, le=600, description="Time constant of fading; null: fitted to nine wearers."
    )
    recovery_s: float = Field(2, ge=0.01, le=600, description="Time constant of recovery.")


class PerceptSettings(FadingSettings, PulseSettings):
    """All that the step from stimulus to percept reads, beside the implant's settings."""
