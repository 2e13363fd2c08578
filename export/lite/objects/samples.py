"""Training samples: two views of an object with prompts that might name it, and views of people."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np
from torch.utils.data import IterableDataset, get_worker_info

from export.lite.figures import log_uniform, smooth_noise
from export.lite.objects.labels import SALIENT, LabelledPhoto, Labels
from export.lite.objects.views import (
    Catalogue,
    Thing,
    View,
    pasted,
    view_of,
    whole_photo,
    without_thing,
)
from export.lite.scenes import Scenes
from salcam.core.patch import Point, key_labels
from salcam.core.resize import ANALYSIS_SIZE as SIDE
from salcam.core.resize import averaged
from salcam.refine.prompts import PROMPT_SIZE, stack_prompts
from salcam.tracking.flow import identity

TASKS = {"point": 0.5, "amend": 0.07, "follow": 0.25, "recall": 0.1, "refine": 0.03, "tile": 0.05}
"""The share of views in which the object is named by: one point; a wrong mask and a point that
adds or takes away; a stale mask and a memory; a memory; a stale mask; a stale mask, close up."""
_BY_MEMORY = "follow", "recall"
_ABSENT_SHARE = 0.2  # of the pairs: the second view lacks the object that the first shows

type Batch = dict[str, np.ndarray]


class Batches(IterableDataset):
    """Endless batches: ``pairs`` pairs of views with a chosen object, then as many of people."""

    def __init__(
        self,
        everyday: Sequence[LabelledPhoto],
        duts: Sequence[LabelledPhoto],
        shapes: Scenes,
        pairs: int,
        seed: int,
    ) -> None:
        self._sets, self._shapes, self._pairs, self.seed = (everyday, duts), shapes, pairs, seed

    def __iter__(self) -> Iterator[Batch]:
        worker = get_worker_info()
        self._rng = np.random.default_rng([self.seed, worker.id if worker else 0])
        self._catalogue = Catalogue([photo for each in self._sets for photo in each], self._rng)
        while True:
            asked = [sample for _ in range(self._pairs) for sample in self._pair()]
            views, tasks, prompts, labels = zip(*asked, strict=True)
            every = [*views, *(self._crowd() for _ in range(self._pairs))]
            yield {
                "picture": np.stack([self._through_camera(view.rgb) for view in every]),
                "people": np.stack([averaged(view.marks, PROMPT_SIZE)[..., 2:] for view in every]),
                "truth": np.stack([view.marks[..., :1] for view in views]),
                "task": np.array([list(TASKS).index(task) for task in tasks]),
                "prompts": np.stack(prompts),
                "labels": np.stack(labels),
            }

    def _pair(self) -> Iterator[tuple[View, str, np.ndarray, np.ndarray]]:
        rng = self._rng
        tasks = [str(task) for task in rng.choice(list(TASKS), 2, p=list(TASKS.values()))]
        if absent := rng.random() < _ABSENT_SHARE:
            tasks = ["point", str(rng.choice(_BY_MEMORY))]
        is_shape = rng.random() < 0.03
        thing = self._shape() if is_shape else self._catalogue.choosable()
        if "point" not in tasks and rng.random() < 0.3:
            thing = _with_neighbour(thing)
        cut_out = self._catalogue.pastable() if rng.random() < 0.1 else None
        mirror = int(rng.choice([-1, 1]))
        views = [self._view(thing, cut_out, task, mirror) for task in tasks[: 2 - absent]]
        if absent:
            stranger = self._shape() if is_shape else self._catalogue.choosable()
            views.append(self._elsewhere(thing, stranger, tasks[1], mirror))

        masks = [averaged(view.marks, PROMPT_SIZE) / np.float32(255) for view in views]
        for view, task, marks, other in zip(views, tasks, masks, masks[::-1], strict=True):
            remembered = other[..., 0].copy()
            remembers = task in _BY_MEMORY and remembered.max() > 0.5
            if remembers and rng.random() < 0.25:
                remembered = self._stale(remembered, other[..., 1])
            prompts = self._prompts(task, marks[..., 0].copy(), marks[..., 1].copy())
            yield view, task, prompts, key_labels(remembered) * remembers

    def _shape(self) -> Thing:
        rgb, mask = self._shapes.shapes()
        count, numbers = cv2.connectedComponents((mask > 0.5).view(np.uint8))
        return Thing(rgb, Labels.of_objects(numbers.astype(np.uint8), [SALIENT] * count), (1,))

    def _view(self, thing: Thing, cut_out: Thing | None, task: str, mirror: int) -> View:
        """A view of the thing or, given a ``cut_out``, of that in front of the thing's photo."""
        rng, catalogue = self._rng, self._catalogue
        mirror *= -1 if rng.random() < 0.1 else 1
        bend = 0 if task in ("point", "amend", "tile") else rng.uniform(0, 0.04)
        if task == "tile" and not cut_out:
            fill, stray = log_uniform(rng, 0.9, 3), 1.0
        elif cut_out or rng.random() < {"point": 0.45, "recall": 0.4}.get(task, 0.15):
            fill, stray = None, 0.7
        else:
            fill, stray = log_uniform(rng, 0.28, 1.05 if task == "point" else 0.85), 0.35
        view = view_of(thing, rng, fill, stray=stray, mirror=mirror, bend=bend)
        if cut_out:
            fill = log_uniform(rng, *((1, 2.5) if task == "tile" else (0.15, 0.9)))
            layer = view_of(cut_out, rng, fill, stray=0.45, mirror=mirror, bend=bend, cut_out=True)
            view = pasted(without_thing(view), layer, is_thing=True)
        for _ in range(
            rng.choice(3, p=[0.88, 0.1, 0.02] if task == "point" else [0.68, 0.24, 0.08])
        ):
            size = log_uniform(rng, 0.12, 0.8)
            layer = view_of(catalogue.pastable(), rng, size, stray=0.95, cut_out=True)
            view = pasted(view, layer, is_thing=False)
        if task == "point" and fill and not cut_out and rng.random() < 0.2:  # its twin, beside it
            twin = view_of(thing, rng, fill, stray=1.1, mirror=-mirror, cut_out=True)
            crowded = pasted(view, twin, is_thing=False)
            view = (
                crowded if crowded.marks[..., 0].mean() > 0.5 * view.marks[..., 0].mean() else view
            )
        if task == "follow" and rng.random() < 0.15:
            view = pasted(view, self._posts(), is_thing=False)
        return view

    def _posts(self) -> View:
        """Upright strips of another photo, like trunks and posts that pass before the object."""
        rng = self._rng
        layer = view_of(self._catalogue.choosable(), rng, 2.0)
        strips = np.zeros((SIDE, SIDE), np.uint8)
        for x in rng.integers(0, SIDE, rng.integers(1, 5)):
            ends = (int(x), 0), (int(x + rng.normal(0, 25)), SIDE)
            cv2.line(strips, *ends, 255, round(log_uniform(rng, 3, 50)), cv2.LINE_AA)
        layer.marks[..., 0], layer.marks[..., 3] = strips, 0
        return layer

    def _elsewhere(self, thing: Thing, stranger: Thing, task: str, mirror: int) -> View:
        """A real view without the thing: of another object in its photo, or of a stranger."""
        others = [
            n for n in np.unique(thing.labels.numbers[::8, ::8]) if n not in (0, *thing.numbers)
        ]
        if others and self._rng.random() < 0.6:
            decoy = replace(thing, numbers=(self._rng.choice(others),))
            state = self._rng.bit_generator.state
            view = view_of(decoy, self._rng, 0.55, mirror=mirror)
            self._rng.bit_generator.state = state  # the same window again, to see the thing in it
            marked = replace(decoy.labels, people=thing.mask)
            shown = view_of(replace(decoy, labels=marked), self._rng, 0.55, mirror=mirror)
            if not shown.marks[..., 2].any():
                return without_thing(view)
        return without_thing(self._view(stranger, None, task, mirror))

    def _crowd(self) -> View:
        """A whole photo, or several side by side, which makes their people small."""
        rng = self._rng

        def one(width: int, height: int) -> View:
            photos = self._sets[rng.random() < 0.5]
            photo = whole_photo(photos[int(rng.integers(len(photos)))])
            view = view_of(photo, rng, None, mirror=int(rng.choice([-1, 1])))
            return View(*(cv2.resize(part, (width, height)) for part in view))

        if rng.random() < 0.35:
            return one(SIDE, SIDE)
        x, y = rng.integers(SIDE // 3, 2 * SIDE // 3, 2).tolist()
        heights = (y, SIDE - y) if rng.random() < 0.55 else (SIDE,)  # a wide frame is squeezed so
        rows = [[one(width, height) for width in (x, SIDE - x)] for height in heights]
        return View(*(np.vstack([np.hstack([v[i] for v in row]) for row in rows]) for i in (0, 1)))

    def _prompts(self, task: str, truth: np.ndarray, others: np.ndarray) -> np.ndarray:
        rng = self._rng
        if task == "point":
            return stack_prompts(None, self._point_in(truth, True))
        if task == "recall":
            return stack_prompts(None)
        if task != "amend":
            return stack_prompts(self._stale(truth, others))
        blob = smooth_noise(rng, int(rng.integers(3, 5)), PROMPT_SIZE) > 0
        if rng.random() < 0.45:
            return stack_prompts(truth * ~blob, self._point_in(truth * blob, True))
        near = others * (cv2.blur(truth, (31, 31)) > 0.02)
        excess = near if near.sum() > 0.1 * truth.sum() else self._drift(truth, 7)
        excess = (excess - truth).clip(0)
        points = self._point_in(excess, False)
        _, pieces = cv2.connectedComponents((excess > 0.3).view(np.uint8))
        for x, y, _ in points:
            excess = excess * (pieces == pieces[int(y * PROMPT_SIZE), int(x * PROMPT_SIZE)])
        return stack_prompts(np.minimum(truth + excess, 1), points)

    def _point_in(self, mask: np.ndarray, on_object: bool) -> list[Point]:
        """A point as people place one: anywhere on the mask, but more often well inside it."""
        inside = np.pad(mask > max(0.5 * mask.max(), 0.1), 1).view(np.uint8)
        odds = np.cumsum(cv2.distanceTransform(inside, cv2.DIST_L2, 3)[1:-1, 1:-1] ** 2)
        if not odds[-1]:
            return []
        y, x = divmod(int(np.searchsorted(odds, self._rng.random() * odds[-1])), PROMPT_SIZE)
        return [Point(*(self._rng.random(2) + np.array([x, y])) / PROMPT_SIZE, on_object)]  # type: ignore[call-arg]

    def _stale(self, truth: np.ndarray, others: np.ndarray) -> np.ndarray:
        """What an earlier keyframe might have left: out of place always, and often partly wrong."""
        rng, mask = self._rng, truth
        fault = rng.random()
        if truth.max() < 0.1:  # the object has gone, and its mask lies on whatever is there
            radius = np.linalg.norm(identity(PROMPT_SIZE) - PROMPT_SIZE / 2, axis=2)
            mask = self._drift((radius < rng.uniform(8, 22)).astype(np.float32), 6)
            mask = others * cv2.dilate(mask, np.ones((15, 15))) if fault < 0.5 else mask
        elif fault < 0.22:
            mask = truth * (smooth_noise(rng, 5, PROMPT_SIZE) < 0.4)
        elif fault < 0.45:
            beside = others * (cv2.blur(truth, (15, 15)) > 0.03)
            spill = np.maximum(beside, self._drift(truth, rng.uniform(2, 6)))
            mask = np.maximum(truth, spill * (smooth_noise(rng, 4, PROMPT_SIZE) > 0))
        size = np.clip(4 * np.sqrt(truth.mean()), 0.35, 1.2)
        mask = self._drift(mask, log_uniform(rng, 0.3, 4.5) * size)
        return cv2.blur(mask, (3, 3)) if rng.random() < 0.5 else mask

    def _drift(self, mask: np.ndarray, pixels: float) -> np.ndarray:
        rng = self._rng
        field = 0.8 * rng.standard_normal(2)
        for knots, weight in (4, 0.7), (9, 0.5):
            field = field + weight * smooth_noise(rng, knots, PROMPT_SIZE, 2)
        places = (identity(PROMPT_SIZE) + field * pixels).astype(np.float32)
        return cv2.remap(mask, places, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)

    def _through_camera(self, rgb: np.ndarray) -> np.ndarray:
        """Random saturation, exposure, white balance and blur."""
        rng = self._rng
        saturation = np.exp(rng.normal(0, 0.3)) * (rng.random() < 0.96)
        gain = np.exp(rng.normal(0, 0.2) + rng.normal(0, 0.05, (3, 1)))
        mix = gain * (saturation * np.eye(3) + (1 - saturation) / 3)
        rgb = cv2.transform(rgb, np.column_stack([mix, np.full(3, rng.normal(0, 10))]))
        if rng.random() < 0.2:
            rgb = cv2.blur(
                rgb, rng.permutation([rng.choice([3, 5, 7]), rng.choice([1, 3])]).tolist()
            )
        return rgb


def _with_neighbour(thing: Thing) -> Thing:
    """The thing joined with the object that touches it most, as a rider is with a horse."""
    rim = cv2.dilate(thing.mask, np.ones((7, 7))) > thing.mask
    touching = np.bincount(thing.labels.numbers[rim], minlength=1)
    touching[0] = 0
    if not touching.any():
        return thing
    return replace(thing, numbers=(*thing.numbers, int(touching.argmax())))
