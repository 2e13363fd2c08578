"""``salcam replay``."""

import atexit
import gc
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import click

from salcam.cli.options import changed_settings, choose_option, shared_options, single_option
from salcam.core.garbage import never_collected
from salcam.replay.choices import Point
from salcam.replay.options import FPS_RANGE, Options

if TYPE_CHECKING:
    from salcam.config import Config


@click.command("replay", short_help="Turn a video, picture or folder into a view of it.")
@click.argument("source", metavar="INPUT")
@single_option(
    "-o",
    "--output",
    required=True,
    metavar="OUTPUT",
    help="A video or picture by its extension; any other name is a folder of PNGs.",
)
@single_option(
    "--view",
    metavar="NAME",
    help="compare (the default), highlight, overlay, phosphene, wearer, saliency or mask.",
)
@single_option("--stimulus", metavar="FILE.csv", help="Also write each frame's electrode levels.")
@choose_option
@single_option(
    "--mask",
    metavar="PATH",
    help="Take the subject from your own masks or maps: a picture, a video or a folder.",
)
@single_option(
    "--fps", type=float, metavar="N", help="Read a folder as the frames of one video, N a second."
)
@single_option("--gaze", metavar="FILE.csv", help="Move the gaze by the columns time_s, x and y.")
@click.option(
    "--vary",
    metavar="SECTION.KEY=A,B",
    multiple=True,
    help="Write every combination, and a side-by-side, into the folder OUTPUT; repeatable. "
    "INPUT may then be a folder of clips.",
)
@click.option("--overwrite", is_flag=True, help="Replace outputs that exist; never the input.")
@shared_options
def command(
    config: Config,
    source: str,
    output: str,
    points: tuple[Point, ...],
    fps: float | None,
    vary: tuple[str, ...],
    overwrite: bool,
    **files: str | None,
) -> None:
    """Draw a view of every frame of INPUT: a video, a picture, a folder of pictures, or demo.

    --stimulus, --mask, --fps, --gaze and --vary leave a record beside the output. Give it to
    --config to make the same files again.
    """
    if "" in (source, output, *files.values()):  # an unset shell variable would mean this folder
        raise click.UsageError("INPUT, OUTPUT, --stimulus, --mask and --gaze cannot be empty.")
    if fps is not None and not FPS_RANGE[0] <= fps <= FPS_RANGE[1]:
        raise click.UsageError(f"--fps must be from {FPS_RANGE[0]} to {FPS_RANGE[1]}, not {fps:g}.")

    with never_collected():  # saves a fifth of the time for one photo
        import cv2

        from salcam.core.progress import FrameBar
        from salcam.replay.combinations import read_variations
        from salcam.replay.rerun import Rerun
        from salcam.replay.run import replay

    atexit.register(gc.freeze)
    cv2.setNumThreads(1)  # replay runs threads of its own
    warnings.filterwarnings("ignore", module="PIL")  # about metadata, which is dropped anyway

    given = click.get_current_context().params
    paths = {option: Path(name) for option, name in files.items() if name}
    options = Options(choose=points, fps=fps, vary=read_variations(vary), **paths)
    rerun = Rerun.read(Path(given["config_path"])) if given["config_path"] else None
    if rerun:
        options = rerun.completed(options, Path(source))
    if both := sorted(options.vary.keys() & changed_settings(given).keys()):
        raise click.UsageError(f"{both[0]} is both set and varied. Give its values to --vary only.")
    if options.gaze and "framing" not in config.stimulation.model_fields_set:
        config = config.updated({"stimulation.framing": "gaze"})
    replay(
        source,
        output,
        config,
        options,
        rerun=rerun,
        overwrite=overwrite,
        say=lambda line: FrameBar.write(click.format_filename(line)),
    )
