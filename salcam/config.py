"""Every setting, by section."""

from typing import Literal

from pydantic import Field

from salcam.refine.settings import RefinerSettings
from salcam.saliency.settings import SaliencySettings
from salcam.settings import Settings
from salcam.tracking.settings import TrackingSettings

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
