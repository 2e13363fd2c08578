"""``salcam eval``."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import click

from salcam.cli.options import shared_options
from salcam.core.errors import SalcamError

if TYPE_CHECKING:
    from salcam.config import Config

_FILE = click.Path(path_type=Path)


@click.command("eval")
@click.argument("folder", type=_FILE)
@click.option("--json", type=_FILE, metavar="FILE", help="Write every figure as JSON.")
@click.option("--plot", type=_FILE, metavar="FILE.png", help="Draw precision against recall.")
@click.option("--worst", type=_FILE, metavar="FILE.png", help="Draw the last stage's worst cases.")
@click.option(
    "--every", type=click.IntRange(1), default=1, metavar="N", help="Take every Nth photo or video."
)
@click.option("--overwrite", is_flag=True, help="Replace outputs that exist.")
@shared_options
def command(
    config: "Config", folder: Path, every: int, overwrite: bool, **wanted: Path | None
) -> None:
    """Score each stage against true masks.

    FOLDER holds photos in images/ and their masks in masks/, or videos NAME.mp4 with a mask for
    each frame in NAME/. With --stage, only that stage is scored.
    """
    from salcam.config import Stage
    from salcam.evaluation import charts, report
    from salcam.evaluation.dataset import find_items
    from salcam.evaluation.scores import score
    from salcam.media.output import safe_output, writing
    from salcam.media.picture_file import encode_picture
    from salcam.pipeline import Pipeline

    outputs = {kind: path for kind, path in wanted.items() if path}
    _check_names(outputs)
    items = find_items(folder)
    inputs = [path for item in items for path in (item.path, *item.masks)]
    items = items[::every]
    stages = get_args(Stage)
    if click.get_current_context().params["stage"] or config.pipeline.stage != stages[-1]:
        stages = (config.pipeline.stage,)

    with ExitStack() as stack:
        drafts = {
            kind: stack.enter_context(safe_output(path, overwrite, inputs))
            for kind, path in outputs.items()
        }
        pipelines = {
            stage: stack.enter_context(Pipeline(config.updated({"pipeline.stage": stage})))
            for stage in stages
        }
        scores = score(items, pipelines)
        frames = sum(len(item.masks) for item in items)
        kind = "video" if items[0].is_video else "photo"
        count = f"{len(items)} {kind}{'s' if items[1:] else ''}"
        click.echo(f"{click.format_filename(folder)}: {count}\n{report.table(scores)}")

        about = {"folder": str(folder), "frames": frames, "config": config.model_dump(mode="json")}
        for kind, draft in drafts.items():
            if kind == "json":
                content = report.as_json(scores, about).encode()
            elif kind == "plot":
                content = encode_picture(charts.precision_recall_plot(scores), draft.suffix)
            else:
                content = encode_picture(charts.worst_sheet(scores[stages[-1]]), draft.suffix)
            with writing(outputs[kind]):
                draft.write_bytes(content)


def _check_names(outputs: dict[str, Path]) -> None:
    from salcam.media.files import PICTURE_FORMATS

    if len({path.resolve() for path in outputs.values()}) < len(outputs):
        raise SalcamError("Two outputs have the same name. Give each its own.")
    for kind, path in outputs.items():
        if kind != "json" and path.suffix.lower() not in PICTURE_FORMATS:
            raise SalcamError(f"--{kind} writes a picture, which {path} is not. End it in .png.")
