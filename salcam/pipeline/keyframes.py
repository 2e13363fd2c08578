"""The work of one keyframe: dictionary saliency, the initial mask, then the networks."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from salcam.config import Config
from salcam.core.patch import Look, Patch
from salcam.core.resize import Window, cropped, enlarge, shrink
from salcam.pipeline.observer import Observation
from salcam.refine.exposure import inside_bars, level_table
from salcam.refine.load import Networks, load_networks
from salcam.refine.local_step import sharpened
from salcam.refine.prompts import Hints
from salcam.saliency.dictionary import dictionary_map
from salcam.saliency.initial_mask import initial_mask
from salcam.saliency.maps import SIZE
from salcam.tracking.favouring import favour_movers
from salcam.tracking.movers import Movement


class Scene(NamedTuple):
    """What a keyframe shows unaided. Each map covers the frame, at a size of its own."""

    subject: np.ndarray
    people: np.ndarray | None = None


class KeyframeStages:
    """Runs the keyframe stages as far as the configuration asks."""

    def __init__(self, config: Config, networks: Networks | None = None) -> None:
        self._config = config
        self.networks = None
        if config.pipeline.stage == "refined":
            self.networks = networks or load_networks(config.refiner)

    def answer(
        self, seen: Observation, tracked: np.ndarray | None = None, movement: Movement | None = None
    ) -> Scene:
        if self.networks is None:
            saliency = dictionary_map(shrink(seen.small_rgb, SIZE), self._config.saliency)
            stops = self._config.pipeline.stage == "dictionary"
            return Scene(saliency if stops else initial_mask(saliency))

        window = inside_bars(seen.small_rgb)
        frame = replace(seen.frame, rgb=cropped(seen.frame.rgb, window))
        picture = seen.small_rgb if window == Window() else shrink(frame.rgb)
        picture = cv2.LUT(picture, level_table(picture))
        initial = initial_mask(dictionary_map(shrink(picture, SIZE), self._config.saliency))
        hints = Hints(
            enlarge(initial, picture),
            enlarge(cropped(seen.histogram, window), picture),
            None if tracked is None else Patch(tracked).over(window),
        )
        subject, people = self.networks.refiner.refine(frame, picture, hints)
        people = self.networks.objects.people(picture) if people is None else people
        subject, people = (Patch(found, window).whole() for found in (subject, people))
        if movement:
            subject = favour_movers(shrink(subject), movement, self.look(seen), seen.frame.rgb)
        return Scene(subject, people)

    def sharpened(self, subject: np.ndarray, seen: Observation) -> np.ndarray:
        """A photo's map after the local step, if the settings ask for it."""
        if not (self.networks and self._config.refiner.local_step):
            return subject
        return sharpened(subject, seen.frame.rgb, self.look(seen))

    def look(self, seen: Observation) -> Look:
        """Looks for single objects in this frame."""
        assert self.networks
        levels = level_table(cropped(seen.small_rgb, inside_bars(seen.small_rgb)))
        return partial(self.networks.objects.look, seen.frame.rgb, levels)
