"""The ``salcam`` command: finds the subcommand, and words its faults."""

import io
import os
import re
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module

import click

from salcam.core.errors import SalcamError
from salcam.media.output import FREE_MEMORY

_COMMANDS = ["live", "replay", "eval", "devices", "config"]
_INTERRUPTED = 130  # what shells report for Ctrl-C
_STOP_SIGNALS = "SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"
# How OpenCV, ONNX Runtime, Python's threads and the system's loader say that memory ran out.
_NO_MEMORY = re.compile(
    "Insufficient memory|bad.alloc|Failed to allocate|Cannot allocate memory"
    "|can't start new thread|failed to map segment"
)


@contextmanager
def _orderly_stop() -> Iterator[None]:
    """Make each request to stop act as Ctrl-C, and let no further one cut the clean-up short."""
    stopping = False

    def stop(*_: object) -> None:
        nonlocal stopping
        if not (stopping and sys.exception()):  # with no exception in hand, a library lost the last
            stopping = True
            raise KeyboardInterrupt

    on_main_thread = threading.current_thread() is threading.main_thread()
    usual = {
        number: signal.signal(number, stop)
        for number in signal.Signals
        if number.name in _STOP_SIGNALS
        and on_main_thread
        and signal.getsignal(number) != signal.SIG_IGN  # as under nohup
    }
    try:
        yield
    finally:
        for number, handler in usual.items():
            if signal.getsignal(number) is stop:
                signal.signal(number, signal.SIG_IGN if stopping else handler)


def _print_any_character() -> None:
    """Write UTF-8 to files and pipes, where Windows would use a code page that lacks ×."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def _lacks_memory(error: BaseException | None) -> bool:
    return error is not None and (
        isinstance(error, MemoryError)
        or bool(_NO_MEMORY.search(str(error)))
        or _lacks_memory(error.__cause__)  # OpenCV wraps numpy's in a SystemError
    )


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
    except SalcamError as error:
        raise click.ClickException(str(error)) from None
    except Exception as error:
        if _lacks_memory(error):
            raise click.ClickException(f"Not enough memory. {FREE_MEMORY}") from None
        if isinstance(error, OSError):
            raise click.ClickException(str(error)) from None
        raise
    except KeyboardInterrupt:
        with suppress(OSError):  # the terminal may be gone
            click.echo("\nStopped.", err=True)
        raise click.exceptions.Exit(_INTERRUPTED) from None


class _Commands(click.Group):
    """Imports a subcommand only when it is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"salcam.cli.{cmd_name}").command if cmd_name in _COMMANDS else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        _print_any_character()
        own_options = {*ctx.help_option_names, "--version"}
        if not args or (args[0].startswith("-") and args[0] not in own_options):
            args = ["live", *args]
        with _brief_errors():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        with _brief_errors(), _orderly_stop():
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
