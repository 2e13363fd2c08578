"""``python -m export.sweep_saliency DUTS-TR`` scores other values of the saliency constants."""

from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest.mock import patch

import click
import numpy as np

from export.fit_cut import Photo, small_photos
from salcam.core.errors import SalcamError
from salcam.evaluation.dataset import find_items
from salcam.evaluation.metrics import f_measure, measure
from salcam.saliency import background, dictionary, histogram, initial_mask
from salcam.saliency.settings import SaliencySettings

type Stage = Callable[[np.ndarray], np.ndarray]


def _dictionary(rgb: np.ndarray) -> np.ndarray:
    return dictionary.dictionary_map(rgb, SaliencySettings())


def _initial(rgb: np.ndarray) -> np.ndarray:
    return initial_mask.initial_mask(_dictionary(rgb))


# Each constant: its module, the stage whose output it is judged by, and other values to try.
SWEEPS: dict[str, tuple[ModuleType, Stage, list[Any]]] = {
    "CENTRE_ALPHA": (histogram, histogram.histogram_map, [0.3, 0.6]),
    "SPECK_RADIUS": (histogram, histogram.histogram_map, [0.02, 0.05]),
    "TOP_QUANTILE": (histogram, histogram.histogram_map, [0.95, 0.995]),
    "GAMMA": (histogram, histogram.histogram_map, [1, 2]),
    "SCALES": (dictionary, _dictionary, [((50, c), (100, c)) for c in (10, 30)]),
    "PLACE_WEIGHT": (dictionary, _dictionary, [0.1, 1]),
    "FOCUS_SIGMA": (dictionary, _dictionary, [0.19, 0.25]),
    "CUT_PROBABILITY": (background, _dictionary, [0.15, 0.5]),
    "MIN_PIECE": (initial_mask, _initial, [0.02, 0.3]),
}


def stage_scores(stage: Stage, photos: list[Photo]) -> str:
    """maxF, MAE and IoU at the working size."""
    every = [measure(stage(rgb), mask >= 0.5) for rgb, mask in photos]
    precision, recall, mae, iou = (
        np.mean([getattr(each, name) for each in every], axis=0)
        for name in ("precision", "recall", "mae", "iou")
    )
    return f"maxF {f_measure(precision, recall).max():.3f}  MAE {mae:.3f}  IoU {iou:.3f}"


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.argument("names", nargs=-1, type=click.Choice(list(SWEEPS)))
@click.option("--every", type=click.IntRange(1), default=40, help="Take every Nth photo.")
def main(folder: Path, names: tuple[str, ...], every: int) -> None:
    """Change one constant at a time, of those named or of all, and print its stage's scores."""
    try:
        photos = list(small_photos(find_items(folder)[::every]))
    except SalcamError as error:
        raise click.ClickException(str(error)) from None
    shipped: dict[Stage, str] = {}
    for name in names or SWEEPS:
        module, stage, values = SWEEPS[name]
        shipped[stage] = shipped.get(stage) or stage_scores(stage, photos)
        click.echo(f"{name}\n  {shipped[stage]}  as shipped")
        for value in values:
            with patch.object(module, name, value):
                click.echo(f"  {stage_scores(stage, photos)}  at {value}")


if __name__ == "__main__":
    main()
