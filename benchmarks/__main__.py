"""``python -m benchmarks [MODULE ...]`` times salcam beside its peers and prints Markdown."""

import os
from importlib import import_module

import click

from benchmarks.timing import Row

MODULES = ("analysis", "choosing", "networks", "phosphenes", "wearer", "replay", "page")


def _cells(row: Row) -> list[str]:
    ms, peer_ms = ("" if value is None else f"{value:,.2f}" for value in (row.ms, row.peer_ms))
    ratio = f"{row.peer_ms / row.ms:,.2f}×" if row.ms and row.peer_ms else ""
    return [row.what, ms, row.peer, peer_ms, ratio, row.note]


@click.command()
@click.argument("modules", nargs=-1, type=click.Choice(MODULES))
def main(modules: tuple[str, ...]) -> None:
    """Run the named benchmarks, or all of them."""
    # The libraries read these as they load. They are then taken away again, so that the commands
    # that a benchmark starts run as a user's would.
    one_thread = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    os.environ.update(one_thread)
    import_module("scipy.linalg")
    import_module("cv2").setNumThreads(1)
    for name in one_thread:
        del os.environ[name]

    for name in modules or MODULES:
        click.echo(f"\n## {name}\n\n| What | ms | Peer | Peer's ms | Speed-up | Note |")
        click.echo("|---|--:|---|--:|--:|---|")
        for row in import_module(f"benchmarks.{name}").run():
            click.echo(f"| {' | '.join(_cells(row))} |")


if __name__ == "__main__":
    main()
