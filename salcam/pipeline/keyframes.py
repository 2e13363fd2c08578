"""The work of one keyframe: dictionary saliency, the initial mask, then the refiner."""

import numpy as np

from salcam.config import Config
from salcam.core.resize import enlarge, shrink
from salcam.pipeline.observer import Observation
from salcam.refine.load import Refiner, load_refiner
from salcam.saliency.dictionary import dictionary_map
from salcam.saliency.initial_mask import initial_mask
from salcam.saliency.maps import SIZE


class KeyframeStages:
    """Runs the keyframe stages as far as the configuration asks."""

    def __init__(self, config: Config, refiner: Refiner | None = None) -> None:
        self._config = config
        self.refiner = None
        if config.pipeline.stage == "refined":
            self.refiner = refiner or load_refiner(config.refiner)

    def answer(self, seen: Observation, tracked: np.ndarray | None) -> np.ndarray:
        """The subject's map in the frame, at whatever size the last stage works."""
        frame, small_rgb, histogram = seen.frame, seen.small_rgb, seen.histogram
        saliency = dictionary_map(shrink(small_rgb, SIZE), self._config.saliency)
        if self._config.pipeline.stage == "dictionary":
            return saliency
        initial = initial_mask(saliency)
        if self.refiner is None:
            return initial
        hints = enlarge(initial, small_rgb), enlarge(histogram, small_rgb)
        return self.refiner.refine(frame, small_rgb, *hints, tracked)
