"""How video files are written."""

from typing import Literal

from pydantic import Field

from salcam.core.settings import Settings


class OutputSettings(Settings):
    crf: int = Field(
        23, ge=1, le=51, description="Video compression, 1 to 51: lower is finer and larger."
    )
    preset: Literal["ultrafast", "superfast", "veryfast", "fast", "medium", "slow"] = Field(
        "superfast", description="H.264 effort, ultrafast to slow: slower makes smaller files."
    )
    format: Literal["mp4", "mov", "mkv", "webm", "gif", "png"] = Field(
        "mp4", description="What --vary makes of a video: mp4, mov, mkv, webm, gif or png (frames)."
    )
    sound: bool = Field(True, description="Keep the input's sound in a replayed video.")
