"""Which frames of a clip had no object, for the record and in words."""

from itertools import groupby

from salcam.media.names import listed
from salcam.media.pictures import NumberedFrames, Pictures
from salcam.replay.clips import Clip
from salcam.replay.drawing import Drawn


class Findings:
    def __init__(self, clip: Clip, analyses: int) -> None:
        self.clip = clip
        self.times_s: list[float] = []
        self.without_object: list[list[int]] = [[] for _ in range(analyses)]
        """By each analysis: the frames, counted from 0."""
        self._lost: list[bool] = []

    def add(self, drawn: Drawn) -> None:
        for frames, has_object in zip(self.without_object, drawn.has_object, strict=True):
            if not has_object:
                frames.append(len(self.times_s))
        self.times_s.append(drawn.time_s)
        self._lost.append(drawn.is_lost)

    @property
    def files(self) -> list[str]:
        """Each frame's file, if each has its own; else the clip's."""
        source = self.clip.source
        if not isinstance(source, Pictures | NumberedFrames):
            return [self.clip.name]
        return [source.files[round(time_s * source.rate)].name for time_s in self.times_s]

    def notes(self) -> list[str]:
        """What to tell the user at the end."""
        name, count = self.clip.name, len(self.times_s)
        if self.clip.masks and len(self.without_object[0]) == count:
            return [f"No mask of {name} has an object, which is from half of white up."]
        if not any(self._lost):
            return []
        if self.clip.is_photos:
            photos = [file for file, lost in zip(self.files, self._lost, strict=True) if lost]
            return [f"Nothing was found at the chosen place in {listed(photos, 20)}."]
        spans = []
        for lost, run in groupby(range(count), self._lost.__getitem__):
            frames = list(run)
            back = frames[-1] + 1
            until = f"{self.times_s[back]:.2f} s" if back < count else "the end"
            spans += [f"from {self.times_s[frames[0]]:.2f} s to {until}"] * lost
        return [f"In {name}, the chosen object was lost {listed(spans, 20)}."]
