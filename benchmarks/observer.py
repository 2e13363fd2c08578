"""``python -m benchmarks.observer FOLDER``: can a model tell from a percept what the photo showed?

DINOv2-small embeds each photo and its rendered percept. A ridge regression from the one to the
other is fitted on four fifths of the photos, as a wearer learns. The score is the chance that a
held-out percept then picks its own photo from ten. It is no evidence about people.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click
import numpy as np
from scipy.special import comb
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import RepeatedKFold
from sklearn.preprocessing import normalize, scale
from tqdm import tqdm

import salcam
from salcam.core.frame import Frame, as_rgb
from salcam.core.resize import averaged
from salcam.media.picture_file import read_picture

DEVICES = ("argus2", "prima", "alpha-ams", "32x32")
CONDITIONS: dict[str, dict[str, Any]] = {
    "`auto`": {},
    "`plain`": {"send": "plain"},
    "`object+edges`, stretched": {"send": "object+edges", "framing": "stretch", "fallback": True},
}
_COMPARED = CONDITIONS | {
    "`object+edges`": {"send": "object+edges"},
    "`auto`, zoomed": {"framing": "zoom"},
}
_SIDE, _CHOICES = 112, 10


def load_dino() -> Callable[[Sequence[np.ndarray]], np.ndarray]:
    """A function from pictures to their embeddings. It needs the ``export`` dependency group."""
    import timm
    import torch
    from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD

    model = timm.create_model("vit_small_patch14_dinov2.lvd142m", pretrained=True, img_size=_SIDE)
    model.eval()

    @torch.inference_mode()
    def embed(pictures: Sequence[np.ndarray]) -> np.ndarray:
        batch = np.stack([averaged(as_rgb(picture), _SIDE) for picture in pictures]) / 255
        batch = (batch - IMAGENET_DEFAULT_MEAN) / IMAGENET_DEFAULT_STD
        return model(torch.from_numpy(batch).float().permute(0, 3, 1, 2)).numpy()

    return embed


def chances(percepts: np.ndarray, photos: np.ndarray) -> np.ndarray:
    """For each row of embeddings, the chance that the percept picks its photo from ten."""
    percepts, photos = scale(percepts.astype(float)), normalize(photos)
    folds, repeats = 5, 3
    total = np.zeros(len(photos))
    for known, new in RepeatedKFold(n_splits=folds, n_repeats=repeats, random_state=0).split(total):
        centred = photos - photos[known].mean(axis=0)
        ridge = RidgeCV(np.logspace(1, 4, 7)).fit(percepts[known], centred[known])
        match = ridge.predict(percepts[new]) @ normalize(centred[new]).T
        beaten = (match < match.diagonal()[:, None]).sum(axis=1)
        total[new] += comb(beaten, _CHOICES - 1) / comb(len(new) - 1, _CHOICES - 1)
    return total / repeats


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--every", type=click.IntRange(1), default=1, help="Take every Nth photo.")
def main(folder: Path, every: int) -> None:
    """Print a Markdown table for the JPEG photos in FOLDER."""
    paths = sorted(folder.glob("*.jpg"))[::every]
    if len(paths) < 5 * _CHOICES:
        raise click.UsageError(f"The observer needs {5 * _CHOICES} photos, and has {len(paths)}.")
    simulators = [
        salcam.Simulator(salcam.Config(implant={"name": name}, stimulation=keys))
        for name in DEVICES
        for keys in _COMPARED.values()
    ]
    embed, embedded = load_dino(), []
    with salcam.Pipeline() as pipeline:
        for path in tqdm(paths, disable=None):
            result = pipeline.process(Frame(read_picture(path), still=True))
            percepts = [simulator.step(result).grey for simulator in simulators]
            embedded.append(embed([result.frame.rgb, *percepts]))
    photos, *seen = np.stack(embedded, axis=1)
    scores = np.reshape([chances(one, photos) for one in seen], (len(DEVICES), len(_COMPARED), -1))
    click.echo(f"| Device | {' | '.join(_COMPARED)} |\n|---{'|--:' * len(_COMPARED)}|")
    for name, rows in zip(DEVICES, scores, strict=True):
        click.echo(f"| `{name}` | {' | '.join(f'{row.mean():.3f}' for row in rows)} |")
    errors = (scores[:, :1] - scores[:, 1:]).std(axis=2) / len(paths) ** 0.5
    click.echo(f"A difference from the first has a standard error of up to {errors.max():.3f}.")


if __name__ == "__main__":
    main()
