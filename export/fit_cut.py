"""``python -m export.fit_cut DUTS-TR`` fits the weights of the dictionary cut again."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import click
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from tqdm import tqdm

from salcam.core.errors import SalcamError
from salcam.core.resize import shrink
from salcam.evaluation.dataset import Item, find_items
from salcam.saliency.background import CUE_BIAS, CUE_WEIGHTS, CUES, border_cues, kept_atoms
from salcam.saliency.dictionary import segmentations
from salcam.saliency.maps import SIZE, region_means
from salcam.saliency.settings import SaliencySettings

type Photo = tuple[np.ndarray, np.ndarray]
"""A picture and its ``float32`` true mask, at the working size."""
type Atoms = tuple[np.ndarray, np.ndarray]
"""The cues of one dictionary's atoms, and whether each lies mostly on the object."""


def small_photos(items: Iterable[Item]) -> Iterator[Photo]:
    for item in tqdm(items, unit="photo", disable=None, leave=False):
        for frame, truth in item.frames():
            yield shrink(shrink(frame.rgb), SIZE), shrink(shrink(truth.astype(np.float32)), SIZE)


def labelled_atoms(items: Iterable[Item]) -> list[Atoms]:
    """The border superpixels of each photo, at each of the default scales."""
    found = []
    for rgb, mask in small_photos(items):
        for scale in segmentations(rgb, SaliencySettings().scales):
            atoms, cues = border_cues(scale.labels, scale.lab, scale.place)
            _, share = region_means(scale.labels, mask[..., None], len(scale.lab))
            found.append((cues, share[atoms, 0] > 0.5))
    return found


def fit(dictionaries: list[Atoms]) -> tuple[np.ndarray, float]:
    """The weights and bias of a logistic regression of "on the object" on the cues."""
    cues, on_object = map(np.concatenate, zip(*dictionaries, strict=True))
    if on_object.all() or not on_object.any():
        raise SalcamError("The fit needs objects that touch the border. Give it more photos.")
    model = LogisticRegression(max_iter=1000).fit(cues, on_object)
    return model.coef_[0], float(model.intercept_[0])


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--every", type=click.IntRange(2), default=10, help="Fit on every Nth photo.")
def main(folder: Path, every: int) -> None:
    """Print fitted and shipped weights, and how each does on as many other photos."""
    try:
        items = find_items(folder)
        fitted = fit(labelled_atoms(items[::every]))
        held_out = labelled_atoms(items[every // 2 :: every])
    except SalcamError as error:
        raise click.ClickException(str(error)) from None
    models = {"fitted": fitted, "shipped": (CUE_WEIGHTS, CUE_BIAS)}
    on_object = np.concatenate([labels for _, labels in held_out])
    columns, kept = [], []
    for weights, bias in models.values():
        log_odds = [cues @ weights + bias for cues, _ in held_out]
        columns.append([*weights, bias, roc_auc_score(on_object, np.concatenate(log_odds))])
        kept.append(np.concatenate([kept_atoms(each) for each in log_odds]))
    click.echo(f"{'':<24}{'fitted':>8}{'shipped':>8}")
    for name, ours, shipped in zip([*CUES, "bias", "held-out AUC"], *columns, strict=True):
        click.echo(f"{name:<24}{ours:8.3f}{shipped:8.3f}")
    click.echo(f"Both keep or cut {np.mean(kept[0] == kept[1]):.1%} of held-out atoms alike.")


if __name__ == "__main__":
    main()
