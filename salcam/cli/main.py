"""The ``salcam`` command: finds the subcommand, and words its faults."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

import click

from salcam.core.errors import SalcamError

_COMMANDS = ["live", "replay", "eval", "devices", "config"]
_INTERRUPTED = 130  # what shells report for Ctrl-C


@contextmanager
def _brief_errors() -> Iterator[None]:
    """Turn each fault that a user can mend into a line or two, without a traceback."""
    try:
        yield
    except click.UsageError as error:
        path = error.ctx.command_path if error.ctx else "salcam"
        click.echo(f"Error: {error.format_message()}\nSee `{path} --help`.", err=True)
        raise click.exceptions.Exit(error.exit_code) from None
    except BrokenPipeError:  # click ends quietly on it, as `salcam config | head` needs
        raise
    except (SalcamError, OSError) as error:
        raise click.ClickException(str(error)) from None
    except KeyboardInterrupt:
        click.echo("\nStopped.", err=True)
        raise click.exceptions.Exit(_INTERRUPTED) from None


class _Commands(click.Group):
    """Imports a subcommand only when it is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"salcam.cli.{cmd_name}").command if cmd_name in _COMMANDS else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        own_options = {*ctx.help_option_names, "--version"}
        if not args or (args[0].startswith("-") and args[0] not in own_options):
            args = ["live", *args]
        with _brief_errors():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        with _brief_errors():
            return super().invoke(ctx)


@click.group("salcam", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="salcam", prog_name="salcam")
def main() -> None:
    """Find the important object in a camera or a recording, and show it highlighted and as a
    retinal implant wearer would see it.

    With no command, salcam runs `live`.
    """
    # Read as numpy loads. Idle BLAS threads spin, and would take a core from salcam's own.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
