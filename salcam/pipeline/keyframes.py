"""The work of one keyframe: dictionary saliency, the initial mask, then the networks."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from salcam.config import Config
from salcam.core.masks import THRESHOLD
from salcam.core.patch import Look, Patch
from salcam.core.resize import Window, cropped, enlarge, shrink, window_around
from salcam.pipeline.observer import Observation
from salcam.refine.exposure import inside_bars, level_table, stretched
from salcam.refine.load import Networks, load_networks
from salcam.refine.local_step import sharpened
from salcam.refine.prompts import Hints
from salcam.saliency.dictionary import dictionary_map
from salcam.saliency.initial_mask import initial_mask
from salcam.saliency.maps import SIZE
from salcam.saliency.pop_out import pop_out
from salcam.tracking.favouring import favour_movers
from salcam.tracking.movers import Movement

_FAR_ZOOM, _FAR_SHARE = 5, 0.15  # of the closer look at a spot, and the most of it that may be lit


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
        subject, people = self._through(window, seen, tracked)
        if subject.max() < THRESHOLD and (
            spot := pop_out(shrink(cropped(seen.small_rgb, window), SIZE))
        ):
            rgb = seen.frame.rgb
            closer = window_around(window.outer(*spot), max(rgb.shape[:2]) / _FAR_ZOOM, rgb)
            far, _ = self._through(closer, seen, tracked)
            # What fills that window was large enough to be seen before, and was passed over.
            if np.mean(far >= THRESHOLD) < _FAR_SHARE * closer.area:
                subject = far
        if movement:
            subject = favour_movers(shrink(subject), movement, self.look(seen), seen.frame.rgb)
        return Scene(subject, people)

    def _through(
        self, window: Window, seen: Observation, tracked: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The subject and the people in one window, as maps of the whole frame."""
        assert self.networks
        frame = replace(seen.frame, rgb=cropped(seen.frame.rgb, window))
        picture = stretched(seen.small_rgb if window == Window() else shrink(frame.rgb))
        initial = initial_mask(dictionary_map(shrink(picture, SIZE), self._config.saliency))
        hints = Hints(
            enlarge(initial, picture),
            enlarge(cropped(seen.histogram, window), picture),
            None if tracked is None else Patch(tracked).over(window),
        )
        subject, people = self.networks.refiner.refine(frame, picture, hints)
        people = self.networks.objects.people(picture) if people is None else people
        return Patch(subject, window).whole(), Patch(people, window).whole()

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
