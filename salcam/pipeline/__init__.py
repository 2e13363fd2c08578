"""The work of every frame, the work of a keyframe, and the pipeline that joins them."""

from salcam.pipeline.pipeline import Pipeline

__all__ = ["Pipeline"]
