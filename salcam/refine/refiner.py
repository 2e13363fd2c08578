"""What every network that finds the subject has in common."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

import numpy as np

from salcam.core.frame import Frame
from salcam.refine.prompts import Hints

if TYPE_CHECKING:
    from salcam.refine.runtime import Network


class Refiner(ABC):
    has_local_step = False
    """Whether it sharpens a large photo's edges by itself."""
    is_light = False
    """Whether it also takes the smaller picture of a glance, and needs only coarse hints."""

    def __init__(self, network: Network, name: str | None = None) -> None:
        self.network, self.name = network, name or network.path.name
        self.device = network.device
        """What it really runs on: "CPU" or "CUDA"."""

    @abstractmethod
    def refine(
        self, frame: Frame, small_rgb: np.ndarray, hints: Hints
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """The subject's map at any size; and people's, if this network finds them."""

    def subject(self, frame: Frame, small_rgb: np.ndarray, hints: Hints) -> np.ndarray:
        """The subject's map alone, which may take less time."""
        return self.refine(frame, small_rgb, hints)[0]

    def interrupt(self) -> None:
        """Make the run under way on another thread, and every later one, fail at once."""
        self.network.interrupt()
