"""``python -m benchmarks.legibility CLIP ...``: how much of the background the highlight keeps."""

from pathlib import Path

import click
import cv2
import numpy as np

import salcam
from salcam.core.result import Result

_SIGMA = 0.005  # of the picture's longer side: the scale of print and edges
_VISIBLE = 4  # levels by which a pixel must differ from its surround to count as detail


def contrast_kept(result: Result, drawn: np.ndarray) -> float:
    """The background's local contrast in ``drawn``, as a share of the camera's.

    Local contrast is a pixel's grey level less that of its Gaussian surround. It is taken where the
    camera shows detail, and only as far as it keeps the camera's sign and size: a halo earns
    nothing, and makes up for no loss elsewhere.
    """
    sigma = _SIGMA * max(drawn.shape)
    greys = (
        cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY).astype(np.float32)
        for rgb in (result.frame.rgb, drawn)
    )
    before, after = (grey - cv2.GaussianBlur(grey, (0, 0), sigma) for grey in greys)
    near_object = cv2.GaussianBlur(result.mask.astype(np.float32), (0, 0), sigma) > 0.01
    detail = (np.abs(before) >= _VISIBLE) & ~near_object
    return float((after[detail] / before[detail]).clip(0, 1).mean()) if detail.any() else 1.0


@click.command()
@click.argument("clips", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--seconds", type=float, default=np.inf, help="Stop this far into each clip.")
def main(clips: tuple[Path, ...], seconds: float) -> None:
    """Score every fifth frame that has an object, at full fade and without the outline."""
    bare = salcam.Config().updated({"view.name": "highlight", "view.outline_width": 0})
    configs = bare, bare.updated({"view.keep_detail": False})
    click.echo(
        "| Clip | Frames | Kept | Worst frame | Kept by an even fade |\n|---|--:|--:|--:|--:|"
    )
    for clip in clips:
        kept = []
        with salcam.Pipeline() as pipeline, salcam.open_source(clip) as frames:
            for index, frame in enumerate(frames):
                if frame.time_s > seconds:
                    break
                result = pipeline.process(frame)
                if index % 5 == 0 and result.mask.any():
                    kept.append(
                        [contrast_kept(result, salcam.draw(result, None, c)) for c in configs]
                    )
        ours, even = np.transpose(kept or [[np.nan] * 2])
        cells = f"{ours.mean():.0%} | {ours.min():.0%} | {even.mean():.0%}"
        click.echo(f"| {clip.name} | {len(kept)} | {cells} |")


if __name__ == "__main__":
    main()
