"""``salcam devices``."""

from typing import TYPE_CHECKING

import click

from salcam.cli.options import shared_options

if TYPE_CHECKING:
    from salcam.config import Config


@click.command("devices")
@shared_options
def command(config: Config) -> None:
    """List cameras, implants, and what the refiner will run on."""
    from salcam.media.camera import list_cameras
    from salcam.prosthesis.implants import CUSTOM, IMPLANTS
    from salcam.refine.load import load_refiner

    cameras = {str(camera.index): camera.name for camera in list_cameras()}
    _section("Cameras", cameras or {"none": "`salcam live demo` needs no camera"})
    _section(
        "Implants",
        {name: implant.description for name, implant in IMPLANTS.items()}
        | {"ROWSxCOLS": "any grid, such as 32x32", CUSTOM: "the list in implant.electrodes"},
    )
    refiner = load_refiner(config.refiner)
    runs = f"runs on {refiner.device}" if refiner else "keyframes stop at the initial mask"
    if refiner and refiner.device == "CPU" and config.refiner.device == "auto":
        from salcam.refine.runtime import why_not_cuda

        runs += f", as {why_not_cuda()}"
    _section("Refiner", {config.refiner.model: runs})


def _section(title: str, rows: dict[str, str]) -> None:
    click.echo(title)
    for name, text in rows.items():
        click.echo(f"  {name:<10} {text}")
