"""``python -m export.lite DUTS-TR EVERYDAY`` labels photos, and trains and exports what ships."""

from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np
import torch

from export.lite.duts import Photo, held_out, split
from export.lite.loop import DEVICE
from export.lite.objects.label_objects import label_objects
from export.lite.objects.label_people import label_people
from export.lite.objects.labels import LabelledPhoto
from export.lite.objects.samples import Batches
from export.lite.objects.train import train_objects
from export.lite.onnx_file import Lite, read_onnx, write_onnx
from export.lite.scenes import Scenes
from export.lite.train import Recipe, train_subject
from salcam.core.errors import SalcamError

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_MINUTES = click.FloatRange(0)


@click.command(context_settings={"show_default": True})
@click.argument("duts", type=_FOLDER)
@click.argument("everyday", type=_FOLDER)
@click.option("-o", "--output", type=click.Path(path_type=Path), default="runs/lite.onnx")
@click.option("--start", type=click.Path(exists=True, path_type=Path), help="A file to go on from.")
@click.option("--minutes", type=(_MINUTES, _MINUTES), default=(17, 17), help="Subject, objects.")
@click.option("--batch", type=click.IntRange(3), default=192, help="Scenes in a step.")
@click.option("--echo", type=click.IntRange(1), default=4, help="Uses of a scene; 1 on a CPU.")
@click.option("--pretrained/--from-scratch", default=True, help="Start from published encoders.")
def main(
    duts: Path,
    everyday: Path,
    output: Path,
    start: Path | None,
    minutes: tuple[float, float],
    batch: int,
    echo: int,
    pretrained: bool,
) -> None:
    """Train on DUTS and on the JPEG photos in EVERYDAY.

    Labels and checkpoints are kept in a folder named after the output. Run again, it carries on.
    """
    work = output.with_suffix("")
    if output.exists() and not work.is_dir():
        raise click.ClickException(
            f"{output} exists and is not from this run. Choose another name."
        )
    torch.backends.cudnn.benchmark = True
    torch.manual_seed(0)
    try:
        network = read_onnx(start) if start else Lite(pretrained)
        network.to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]
        photos = split(duts)
        rooms, marked = _labelled(photos, everyday, work, pretrained)

        recipe = Recipe(minutes[0], batch, echo, bool(start), pretrained)
        train_subject(
            network.encoder, network.subject, *photos, rooms[0], work / "subject.pt", recipe
        )
        if not start:
            network.objects.describer.context.load_state_dict(network.subject.context.state_dict())
        shapes = Scenes(photos[0], np.random.default_rng(0))
        training, validation = (
            Batches(*sets, shapes, batch // 3, seed=1) for sets in zip(rooms, marked, strict=True)
        )
        checkpoint = work / "objects.pt"
        train_objects(
            network.encoder, network.objects, training, validation, checkpoint, minutes[1]
        )
    except SalcamError as error:
        raise click.ClickException(str(error)) from None
    write_onnx(network, output)
    click.echo(f"Wrote {output}. Try it with: salcam --refiner {output}")


def _labelled(
    photos: Sequence[list[Photo]], everyday: Path, work: Path, pretrained: bool
) -> tuple[Sequence[list[LabelledPhoto]], Sequence[list[LabelledPhoto]]]:
    """The everyday photos and DUTS's, each as (training, validation), with their labels made."""
    every = [LabelledPhoto(path, work / "everyday") for path in sorted(everyday.glob("*.jpg"))]
    if len(every) < 2:
        raise SalcamError(f"{everyday} must hold everyday photos, as *.jpg.")
    label_objects(every)
    rooms = held_out(every)
    marked = [[LabelledPhoto(photo.picture, work / "duts") for photo in part] for part in photos]
    label_people([*photos[0], *photos[1]], [*marked[0], *marked[1]], rooms[0], pretrained)
    return rooms, marked


if __name__ == "__main__":
    main()
