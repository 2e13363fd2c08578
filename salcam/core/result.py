"""What the pipeline found in one frame: the record that views, files and scores all read."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from salcam.core.frame import Frame
from salcam.core.masks import THRESHOLD
from salcam.core.objects import SceneObject, find_objects
from salcam.core.resize import enlarge


@dataclass(frozen=True)
class Result:
    """The object in one frame. Full-size maps are made when first read."""

    frame: Frame
    small_rgb: np.ndarray
    """The frame as analysed: ``uint8``, squeezed to a small square."""
    small_saliency: np.ndarray
    """``float32`` in [0, 1] over the whole frame, at whatever size the last stage worked."""
    is_keyframe: bool
    """Whether a keyframe's answer arrived with this frame."""
    keyframe_age_s: float | None
    """Frame time since the keyframe now carried was taken; None while there is none."""
    identify: Callable[[list[SceneObject]], list[SceneObject]] = field(default=list, repr=False)
    """Gives this frame's objects the ids that they had in earlier frames."""

    @cached_property
    def objects(self) -> tuple[SceneObject, ...]:
        """The separate things in view."""
        return tuple(self.identify(find_objects(self.frame.rgb, self.small_saliency)))

    @cached_property
    def saliency(self) -> np.ndarray:
        """``float32`` in [0, 1], at the frame's size."""
        return enlarge(self.small_saliency, self.frame.rgb)

    @cached_property
    def mask(self) -> np.ndarray:
        """``bool``, at the frame's size: True on the object."""
        return self.saliency >= THRESHOLD
