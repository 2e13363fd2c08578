"""Running pipelines over a data set, and summing up how each did."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise, repeat
from typing import TYPE_CHECKING

import numpy as np

from salcam.core.errors import SalcamError
from salcam.core.frame import Frame
from salcam.core.masks import innermost_point
from salcam.core.progress import FrameBar
from salcam.core.resize import enlarge, fitted
from salcam.core.result import Result
from salcam.evaluation.dataset import Item
from salcam.evaluation.metrics import Measures, f_measure, measure
from salcam.evaluation.objects import MIN_AREA, PeopleTally, large_objects

if TYPE_CHECKING:
    from salcam.pipeline import Pipeline

WORST_KEPT = 16
THUMBNAIL = 200, 150
_JUMP = 0.25  # change of the mask's area from one frame to the next


@dataclass(frozen=True)
class Case:
    """A frame that went badly, in ``uint8`` thumbnails."""

    name: str
    iou: float
    photo: np.ndarray
    truth: np.ndarray
    saliency: np.ndarray


@dataclass(frozen=True)
class Scores:
    """How one pipeline did on one data set."""

    summary: dict[str, float]
    """Each measure by name; docs/evaluation.md defines them."""
    precision: np.ndarray
    """The mean at each threshold from 0 to 255."""
    recall: np.ndarray
    iou_by_item: dict[str, float]
    worst: list[Case]
    """The worst photos, or the worst frame of each of the worst videos; worst first."""

    @property
    def max_f(self) -> float:
        return float(f_measure(self.precision, self.recall).max())


def score(
    items: Sequence[Item], pipelines: Mapping[str, Pipeline], choose: bool = False
) -> dict[str, Scores]:
    """Score each named pipeline on ``find_items(folder)``, or on a slice of it.

    With ``choose``, the pipeline is given one point on the object, in the first frame that has
    one. In a set that numbers its objects, each is always chosen in turn.
    """
    tallies = {name: _Tally(pipeline, choose) for name, pipeline in pipelines.items()}
    frames = sum(len(item.masks) for item in items)
    with (
        ThreadPoolExecutor() as pool,
        FrameBar(frames) as progress,
    ):
        for item in items:
            for frame, truth in item.frames():
                each = tallies.values(), repeat(item), repeat(frame), repeat(truth)
                list(pool.map(_Tally.add, *each))
                progress.update()
    return {name: tally.scores() for name, tally in tallies.items()}


class _Tally:
    """One pipeline's measures so far."""

    def __init__(self, pipeline: Pipeline, choose: bool) -> None:
        self._pipeline = pipeline
        self._choose = choose
        self._choice_pending = False
        self._measures: dict[str, list[Measures]] = {}
        self._worst: dict[str, Case] = {}
        self._people = PeopleTally()
        self._is_video = self._has_objects = False

    def add(self, item: Item, frame: Frame, truth: np.ndarray) -> None:
        self._is_video, self._has_objects = item.is_video, item.names is not None
        if item.names is None:
            self._add_frame(item.path.name, frame, truth, self._choose)
            return
        self._pipeline.reset()
        self._people.add(self._pipeline.process(frame), truth, item.names)
        for number, name, mask in large_objects(truth, item.names):
            self._add_frame(f"{item.path.name}, {number} ({name})", frame, mask, choose=True)

    def _add_frame(self, name: str, frame: Frame, truth: np.ndarray, choose: bool) -> None:
        so_far = self._measures.setdefault(name, [])
        if not so_far:
            self._pipeline.reset()
            self._choice_pending = choose
        if self._choice_pending and truth.any():
            x, y = innermost_point(truth)
            self._pipeline.choose(x, y)
            self._choice_pending = False
        result = self._pipeline.process(frame)
        measures = measure(enlarge(result.saliency, truth), truth)
        label = f"{name}, frame {len(so_far)}" if self._is_video else name
        self._keep_if_bad(name, label, measures.iou, result, truth)
        so_far.append(measures)

    def _keep_if_bad(
        self, item: str, label: str, iou: float, result: Result, truth: np.ndarray
    ) -> None:
        """Keep the worst few frames, at most one from each item."""
        worst = self._worst
        if item in worst or len(worst) == WORST_KEPT:
            rival = item if item in worst else max(worst, key=lambda name: worst[name].iou)
            if iou >= worst[rival].iou:
                return
            del worst[rival]
        photo = fitted(result.frame.rgb, *THUMBNAIL)
        maps = (enlarge(m.astype(np.float32), photo) * 255 for m in (truth, result.saliency))
        worst[item] = Case(label, iou, photo, *(m.astype(np.uint8) for m in maps))

    def scores(self) -> Scores:
        every = [measures for item in self._measures.values() for measures in item]
        if not every:
            raise SalcamError(f"No object covers over {MIN_AREA:.0%} of its photo. Check the set.")

        def mean(name: str) -> np.ndarray:
            return np.mean([getattr(measures, name) for measures in every], axis=0)

        precision, recall, e = mean("precision"), mean("recall"), mean("e")
        f_curve = np.mean([f_measure(m.precision, m.recall) for m in every], axis=0)
        adaptive = np.array([(m.adaptive_precision, m.adaptive_recall) for m in every]).T
        aucs = [m.auc for m in every if not np.isnan(m.auc)]
        edge_errors = [m.edge_error_px for m in every if not np.isnan(m.edge_error_px)]
        boundary_fs = [np.mean([m.boundary_f for m in item]) for item in self._measures.values()]
        map_measures = {
            "mae": mean("mae"),
            "max_f": f_measure(precision, recall).max(),
            "max_mean_f": f_curve.max(),
            "adaptive_f": f_measure(*adaptive.mean(axis=1)),
            "adaptive_mean_f": f_measure(*adaptive).mean(),
            "f1": mean("f1"),
            "s": mean("s"),
            "max_e": e.max(),
            "mean_e": e.mean(),
            **({"auc": np.mean(aucs)} if aucs else {}),
        }
        summary = {
            **({} if self._has_objects else map_measures),
            "iou": mean("iou"),
            "boundary_f": np.mean(boundary_fs),
            **({"edge_error_px": np.mean(edge_errors)} if edge_errors else {}),
            **self._people.summary(),
        }
        ious = {name: float(np.mean([m.iou for m in ms])) for name, ms in self._measures.items()}
        if self._is_video:
            areas = [[m.area for m in item] for item in self._measures.values()]
            summary |= {"j": np.mean(list(ious.values())), "jumps": jump_rate(areas)}
        return Scores(
            {name: float(value) for name, value in summary.items()},
            precision,
            recall,
            ious,
            sorted(self._worst.values(), key=lambda case: case.iou),
        )


def jump_rate(areas_by_video: Sequence[Sequence[float]]) -> float:
    """Share of frames whose mask's area differs by over a quarter from the frame's before."""
    steps = [step for areas in areas_by_video for step in pairwise(areas)]
    return sum(abs(now - before) > _JUMP * before for before, now in steps) / max(len(steps), 1)
