"""``salcam config``."""

from typing import TYPE_CHECKING

import click

from salcam.cli.options import shared_options

if TYPE_CHECKING:
    from salcam.config import Config


@click.command("config")
@shared_options
def command(config: Config) -> None:
    """Print the settings in force, as YAML that --config accepts."""
    click.echo(config.to_yaml().encode(), nl=False)  # UTF-8, whatever the terminal's encoding
