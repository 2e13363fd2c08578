"""What the pipeline found in one frame: the record that views, files and scores all read."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from salcam.core.frame import Frame
from salcam.core.masks import THRESHOLD
from salcam.core.objects import SceneObject, find_objects
from salcam.core.resize import enlarge

type Choice = Literal["none", "following", "lost"]


@dataclass(frozen=True)
class Result:
    """What is in one frame. Full-size maps are made when first read."""

    frame: Frame
    small_rgb: np.ndarray
    """The frame as analysed: ``uint8``, squeezed to a small square."""
    small_saliency: np.ndarray
    """The subject: ``float32`` in [0, 1] over the whole frame, at whatever size it was found."""
    is_keyframe: bool
    """Whether a keyframe's answer arrived with this frame."""
    keyframe_age_s: float | None
    """Frame time since the keyframe now carried was taken; None while there is none."""
    small_people: np.ndarray | None = None
    """Likewise for people, the subject or not; None where no network has looked for them."""
    small_others: np.ndarray | None = None
    """While an object is chosen: what stands out, and would otherwise be the subject."""
    choice: Choice = "none"
    """Whether the user's choice is the subject, or is hidden or out of view; or there is none."""
    identify: Callable[[list[SceneObject]], list[SceneObject]] = field(default=list, repr=False)
    """Gives this frame's objects the ids that they had in earlier frames."""

    @cached_property
    def objects(self) -> tuple[SceneObject, ...]:
        """The separate things in view."""
        maps = self.small_saliency, self.small_people, self.small_others
        return tuple(self.identify(find_objects(self.frame.rgb, *maps, self.choice != "none")))

    @cached_property
    def saliency(self) -> np.ndarray:
        """``float32`` in [0, 1], at the frame's size."""
        return enlarge(self.small_saliency, self.frame.rgb)

    @cached_property
    def mask(self) -> np.ndarray:
        """``bool``, at the frame's size: True on the subject."""
        return self.saliency >= THRESHOLD
