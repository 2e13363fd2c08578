"""Settings of the classical stages."""

from pydantic import Field

from salcam.core.settings import Settings


class SaliencySettings(Settings):
    scales: int = Field(
        2,
        ge=1,
        le=8,
        description="Scales of the dictionary stage; the papers use 8, and lite is given 1.",
    )
    dictionary_cut: bool = Field(
        True, description="Drop border superpixels that belong to the object from the dictionary."
    )
