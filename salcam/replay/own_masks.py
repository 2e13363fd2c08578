"""``--mask``: each frame's result from the user's own mask, with no analysis."""

from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path

import numpy as np

from salcam.core.errors import SalcamError
from salcam.core.frame import Frame
from salcam.core.resize import shrink
from salcam.core.result import Result
from salcam.media.base import Source
from salcam.media.maps import Maps
from salcam.media.names import distinct_stems
from salcam.media.pictures import Pictures
from salcam.prosthesis.inputs import as_map


class OwnMasks:
    """Pairs ``maps`` with the frames of ``source``, or refuses if their counts differ."""

    def __init__(self, maps: Maps, source: Source, name: str) -> None:
        self._maps, self._name = maps, name
        self.files, notes = maps.source.files, []
        are_pictures = isinstance(maps.source, Pictures)
        self._one_for_all = are_pictures and not maps.path.is_dir()
        if self._one_for_all:
            notes += [f"{maps.path} is the mask of every frame."] * (source.count != 1)
        else:
            self._check_count(source)
            if isinstance(source, Pictures):
                if not are_pictures:
                    raise SalcamError(
                        f"{maps.path} is a video, and {name} is read as photos. "
                        "Add --fps, or give a folder with a mask for each photo."
                    )
                self.files = self._by_name(source.files, notes)
        maps.survey()
        self.notes = [*maps.notes, *notes]

    def results(self, frames: Iterable[Frame]) -> Generator[Result]:
        """For a video."""
        if self._one_for_all:
            yield from (self._result(frame, self._only) for frame in frames)
            return
        with closing(iter(self._maps)) as maps:
            for frame in frames:
                if (values := next(maps, None)) is None:
                    raise self._miscount("fewer")
                yield self._result(frame, values)
            if next(maps, None) is not None:
                raise self._miscount("more")

    def photo_result(self, photo: Frame) -> Result:
        if self._one_for_all:
            return self._result(photo, self._only)
        return self._result(photo, self._maps.read(self.files[round(photo.time_s)]))

    @cached_property
    def _only(self) -> np.ndarray:
        return self._maps.read(self.files[0])

    def _result(self, frame: Frame, values: np.ndarray) -> Result:
        (height, width), (down, across) = frame.rgb.shape[:2], values.shape
        if width != height and across * width == down * height:
            raise SalcamError(
                f"A mask of {self._maps.path} is {across}×{down}, but its picture, upright, is "
                f"{width}×{height}. Turn the masks to match."
            )
        return Result(frame, shrink(frame.rgb), as_map(values, frame.rgb, "A mask"), False, None)

    def _check_count(self, source: Source) -> None:
        masks = self._maps.source
        if source.count is None or source.count != masks.count:  # some files only estimate it
            have, need = len(masks.frame_times()), len(source.frame_times())
            if have != need:
                raise SalcamError(
                    f"{self._maps.path} has {have} mask{'s' * (have != 1)}, but {self._name} has "
                    f"{need} frame{'s' * (need != 1)}. Give one mask for each frame."
                )

    def _miscount(self, than: str) -> SalcamError:
        return SalcamError(
            f"{self._maps.path} has {than} masks than {self._name} has frames, though their "
            "files state the same count. Give one mask for each frame."
        )

    def _by_name(self, photos: Sequence[Path], notes: list[str]) -> Sequence[Path]:
        """The masks in the photos' order. All may have the same words around the photo's name."""
        stems, masks = distinct_stems(photos), {file.stem: file for file in self.files}
        for before, found, after in (name.partition(stems[0]) for name in masks):
            if found and all(before + stem + after in masks for stem in stems):
                return [masks[before + stem + after] for stem in stems]
        lacking = [stem for stem in stems if stem not in masks]
        if len(lacking) < len(stems):
            raise SalcamError(
                f"{self._maps.path} has no mask named {lacking[0]}. Name each after its photo."
            )
        notes.append("The masks are not named after the photos, so they are paired in order.")
        return self.files
