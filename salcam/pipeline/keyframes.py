"""The work of one keyframe: dictionary saliency, the initial mask, then the networks."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from salcam.config import Config
from salcam.core.masks import THRESHOLD
from salcam.core.patch import Look, Patch
from salcam.core.resize import ANALYSIS_SIZE, VIDEO_SIZE, Window, cropped, shrink, window_around
from salcam.pipeline.observer import Observation
from salcam.refine.exposure import level_table
from salcam.refine.load import Networks, load_networks
from salcam.refine.local_step import sharpened
from salcam.refine.prompts import Hints
from salcam.saliency.dictionary import dictionary_map
from salcam.saliency.initial_mask import initial_mask
from salcam.saliency.maps import SIZE, working_picture
from salcam.saliency.pop_out import pop_out
from salcam.tracking.favouring import favour_movers
from salcam.tracking.movers import Movement
from salcam.tracking.schedule import Kind

_FAR_ZOOM, _FAR_SHARE = 5, 0.15  # of the closer look at a spot, and the most of it that may be lit
_NOTHING = np.zeros((1, 1), np.float32)


class Scene(NamedTuple):
    """What a keyframe shows unaided. Each map covers the frame, at a size of its own."""

    subject: np.ndarray
    people: np.ndarray | None = None


class KeyframeStages:
    """Runs the keyframe stages as far as the configuration asks."""

    def __init__(
        self, config: Config, networks: Networks | None = None, finds_people: bool = True
    ) -> None:
        self._config, self._finds_people = config, finds_people
        self.networks = None
        if config.pipeline.stage == "refined":
            self.networks = networks or load_networks(config.refiner)

    def answer(
        self,
        seen: Observation,
        tracked: np.ndarray | None = None,
        movement: Movement | None = None,
        kind: Kind = "full",
    ) -> Scene:
        if self.networks is None:
            saliency = dictionary_map(working_picture(seen.frame.rgb), self._config.saliency)
            stops = self._config.pipeline.stage == "dictionary"
            return Scene(saliency if stops else initial_mask(saliency))

        window = seen.inside_bars
        subject, people = self._through(window, seen, tracked, kind)
        if subject.max() < THRESHOLD and (
            spot := pop_out(shrink(cropped(seen.small_rgb, window), SIZE))
        ):
            rgb = seen.frame.rgb
            closer = window_around(window.outer(*spot), max(rgb.shape[:2]) / _FAR_ZOOM, rgb)
            far, _ = self._through(closer, seen, tracked, kind)
            # What fills that window was large enough to be seen before, and was passed over.
            if np.mean(far >= THRESHOLD) < _FAR_SHARE * closer.area:
                subject = far
        if movement:
            subject = shrink(subject, VIDEO_SIZE)
            subject = favour_movers(subject, movement, self.look(seen), seen.frame.rgb)
        return Scene(subject, people)

    def _through(
        self, window: Window, seen: Observation, tracked: np.ndarray | None, kind: Kind
    ) -> Scene:
        """What one window shows, as maps of the whole frame."""
        assert self.networks
        refiner, objects = self.networks
        frame = replace(seen.frame, rgb=cropped(seen.frame.rgb, window))
        side = VIDEO_SIZE if kind == "glance" and refiner.is_light else ANALYSIS_SIZE
        is_at_hand = window == Window() and side == len(seen.small_rgb)
        picture = seen.small_rgb if is_at_hand else shrink(frame.rgb, side)
        levels = seen.levels if window == seen.inside_bars else level_table(picture)
        picture = cv2.LUT(picture, levels)

        past = None if tracked is None else Patch(tracked).over(window, tracked.shape)
        hints = Hints(_NOTHING, _NOTHING, past)
        if kind == "full" or not refiner.is_light:
            initial = self._initial_mask(picture, coarse=refiner.is_light)
            hints = Hints(initial, cropped(seen.coarse_histogram, window), past)
        if kind != "full" or not self._finds_people:
            return Scene(Patch(refiner.subject(frame, picture, hints), window).whole())
        subject, people = refiner.refine(frame, picture, hints)
        people = objects.people(picture) if people is None else people
        return Scene(Patch(subject, window).whole(), Patch(people, window).whole())

    def _initial_mask(self, picture: np.ndarray, coarse: bool) -> np.ndarray:
        working, settings = shrink(picture, SIZE), self._config.saliency
        if coarse:
            working = shrink(working, SIZE // 2)
            settings = settings.model_copy(update={"scales": 1})
        return initial_mask(dictionary_map(working, settings))

    def sharpened(self, subject: np.ndarray, seen: Observation) -> np.ndarray:
        """A photo's map after the local step, if the settings ask for it."""
        if not (self.networks and self._config.refiner.local_step):
            return subject
        return sharpened(subject, seen.frame.rgb, self.look(seen))

    def look(self, seen: Observation) -> Look:
        """Looks for single objects in this frame."""
        assert self.networks
        return partial(self.networks.objects.look, seen.frame.rgb, seen.levels)
