"""``python -m benchmarks.bare_walls CLIP`` says how much is lit while nobody is in the way.

The clip is from a fixed camera, and its first frame shows the bare scene.
"""

import click
import numpy as np

import salcam
from salcam.tracking.flow import differs

_CHANGE, _CHANGED_SHARE = 60, 0.001  # more than exposure and compression do


@click.command()
@click.argument("clip")
@click.option("--top", default=1.0, help="Look only at this share of the frame, from the top.")
def main(clip: str, top: float) -> None:
    """Print the lit share of the frames that look like the first."""
    lit, bare, count = [], None, 0
    with salcam.Pipeline() as pipeline:
        for frame in salcam.open_source(clip):
            rows = slice(round(top * len(frame.rgb)))
            mask, count = pipeline.process(frame).mask[rows], count + 1
            bare = frame.rgb[rows] if bare is None else bare
            if differs(bare, frame.rgb[rows], _CHANGE).mean() < _CHANGED_SHARE:
                lit.append(mask.mean())
    click.echo(
        f"{len(lit)} of {count} frames are bare. Lit: median {np.median(lit):.2%}, "
        f"most {max(lit):.2%}; anything at all in {np.count_nonzero(lit)} frames."
    )


if __name__ == "__main__":
    main()
