"""The settings, their file and their errors."""

from salcam.config.sections import Config, ConfigLike, Stage, as_config

__all__ = ["Config", "ConfigLike", "Stage", "as_config"]
