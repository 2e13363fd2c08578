"""``salcam live``."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from salcam.cli.options import choose_option, shared_options
from salcam.replay.choices import Point

if TYPE_CHECKING:
    from salcam.config import Config


@click.command("live")
@click.argument("source", required=False)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8765,
    show_default=True,
    help="Port of the page; 0 takes any free one.",
)
@click.option(
    "--host",
    help="Address to listen on. Any but loopback puts a secret token in the URL.  "
    "[default: 127.0.0.1; with --phone, 0.0.0.0]",
)
@click.option(
    "--phone",
    is_flag=True,
    help="Use a phone as the camera: serve HTTPS on the local network, and show a QR code.",
)
@click.option("--no-browser", is_flag=True, help="Print the page's URL without opening it.")
@click.option(
    "--recordings",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default=".",
    help="Folder for recordings.  [default: the current one]",
)
@choose_option
@shared_options
def command(
    source: str | None,
    port: int,
    host: str | None,
    phone: bool,
    no_browser: bool,
    recordings: Path,
    points: tuple[Point, ...],
    config: Config,
) -> None:
    """Show a camera or a video live, in the browser.

    SOURCE is a camera's number or name, a video file, "browser" (the browser's own camera) or
    "demo". The default is the first camera that gives a picture, or else the demo; with --phone,
    it is the phone.
    """
    from salcam.live.server import serve

    serve(
        config,
        source,
        host=host,
        port=port,
        recordings=recordings,
        points=points,
        phone=phone,
        open_page=not no_browser,
    )
