"""``salcam eval``."""

from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import click

from salcam.cli.options import shared_options
from salcam.core.errors import SalcamError

if TYPE_CHECKING:
    from salcam.config import Config
    from salcam.evaluation.scores import Scores

_FILE = click.Path(path_type=Path)


@click.command("eval")
@click.argument("folder", type=_FILE)
@click.option("--json", type=_FILE, metavar="FILE", help="Write every figure as JSON.")
@click.option("--plot", type=_FILE, metavar="FILE.png", help="Draw precision against recall.")
@click.option("--worst", type=_FILE, metavar="FILE.png", help="Draw the last stage's worst cases.")
@click.option(
    "--every", type=click.IntRange(1), default=1, metavar="N", help="Take every Nth photo or video."
)
@click.option("--choose", is_flag=True, help="Give one point on the object, in the first frame.")
@click.option(
    "--mask-threshold",
    type=click.FloatRange(0, min_open=True),
    metavar="LEVEL",
    help="The level from which true masks are object, where they do not show it.",
)
@click.option("--overwrite", is_flag=True, help="Replace outputs that exist.")
@shared_options
def command(
    config: Config,
    folder: Path,
    every: int,
    choose: bool,
    mask_threshold: float | None,
    overwrite: bool,
    **wanted: Path | None,
) -> None:
    """Score each stage against true masks.

    FOLDER holds photos in images/ and their masks in masks/; videos NAME.mp4 with a mask for each
    frame in NAME/; or DAVIS, DUTS or ECSSD as published. With --stage, only that stage is scored.

    Photos in images/ with objects/ and objects.json score choosing each object, and people.
    """
    from salcam.config import Stage
    from salcam.evaluation import report
    from salcam.evaluation.dataset import find_items
    from salcam.evaluation.scores import score
    from salcam.media.output import safe_output, writing
    from salcam.pipeline import Pipeline

    outputs = {kind: path for kind, path in wanted.items() if path}
    _check_names(outputs)
    if "plot" in outputs and not find_spec("matplotlib"):
        raise SalcamError(
            "--plot needs matplotlib. Use `uv run --extra plot salcam` or `pip install "
            "matplotlib`; or take the curves from --json."
        )
    items = find_items(folder, mask_threshold)
    inputs = [path for item in items for path in (item.path, *item.pictures, *item.masks)]
    inputs.append(folder / "objects.json")
    for path in outputs.values():
        with safe_output(path, overwrite, inputs):
            pass  # a trial: refused now if at all, and no draft is left if the run is killed
    items = items[::every]
    choose = choose or items[0].names is not None
    stages = get_args(Stage)
    if choose or click.get_current_context().params["stage"] or config.pipeline.stage != stages[-1]:
        stages = (config.pipeline.stage,)

    with ExitStack() as stack:
        pipelines = {
            stage: stack.enter_context(Pipeline(config.updated({"pipeline.stage": stage})))
            for stage in stages
        }
        scores = score(items, pipelines, choose)
    noun = "video" if items[0].is_video else "photo"
    count = f"{len(items)} {noun}{'s' if items[1:] else ''}"
    if choose:
        count += f", {len(scores[stages[-1]].iou_by_item)} chosen by one point"
    click.echo(f"{click.format_filename(folder)}: {count}\n{report.table(scores)}")

    about = {
        "folder": str(folder),
        "frames": sum(len(item.masks) for item in items),
        "choose": choose,
        "config": config.model_dump(mode="json"),
    }
    for kind, path in outputs.items():
        if kind == "json":
            content = report.as_json(scores, about).encode()
        else:
            content = _picture(kind, scores, path.suffix)
        with safe_output(path, overwrite, inputs) as draft, writing(path):
            draft.write_bytes(content)


def _picture(kind: str, scores: dict[str, Scores], suffix: str) -> bytes:
    from salcam.evaluation.worst import worst_sheet
    from salcam.media.picture_file import encode_picture

    if kind == "worst":
        return encode_picture(worst_sheet(list(scores.values())[-1]), suffix)
    from salcam.evaluation.plot import precision_recall_plot

    return encode_picture(precision_recall_plot(scores), suffix)


def _check_names(outputs: dict[str, Path]) -> None:
    from salcam.media.files import PICTURE_FORMATS

    if len({path.resolve() for path in outputs.values()}) < len(outputs):
        raise SalcamError("Two outputs have the same name. Give each its own.")
    for kind, path in outputs.items():
        if kind != "json" and path.suffix.lower() not in PICTURE_FORMATS:
            raise SalcamError(f"--{kind} writes a picture, which {path} is not. End it in .png.")
