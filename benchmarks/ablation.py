"""``python -m benchmarks.ablation inputs|cut FOLDER`` scores what each part earns."""

from pathlib import Path

import click
import cv2
import numpy as np

from salcam.config import Config
from salcam.core.frame import Frame
from salcam.evaluation.dataset import Item, find_items
from salcam.evaluation.report import table
from salcam.evaluation.scores import score
from salcam.pipeline import Pipeline
from salcam.refine.lite import Lite
from salcam.refine.load import LITE_PATH, Networks
from salcam.refine.prompts import Hints
from salcam.refine.runtime import Network

_TOUCHING = 0.05  # share of the border that an object must cover to count as touching it
_folder = click.argument("folder", type=click.Path(exists=True, path_type=Path))


class _Withholding(Lite):
    """The built-in network, not told some of its inputs."""

    def __init__(self, withheld: str) -> None:
        super().__init__(Network(LITE_PATH, Config().refiner))
        self.withheld = withheld

    def refine(
        self, frame: Frame, small_rgb: np.ndarray, hints: Hints
    ) -> tuple[np.ndarray, np.ndarray]:
        return super().refine(frame, small_rgb, self._told(hints))

    def subject(self, frame: Frame, small_rgb: np.ndarray, hints: Hints) -> np.ndarray:
        return super().subject(frame, small_rgb, self._told(hints))

    def _told(self, hints: Hints) -> Hints:
        nothing = np.zeros((1, 1), np.float32)
        absent = {"initial": nothing, "histogram": nothing, "tracked": None}
        blanks = {name: each for name, each in absent.items() if self.withheld in (name, "masks")}
        return hints._replace(**blanks)  # type: ignore[arg-type]


@click.group()
def main() -> None:
    """Score a data set with parts of the pipeline left out."""


@main.command()
@_folder
def inputs(folder: Path) -> None:
    """The network without each of its three masks, and without all; and the tracker's parts."""
    items = find_items(folder)
    pipelines = {"default": Pipeline()}
    for withheld in "initial", "histogram", *["tracked"] * items[0].is_video, "masks":
        refiner = _Withholding(withheld)
        pipelines[f"no {withheld}"] = Pipeline(networks=Networks(refiner, refiner))
    if items[0].is_video:
        for key in "favour_followed", "colour_pull", "smoothing_s":
            pipelines[f"no {key}"] = Pipeline(Config().updated({f"tracking.{key}": 0}))
    click.echo(table(score(items, pipelines)))


@main.command()
@_folder
def cut(folder: Path) -> None:
    """The dictionary stage with and without its cut, on all photos and where it should matter."""
    stage = Config().updated({"pipeline.stage": "dictionary"})
    pipelines = {
        name: Pipeline(stage.updated({"saliency.dictionary_cut": on}))
        for name, on in (("cut off", False), ("cut on", True))
    }
    every = find_items(folder)
    for name, items in ("all", every), ("touching", list(filter(_touches_border, every))):
        click.echo(f"{name}: {len(items)} photos\n{table(score(items, pipelines))}")


def _touches_border(item: Item) -> bool:
    mask = np.asarray(cv2.imread(str(item.masks[0]), cv2.IMREAD_GRAYSCALE)) >= 128
    return np.r_[mask[0], mask[-1], mask[:, 0], mask[:, -1]].mean() > _TOUCHING


if __name__ == "__main__":
    main()
