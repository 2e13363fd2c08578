"""The files that a clip is written to."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import numpy as np

from salcam.media.output import safe_output, writing
from salcam.media.sink import Sink, open_sink
from salcam.prosthesis.stimulus import StimulusWriter
from salcam.replay.clips import Clip
from salcam.replay.combinations import Combination
from salcam.replay.drawing import Drawn

SIDE_BY_SIDE = "side-by-side"


class ClipOutputs:
    """Names them at once. They are checked by ``open``, and appear when its stack closes well."""

    def __init__(
        self,
        clip: Clip,
        combinations: Sequence[Combination],
        output: str | os.PathLike[str],
        stimulus: Path | None,
    ) -> None:
        self._clip, self._configs = clip, [each.config for each in combinations]
        self.pictures: list[str | os.PathLike[str]] = [output]
        """As ``Drawn.pictures``."""
        self.tables = [stimulus] if stimulus else []
        """As ``Drawn.levels``."""
        if combinations[0].values:
            folder, names = Path(output, clip.subfolder), [each.name for each in combinations]
            self._configs.append(self._configs[0])
            self.pictures = [
                f"{folder / name}{self._ending(config.output.format)}"
                for name, config in zip([*names, SIDE_BY_SIDE], self._configs, strict=True)
            ]
            self.tables = [folder / f"{name}_{stimulus.name}" for name in names] if stimulus else []
        self._sinks: list[Sink] = []

    def _ending(self, video_format: str) -> str:
        if self._clip.is_photos:
            return ".png" if self._clip.source.count == 1 else "/"
        return "/" if video_format == "png" else f".{video_format}"

    def open(
        self,
        stack: ExitStack,
        electrodes: Sequence[Sequence[str]],
        overwrite: bool,
        inputs: Sequence[Path],
    ) -> None:
        tables = [
            stack.enter_context(_table(path, names, overwrite, inputs))
            for path, names in zip(self.tables, electrodes, strict=True)
        ]
        self._sinks = [
            stack.enter_context(open_sink(path, self._clip.source, each.output, overwrite, inputs))
            for path, each in zip(self.pictures, self._configs, strict=True)
        ] + tables

    def write(self, drawn: Drawn) -> None:
        for sink, values in zip(self._sinks, drawn.pictures + drawn.levels, strict=True):
            sink.write(values, drawn.time_s)

    def finish(self) -> None:
        for sink in self._sinks:
            sink.finish()


@contextmanager
def _table(
    path: Path, electrodes: Sequence[str], overwrite: bool, inputs: Sequence[Path]
) -> Iterator[Sink]:
    """A stimulus CSV, which is open only from its first row to ``finish``."""
    table = None

    def write(levels: np.ndarray, time_s: float) -> None:
        nonlocal table
        with writing(path):
            if table is None:
                file = files.enter_context(draft.open("w", encoding="utf-8", newline=""))
                table = StimulusWriter(file, electrodes)
            table.write(time_s, levels)

    def finish() -> None:
        with writing(path):
            files.close()

    with safe_output(path, overwrite, inputs) as draft:
        files = ExitStack()
        try:
            yield Sink(write, finish)
        finally:
            with suppress(OSError):  # still open only if the run has failed
                files.close()
