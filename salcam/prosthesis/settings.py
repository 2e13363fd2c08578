"""The two sections of the configuration that the simulation reads."""

from salcam.prosthesis.encoding.settings import EncodingSettings
from salcam.prosthesis.implants.settings import ImplantSettings
from salcam.prosthesis.models.settings import PerceptSettings

__all__ = ["ImplantSettings", "StimulationSettings"]


class StimulationSettings(PerceptSettings, EncodingSettings):
    """One section, shared by both steps. pydantic lists the last base's keys first."""
