"""``salcam live``."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from salcam.cli.options import shared_options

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
    default="127.0.0.1",
    show_default=True,
    help="Address to listen on. Any but loopback puts a secret token in the URL.",
)
@click.option("--no-browser", is_flag=True, help="Print the page's URL without opening it.")
@click.option(
    "--recordings",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default=".",
    help="Folder for recordings.  [default: the current one]",
)
@shared_options
def command(
    source: str | None, port: int, host: str, no_browser: bool, recordings: Path, config: "Config"
) -> None:
    """Show a camera or a video live, in the browser.

    SOURCE is a camera's number or name, a video file, "browser" (the browser's own camera) or
    "demo". The default is the first camera that gives a picture, or else the demo.
    """
    from salcam.live.server import serve

    serve(config, source, host=host, port=port, recordings=recordings, open_page=not no_browser)
