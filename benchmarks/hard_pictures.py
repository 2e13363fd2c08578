"""``python -m benchmarks.hard_pictures light|edges FOLDER`` scores harder forms of a photo set."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

import click
import cv2
import numpy as np

import salcam
from salcam.core.frame import Frame
from salcam.evaluation.dataset import find_items

_LARGE = 4000, 3000
_folder = click.argument("folder", type=click.Path(exists=True, path_type=Path))
_count = click.option("--count", default=200, help="Photos, spread evenly over the set.")
type Pair = tuple[np.ndarray, np.ndarray]


def _at_contrast(base: float) -> Callable[..., Pair]:
    return lambda rgb, truth: (np.rint(base + 0.15 * rgb).astype(np.uint8), truth)


def _barred(rgb: np.ndarray, truth: np.ndarray) -> Pair:
    """A wide photo in a tall picture, or a tall one in a wide picture, as phones post them."""
    bars = [(0, 0), (0, 0)]
    bars[truth.shape[0] > truth.shape[1]] = (max(truth.shape) // 2,) * 2
    return np.pad(rgb, [*bars, (0, 0)]), np.pad(truth, bars)


def _round_lens(rgb: np.ndarray, truth: np.ndarray) -> Pair:
    y, x = np.indices(truth.shape) - np.reshape(truth.shape, (2, 1, 1)) / 2
    lens = np.hypot(x, y) < min(truth.shape) / 2
    return rgb * lens[..., None], truth & lens


_FORMS: dict[str, Callable[..., Pair]] = {
    "clean": lambda rgb, truth: (rgb, truth),
    "dim": _at_contrast(0),
    "pale": _at_contrast(0.85 * 255),
    "barred": _barred,
    "round lens": _round_lens,
}


@click.group()
def main() -> None:
    """Score the default pipeline on pictures made from a set's photos."""


@main.command()
@_folder
@_count
def light(folder: Path, count: int) -> None:
    """Mean IoU at 15% contrast, between wide black bars, and through a round lens."""
    pipeline = salcam.Pipeline()
    ious: dict[str, list[float]] = {name: [] for name in _FORMS}
    for pair in _photos(folder, count):
        for name, form in _FORMS.items():
            rgb, truth = form(*pair)
            mask = pipeline.process(Frame(rgb, still=True)).mask
            ious[name].append((mask & truth).sum() / max((mask | truth).sum(), 1))
    click.echo(", ".join(f"{name} {np.mean(each):.3f}" for name, each in ious.items()))


@main.command()
@_folder
@click.option("--count", default=12, help="Pictures.")
def edges(folder: Path, count: int) -> None:
    """The edge's error on 12-megapixel pictures: an enlarged object, cut out sharply, on a blur.

    The error is the median, over the pictures, of the true outline's mean distance from the mask's.
    """
    pipeline, errors, times = salcam.Pipeline(), [], []
    photos = list(_photos(folder, count))
    for (rgb, truth), (behind, _) in zip(photos, photos[1:] + photos[:1], strict=True):
        truth = cv2.resize(cv2.GaussianBlur(truth.astype(np.float32), (0, 0), 1.5), _LARGE) > 0.5
        behind = cv2.resize(cv2.GaussianBlur(behind, (0, 0), 25), _LARGE)
        picture = np.where(truth[..., None], cv2.resize(rgb, _LARGE), behind)
        start = time.perf_counter()
        mask = pipeline.process(Frame(picture, still=True)).mask
        times.append(time.perf_counter() - start)
        distance = cv2.distanceTransform((~_outline(mask)).view(np.uint8), cv2.DIST_L2, 5)
        errors.append(distance[_outline(truth)].mean())
    click.echo(
        f"{np.median(errors):.1f} px; median {np.median(times):.2f} s, most {max(times):.2f}"
    )


def _outline(mask: np.ndarray) -> np.ndarray:
    return mask > cv2.erode(mask.view(np.uint8), np.ones((3, 3)))


def _photos(folder: Path, count: int) -> Iterator[Pair]:
    items = find_items(folder)
    for item in items[:: max(len(items) // count, 1)][:count]:
        yield from ((frame.rgb, truth) for frame, truth in item.frames())


if __name__ == "__main__":
    main()
