"""``python -m benchmarks.electrode_iou FOLDER``: how well the lit electrodes show the object.

An electrode at half of full level or more lights its whole patch. The score is the IoU between
that area and the true mask, over the part of the photo that the array covers.
"""

from pathlib import Path

import click
import numpy as np
from tqdm import tqdm

from salcam.config import Config
from salcam.core.frame import Frame
from salcam.core.result import Result
from salcam.media.picture_file import read_picture
from salcam.pipeline import Pipeline
from salcam.prosthesis.encoding.framing import WHOLE_FRAME
from salcam.prosthesis.encoding.patches import Patches
from salcam.prosthesis.encoding.settings import Send
from salcam.prosthesis.implants import IMPLANTS
from salcam.prosthesis.implants.electrodes import place
from salcam.prosthesis.simulator import Simulator

DEVICES = (*IMPLANTS, "32x32")
SENDS: tuple[Send, ...] = ("plain", "edges", "object+edges")


class Scorer:
    """Scores one device: each of ``SENDS``, then the last again with the true mask as object."""

    def __init__(self, name: str) -> None:
        config = Config().updated({"implant.name": name})
        array = place(config.implant)
        self._driven = array.driven_index
        self._patches = Patches(array.xy[self._driven], array.pitch)
        self._simulators = [Simulator(config.updated({"stimulation.send": s})) for s in SENDS]

    def __call__(self, result: Result, truth: np.ndarray) -> list[float]:
        cover = self._patches.means(self._patches.cut(truth, WHOLE_FRAME))
        sights = [simulator.step(result) for simulator in self._simulators]
        sights.append(self._simulators[-1].step(result, mask=truth))
        scores = []
        for sight in sights:
            lit = sight.levels[self._driven] >= 0.5
            union = lit.sum() + cover[~lit].sum()
            scores.append(float(cover[lit].sum() / union) if union else 1.0)
        return scores


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    """Print a Markdown table for the photos in FOLDER/images and the masks in FOLDER/masks."""
    scorers, scores = [Scorer(name) for name in DEVICES], []
    with Pipeline() as pipeline:
        for photo in tqdm(sorted(folder.glob("images/*")), disable=None):
            result = pipeline.process(Frame(read_picture(photo), still=True))
            truth = read_picture(folder / "masks" / f"{photo.stem}.png")[..., 0] >= 128
            scores.append([scorer(result, truth.astype(np.float32)) for scorer in scorers])
    click.echo(f"| Device | {' | '.join(f'`{send}`' for send in SENDS)} | With the true mask |")
    click.echo("|---" + "|--:" * (len(SENDS) + 1) + "|")
    for name, row in zip(DEVICES, np.mean(scores, axis=0), strict=True):
        click.echo(f"| `{name}` | {' | '.join(f'{score:.2f}' for score in row)} |")


if __name__ == "__main__":
    main()
