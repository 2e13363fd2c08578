"""``python -m benchmarks.flashing CLIP ...``: flashing in every view, by WCAG 2.1's rule 2.3.1.

A flash is a pair of opposing changes. A picture fails if more than three flashes within a second
cover more than a quarter of any 10° of the visual field. WCAG takes that field to be 341×256 pixels
of a 1024×768 screen, and each picture is measured as if it filled that screen.

The rule adds up flashes that occur "concurrently", and does not define the word. Here that means in
step: places that flash, and last lightened or last darkened alike. The area that flashes at all, in
step or not, is given too, as the strictest reading. Moving stripes count under both, so the camera
is measured for comparison.
"""

from collections.abc import Callable, Iterable
from itertools import takewhile
from pathlib import Path
from typing import Any

import click
import cv2
import numpy as np

import salcam
from salcam.core.frame import as_rgb
from salcam.core.resize import fitted
from salcam.core.result import Result
from salcam.views.settings import VIEWS

LIMIT = 0.25
"""The share of a 10° field that may flash."""
_SCREEN, _FIELD = (256, 192), (85, 64)  # in cells of 4 pixels: finer patterns are exempt
_CHANGES = 7  # so many within a second are more than three flashes
_SECOND = 0.999  # video files round their times to the millisecond
_LEVELS = np.arange(256, dtype=np.float32) / 255
_LINEAR = np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4)

VARIANTS: dict[str, dict[str, Any]] = {view: {"view.name": view} for view in VIEWS} | {
    "highlight, strict": {"view.name": "highlight", "view.strict_flash_guard": True},
    "highlight, fit and lift": {"view.name": "highlight", "view.magnifier": "fit", "view.lift": 1},
    "highlight, yellow on black": {"view.name": "highlight", "view.colours": "yellow-on-black"},
    "phosphene, PRIMA": {"view.name": "phosphene", "implant.name": "prima"},
}


class _Changes:
    """Counts each cell's changes of direction of at least ``least``, over however many frames.

    A change counts only if one of its two ends ``qualifies``.
    """

    def __init__(self, least: float, value: np.ndarray, qualifies: np.ndarray) -> None:
        self._least = least
        # The lowest and highest value since the last change, and whether each qualifies.
        self._ends, self._qualified = np.stack([value, value]), np.stack([qualifies, qualifies])
        self._direction = np.zeros(value.shape, np.int8)
        self._times = np.full((_CHANGES, *value.shape), -np.inf)

    def shares(
        self, value: np.ndarray, qualifies: np.ndarray, time_s: float
    ) -> tuple[float, float]:
        """Take the next frame. Gives the most of any field that flashes in step, and at all."""
        far = np.stack([value - self._ends[0], self._ends[1] - value])
        rose, fell = (far >= self._least) & (self._qualified | qualifies)
        rose, fell = rose & (self._direction <= 0), fell & (self._direction >= 0)
        changed = rose | fell
        self._direction[rose], self._direction[fell] = 1, -1
        further = (far < 0) | changed
        np.copyto(self._ends, value, where=further)
        np.copyto(self._qualified, qualifies, where=further)
        self._times[:-1, changed], self._times[-1, changed] = self._times[1:, changed], time_s
        flashing = self._direction * (time_s - self._times[0] < _SECOND)
        light, dark = (
            cv2.blur((flashing == way).astype(np.float32), _FIELD, borderType=cv2.BORDER_CONSTANT)
            for way in (1, -1)
        )
        return float(max(light.max(), dark.max())), float((light + dark).max())


class FlashMeter:
    """Takes a clip's pictures in order, and keeps the worst shares of a field.

    ``general`` and ``red`` are of flashes in step; ``at_all`` is of either kind, in step or not.
    """

    def __init__(self) -> None:
        self.general = self.red = self.at_all = 0.0
        self._counts: tuple[_Changes, _Changes] | None = None

    def add(self, picture: np.ndarray, time_s: float) -> None:
        red, green, blue = cv2.split(cv2.LUT(fitted(as_rgb(picture), *_SCREEN), _LINEAR))
        luminance = 0.2126 * red + 0.7152 * green + 0.0722 * blue
        general = luminance, luminance < 0.8
        reds = 320 * np.maximum(red - green - blue, 0), red > 0.8 * (red + green + blue)
        self._counts = self._counts or (_Changes(0.1, *general), _Changes(20, *reds))
        of_general = self._counts[0].shares(*general, time_s)
        of_red = self._counts[1].shares(*reds, time_s)
        self.general, self.red = max(self.general, of_general[0]), max(self.red, of_red[0])
        self.at_all = max(self.at_all, of_general[1], of_red[1])

    @property
    def fails(self) -> bool:
        return max(self.general, self.red) > LIMIT


def measure(results: Iterable[Result], names: Iterable[str] = VARIANTS) -> dict[str, FlashMeter]:
    """The camera's flashing and each variant's, from one pass over the results."""
    draws: dict[str, Callable[[Result], np.ndarray]] = {"camera": lambda result: result.frame.rgb}
    draws |= {name: salcam.Renderer(salcam.Config().updated(VARIANTS[name])).draw for name in names}
    meters = {name: FlashMeter() for name in draws}
    for result in results:
        for name, draw in draws.items():
            meters[name].add(draw(result), result.frame.time_s)
    return meters


def _cell(meter: FlashMeter) -> str:
    return f"{meter.general:.0%} / {meter.red:.0%} ({meter.at_all:.0%}){' **fails**' * meter.fails}"


@click.command()
@click.argument("clips", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--seconds", type=float, default=np.inf, help="Stop this far into each clip.")
def main(clips: tuple[Path, ...], seconds: float) -> None:
    """Print the worst share of a 10° field: general / red (in step or not). Over 25% fails."""
    names = ["camera", *VARIANTS]
    click.echo(f"| Clip | {' | '.join(names)} |\n|---|{'--:|' * len(names)}")
    for clip in clips:
        with salcam.Pipeline() as pipeline, salcam.open_source(clip) as frames:
            early = takewhile(lambda frame: frame.time_s <= seconds, frames)
            meters = measure(map(pipeline.process, early))
        click.echo(f"| {clip.name} | {' | '.join(map(_cell, meters.values()))} |")


if __name__ == "__main__":
    main()
