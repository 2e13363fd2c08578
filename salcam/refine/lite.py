"""CascadePSP-lite, the compact network that ships with salcam."""

import numpy as np

from salcam.core.frame import Frame
from salcam.refine.runtime import Network
from salcam.refine.surfaces import drop_surfaces

UNKNOWN = 0.5
"""The tracked mask's value everywhere when there is none: 0 would say that nothing was there."""


def stack_hints(
    initial: np.ndarray, histogram: np.ndarray, tracked: np.ndarray | None
) -> np.ndarray:
    """The network's three input masks, as ``float32`` (3, H, W)."""
    past = np.full_like(initial, UNKNOWN) if tracked is None else tracked
    return np.stack([initial, histogram, past])


class LiteRefiner:
    """Refines the whole frame in one pass at the analysis size."""

    def __init__(self, network: Network, name: str = "lite") -> None:
        self._network = network
        self.name = name
        self.device = network.device

    def refine(
        self,
        frame: Frame,
        small_rgb: np.ndarray,
        initial: np.ndarray,
        histogram: np.ndarray,
        tracked: np.ndarray | None,
    ) -> np.ndarray:
        """The object's map, at the size of ``small_rgb``."""
        hints = stack_hints(initial, histogram, tracked)
        found = self._network.run(picture=small_rgb, hints=hints).clip(0, 1)
        return drop_surfaces(found, small_rgb)
