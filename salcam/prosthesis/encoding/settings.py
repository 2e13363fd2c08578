"""Settings of the step from picture to stimulus."""

from typing import Literal

from pydantic import Field

from salcam.core.settings import Settings

Send = Literal["auto", "plain", "edges", "saliency", "object", "object+edges"]


class EncodingSettings(Settings):
    send: Send = Field(
        "auto", description="What is sent: auto, plain, edges, saliency, object or object+edges."
    )
    fallback: bool = Field(
        False, description="Whether saliency and object(+edges) show the scene if nothing is found."
    )
    flash_guard: bool = Field(
        True, description="Under auto, an electrode brightens again at most twice a second."
    )
    framing: Literal["fit", "stretch", "gaze", "zoom"] = Field(
        "fit",
        description="fit or stretch: whole frame; gaze: true size; zoom: follows the object.",
    )
    camera_fov_deg: float = Field(
        60, ge=5, le=170, description="The camera's horizontal field of view (gaze framing)."
    )
    levels: int = Field(9, ge=2, le=256, description="Brightness levels, counting off.")
    dropout: float = Field(0, ge=0, le=1, description="Share of electrodes that give no light.")
    seed: int = Field(0, ge=0, lt=2**32, description="Chooses which electrodes drop out.")
    rate_hz: float | None = Field(
        None, ge=0, le=1000, description="Updates a second; 0: every frame; null: the device's own."
    )
