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
    colour_pull: bool = Field(
        True, description="Between keyframes, pull the mask's edge onto the frame by its colours."
    )
    favour_followed: bool = Field(
        True, description="While an object moves, or the camera follows it, leave out the scenery."
    )
