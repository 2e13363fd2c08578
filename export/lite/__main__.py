"""``python -m export.lite DUTS-TR -o lite.onnx`` trains CascadePSP-lite and exports it."""

from pathlib import Path

import click

from export.lite.duts import split
from export.lite.to_onnx import write_onnx
from export.lite.train import Recipe, train
from salcam.core.errors import SalcamError


@click.command(context_settings={"show_default": True})
@click.argument("duts", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("-o", "--output", type=click.Path(path_type=Path), default="runs/lite.onnx")
@click.option("--minutes", type=click.FloatRange(0, min_open=True), default=17.0, help="In all.")
@click.option("--batch", type=click.IntRange(2), default=128, help="Scenes in a step.")
@click.option("--echo", type=click.IntRange(1), default=4, help="Uses of a scene; 1 on a CPU.")
@click.option("--pretrained/--from-scratch", default=True, help="Start from published encoders.")
def main(duts: Path, output: Path, minutes: float, batch: int, echo: int, pretrained: bool) -> None:
    """Train on the folder DUTS. Run again, it carries on from the checkpoint beside the output."""
    checkpoint = output.with_suffix(".pt")
    if output.exists() and not checkpoint.exists():
        raise click.ClickException(
            f"{output} exists and is not from this run. Choose another name."
        )
    try:
        photos, validation = split(duts)
        output.parent.mkdir(parents=True, exist_ok=True)
        network = train(photos, validation, checkpoint, Recipe(minutes, batch, echo, pretrained))
    except SalcamError as error:
        raise click.ClickException(str(error)) from None
    write_onnx(network, output)
    click.echo(f"Wrote {output}. Try it with: salcam --refiner {output}")


if __name__ == "__main__":
    main()
