"""The work of one keyframe: dictionary saliency, the initial mask, then the refiner."""

import numpy as np

from salcam.config import Config
from salcam.core.frame import Frame
from salcam.core.resize import enlarge, shrink
from salcam.refine.load import load_refiner
from salcam.saliency.dictionary import dictionary_map
from salcam.saliency.initial_mask import initial_mask
from salcam.saliency.maps import SIZE


class KeyframeStages:
    """Runs the keyframe stages as far as the configuration asks."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self.refiner = load_refiner(config.refiner) if config.pipeline.stage == "refined" else None

    def answer(
        self, frame: Frame, small_rgb: np.ndarray, histogram: np.ndarray, tracked: np.ndarray | None
    ) -> np.ndarray:
        """The object's map in ``frame``, at whatever size the last stage works."""
        saliency = dictionary_map(shrink(small_rgb, SIZE), self._config.saliency)
        if self._config.pipeline.stage == "dictionary":
            return saliency
        initial = initial_mask(saliency)
        if self.refiner is None:
            return initial
        hints = enlarge(initial, small_rgb), enlarge(histogram, small_rgb)
        return self.refiner.refine(frame, small_rgb, *hints, tracked)
