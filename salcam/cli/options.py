"""The options that several commands take."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import click

from salcam.replay.choices import read_points

_SHORTHANDS = {
    "implant": "implant.name",
    "refiner": "refiner.model",
    "stage": "pipeline.stage",
    "view": "view.name",
}
"""The options that stand for a setting, of which a command may take any."""


def single_option(*names: str, **attributes: Any) -> Callable[..., Any]:
    """An option that refuses a second value, where click would drop the first."""

    def only(_: click.Context, option: click.Parameter, values: Sequence[Any]) -> Any:
        if len(set(values)) > 1:
            raise _given_twice(option.opts[-1], _SHORTHANDS.get(str(option.name)), values)
        return values[0] if values else None

    return click.option(*names, multiple=True, callback=only, **attributes)


def _given_twice(what: str, key: str | None, values: Sequence[Any]) -> click.UsageError:
    example = f"{key}={','.join(values)}" if key else "SECTION.KEY=A,B"
    return click.UsageError(
        f"{what} is given more than once. Keep one or, to compare settings, use "
        f"`salcam replay --vary {example}`."
    )


def _read_assignments(
    _: click.Context, __: click.Parameter, texts: Sequence[str]
) -> dict[str, str]:
    assignments: dict[str, str] = {}
    for text in texts:
        key, equals, value = (part.strip() for part in text.partition("="))
        if not equals:
            raise click.UsageError(f"--set takes SECTION.KEY=VALUE, not {text!r}.")
        if assignments.setdefault(key, value) != value:
            raise _given_twice(f"--set {key}", key, [assignments[key], value])
    return assignments


_OPTIONS = [
    single_option(
        "--config",
        "config_path",
        metavar="FILE",
        help="Read settings from a YAML file, or from a replay's record.",
    ),
    click.option(
        "--set",
        "assignments",
        metavar="SECTION.KEY=VALUE",
        multiple=True,
        callback=_read_assignments,
        help="Change one setting; repeatable. `salcam config` lists them.",
    ),
    single_option("--implant", metavar="NAME", help="One from `salcam devices`, or ROWSxCOLS."),
    single_option("--refiner", metavar="lite|none|FILE.onnx", help="The network for keyframes."),
    single_option("--stage", metavar="histogram|dictionary|initial|refined", help="Stop there."),
]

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


def changed_settings(given: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that a command's options change, as ``{"section.key": value}``."""
    from salcam.config.file import read_value

    changes = {key: read_value(value) for key, value in given["assignments"].items()}
    return changes | {
        key: given[option] for option, key in _SHORTHANDS.items() if given.get(option) is not None
    }


def shared_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the shared options to a command, and pass it the ``config`` that they come to."""

    @functools.wraps(command)
    def with_config(config_path: str | None, **given: Any) -> Any:
        from salcam.config import Config

        config = Config() if config_path is None else Config.load(config_path)
        rest = {name: given[name] for name in given.keys() - {"assignments", *_SHORTHANDS}}
        return command(config=config.updated(changed_settings(given)), **rest)

    for option in reversed(_OPTIONS):
        with_config = option(with_config)
    return with_config
