"""Scenes with the three masks that the pipeline would hand the network, right and wrong."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from torch.utils.data import IterableDataset, get_worker_info

from export.lite.duts import Photo
from export.lite.figures import smooth_noise
from export.lite.objects.labels import LabelledPhoto
from export.lite.scenes import Scenes
from salcam.core.resize import ANALYSIS_SIZE as SIDE
from salcam.core.resize import enlarge, shrink
from salcam.refine.exposure import stretched
from salcam.refine.prompts import Hints
from salcam.saliency.dictionary import dictionary_map
from salcam.saliency.histogram import histogram_map
from salcam.saliency.initial_mask import initial_mask
from salcam.saliency.settings import SaliencySettings
from salcam.tracking.flow import identity, warp

_NOTHING = np.zeros((SIDE, SIDE), np.float32)


def pack(rgb: np.ndarray, hints: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """One sample as ``uint8`` (H, W, 7): RGB, the three hints, the true mask."""
    return np.dstack([rgb, *(np.rint(255 * plane).astype(np.uint8) for plane in (*hints, truth))])


def plain_sample(photo: Photo) -> np.ndarray:
    """A photo just as the pipeline would present it."""
    rgb, mask = map(shrink, photo.read())
    rgb = stretched(rgb)
    return pack(rgb, Hints(_initial(rgb), _histogram(rgb), None).stacked(SIDE), mask / 255)


def _thumbnail(rgb: np.ndarray) -> np.ndarray:
    return shrink(shrink(rgb, SIDE // 2), SIDE // 4)


def _initial(rgb: np.ndarray) -> np.ndarray:
    return enlarge(initial_mask(dictionary_map(_thumbnail(rgb), SaliencySettings())), rgb)


def _histogram(rgb: np.ndarray) -> np.ndarray:
    return enlarge(histogram_map(_thumbnail(rgb)), rgb)


class Samples(IterableDataset):
    """An endless stream of packed samples."""

    def __init__(self, photos: list[Photo], rooms: Sequence[LabelledPhoto], seed: int) -> None:
        self._photos, self._rooms, self._seed = photos, rooms, seed

    def __iter__(self) -> Iterator[np.ndarray]:
        worker = get_worker_info()
        rng = np.random.default_rng([self._seed, worker.id if worker else 0])
        scenes = Scenes(self._photos, rng, self._rooms)
        other_initial = other_truth = _NOTHING
        while True:
            rgb, truth = scenes.draw()
            if rng.random() < 0.7:
                initial = other_initial = _initial(rgb)
            else:
                initial = other_initial[:, ::-1] if rng.random() < 0.3 else _NOTHING
            histogram = _histogram(rgb) if rng.random() < 0.8 else _NOTHING
            tracked = _tracked(truth, other_truth, initial, rng) if rng.random() < 0.4 else None
            yield pack(rgb, Hints(initial, histogram, tracked).stacked(SIDE), truth)
            other_truth = truth


def _tracked(
    truth: np.ndarray, other: np.ndarray, initial: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """What an earlier keyframe might have left: stale always, and often partly or wholly wrong."""
    fault = rng.random()
    if fault < 0.12:  # the object has only just arrived
        return _NOTHING
    if fault < 0.2:  # another object was there
        mask = other
    elif fault < 0.3:  # and has left a ghost
        mask = np.maximum(truth, other)
    elif fault < 0.42:  # clutter of this very scene was taken for the object
        mask = np.maximum(truth, initial * (smooth_noise(rng, 4, SIDE) > -0.3))
    elif fault < 0.57:  # part of the object was missed
        mask = truth * (smooth_noise(rng, 4, SIDE) < 0.3)
    else:
        mask = truth
    field = smooth_noise(rng, int(rng.integers(3, 9)), SIDE, 2)
    drift = rng.uniform(0.5, 7) * (field + rng.normal(0, 0.7, 2))
    stale = warp(mask.astype(np.float32), identity(SIDE) + drift.astype(np.float32))
    return cv2.GaussianBlur(stale, (0, 0), rng.uniform(0.6, 3))
