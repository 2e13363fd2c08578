"""``python -m benchmarks.letters FOLDER``: can ten letters on cards be told apart from the levels?

Each card lies before a photo of its own, and varies in size, place, tilt and tone. The pipeline
finds the object. A logistic regression on the levels is scored on cards that it was not fitted on.
"""

from pathlib import Path

import click
import numpy as np
from PIL import Image, ImageDraw
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from tqdm import tqdm

import salcam
from benchmarks.observer import CONDITIONS
from salcam.core.frame import Frame
from salcam.media.picture_file import read_picture
from salcam.views.drawing import font

LETTERS = "CDHKNORSVZ"  # Sloan's, of eye charts
DEVICES = ("prima", "alpha-ams", "32x32")
_FRAME = np.array([640, 480])


def on_card(letter: str, background: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A dark letter on a pale card about three quarters as high as the picture."""
    height = round(_FRAME[1] * random.uniform(0.72, 0.8))
    paper, ink = int(random.integers(190, 256)), int(random.integers(0, 60))
    card = Image.new("LA", (round(0.9 * height), height), (paper, 255))
    ImageDraw.Draw(card).text(
        (card.width / 2, height / 2), letter, (ink, 255), font(round(0.85 * height)), "mm",
        stroke_width=height // 40,
    )  # fmt: skip
    card = card.rotate(random.uniform(-4, 4), Image.Resampling.BILINEAR, expand=True)
    left, top = (_FRAME - card.size) // 2 + random.integers(-16, 17, 2)
    picture = Image.fromarray(background).resize((_FRAME[0], _FRAME[1]))
    picture.paste(card, (left, top), card)
    return np.asarray(picture)


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--cards", type=click.IntRange(5), default=20, help="Cards for each letter.")
def main(folder: Path, cards: int) -> None:
    """Print a Markdown table, with the JPEG photos in FOLDER as backgrounds."""
    letters, paths = list(LETTERS * cards), sorted(folder.glob("*.jpg"))
    if len(paths) < len(letters):
        raise click.UsageError(f"{len(letters)} cards need as many photos, not {len(paths)}.")
    random = np.random.default_rng(0)
    simulators = {
        name: [
            salcam.Simulator(salcam.Config(implant={"name": name}, stimulation=keys))
            for keys in CONDITIONS.values()
        ]
        for name in DEVICES
    }
    with salcam.Pipeline() as pipeline:
        results = [
            pipeline.process(Frame(on_card(letter, read_picture(paths[i]), random), still=True))
            for letter, i in zip(
                tqdm(letters, disable=None), random.permutation(len(paths)), strict=False
            )
        ]
    click.echo(f"| Device | {' | '.join(CONDITIONS)} |\n|---{'|--:' * len(CONDITIONS)}|")
    for name, row in simulators.items():
        levels = ([simulator.step(result).levels for result in results] for simulator in row)
        reader = LogisticRegression(max_iter=1000)
        scores = (cross_val_score(reader, np.array(each), letters).mean() for each in levels)
        click.echo(f"| `{name}` | {' | '.join(f'{score:.1%}' for score in scores)} |")


if __name__ == "__main__":
    main()
