"""Settings of keyframes and tracking."""

from pydantic import Field

from salcam.core.settings import Settings


class TrackingSettings(Settings):
    keyframe_interval_s: float = Field(
        0.125, ge=0, le=10, description="Frame time between keyframes; 0 makes every frame one."
    )
    smoothing_s: float = Field(
        0.05, ge=0, le=2, description="Time constant with which a new mask is blended in."
    )
    favour_followed: bool = Field(
        True, description="While the camera follows one object, leave out those it sweeps past."
    )
