"""The settings, their file and their errors."""

from salcam.config.sections import Config, Stage

__all__ = ["Config", "Stage"]
