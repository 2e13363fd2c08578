"""``salcam replay``."""

import atexit
import gc
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import click

from salcam.cli.options import shared_options

if TYPE_CHECKING:
    from salcam.config import Config


@click.command("replay", short_help="Turn a video, picture or folder into a view of it.")
@click.argument("source", metavar="INPUT")
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="OUTPUT",
    help="A video or picture by its extension; any other name is a folder of PNGs.",
)
@click.option(
    "--view",
    metavar="NAME",
    help="compare (the default), highlight, overlay, phosphene, saliency or mask.",
)
@click.option("--stimulus", metavar="FILE.csv", help="Also write each frame's electrode levels.")
@click.option("--overwrite", is_flag=True, help="Replace outputs that exist; never the input.")
@shared_options
def command(
    config: "Config",
    source: str,
    output: str,
    view: str | None,
    stimulus: str | None,
    overwrite: bool,
) -> None:
    """Draw a view of every frame of INPUT: a video, a picture, a folder of pictures, or demo."""
    if "" in (source, output, stimulus):  # an unset shell variable would mean this folder
        raise click.UsageError("INPUT, OUTPUT and --stimulus cannot be empty.")
    if view is not None:
        config = config.updated({"view.name": view})

    gc.disable()  # collecting among the libraries' objects is a fifth of the time for one photo
    import cv2
    from tqdm import tqdm

    from salcam.replay.run import replay

    gc.freeze()
    gc.enable()
    atexit.register(gc.freeze)
    cv2.setNumThreads(1)  # replay runs threads of its own
    warnings.filterwarnings("ignore", module="PIL")  # about metadata, which is dropped anyway
    replay(
        source,
        output,
        config,
        stimulus=Path(stimulus) if stimulus else None,
        overwrite=overwrite,
        say=lambda line: tqdm.write(click.format_filename(line)),
    )
