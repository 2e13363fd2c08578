"""The options that several commands take."""

import functools
from collections.abc import Callable
from typing import Any

import click

from salcam.replay.choices import read_points

_OPTIONS = [
    click.option("--config", "config_path", metavar="FILE", help="Read settings from a YAML file."),
    click.option(
        "--set",
        "assignments",
        metavar="SECTION.KEY=VALUE",
        multiple=True,
        help="Change one setting; repeatable. `salcam config` lists them.",
    ),
    click.option("--implant", metavar="NAME", help="One from `salcam devices`, or ROWSxCOLS."),
    click.option("--refiner", metavar="lite|none|FILE.onnx", help="The network for keyframes."),
    click.option("--stage", metavar="histogram|dictionary|initial|refined", help="Stop there."),
]
_SHORTHANDS = {"implant": "implant.name", "refiner": "refiner.model", "stage": "pipeline.stage"}

choose_option = click.option(
    "--choose",
    "points",
    metavar="X,Y[@SECONDS]",
    multiple=True,
    callback=lambda _, __, texts: read_points(texts),
    help="Make the object at that place the subject, from the start or that time. X and Y run "
    "from 0 to 1, from the top left. Repeatable: +X,Y adds a part, -X,Y takes one away.",
)
"""Passes ``points``, in order: call ``pipeline.choose(**point._asdict())`` with each."""


def shared_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the shared options to a command, and pass it the ``config`` that they come to."""

    @functools.wraps(command)
    def with_config(config_path: str | None, assignments: tuple[str, ...], **rest: Any) -> Any:
        from salcam.config import Config
        from salcam.config.file import read_value

        changes = {}
        for assignment in assignments:
            key, equals, value = assignment.partition("=")
            if not equals:
                raise click.UsageError(f"--set takes SECTION.KEY=VALUE, not {assignment!r}.")
            changes[key.strip()] = read_value(value.strip())
        for option, key in _SHORTHANDS.items():
            if (value := rest.pop(option)) is not None:
                changes[key] = value
        config = Config() if config_path is None else Config.load(config_path)
        return command(config=config.updated(changes), **rest)

    for option in reversed(_OPTIONS):
        with_config = option(with_config)
    return with_config
