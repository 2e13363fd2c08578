"""What scoring single objects needs: which count, and the people's tally."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from salcam.core.resize import enlarge
from salcam.core.result import Result

MIN_AREA = 0.01
"""Share of a photo that an object, or a person who is not there, must exceed to count."""


def large_objects(labels: np.ndarray, names: list[str]) -> Iterator[tuple[int, str, np.ndarray]]:
    """The number, name and ``bool`` mask of each object that counts."""
    for number, name in enumerate(names, 1):
        if (mask := labels == number).mean() > MIN_AREA:
            yield number, name, mask


@dataclass
class PeopleTally:
    """How one pipeline has treated people so far, with nothing chosen."""

    bright: list[bool] = field(default_factory=list)
    """For each person, whether over half is left bright."""
    invented: list[bool] = field(default_factory=list)
    """For each photo with nobody in it, whether a person is marked."""

    def add(self, result: Result, labels: np.ndarray, names: list[str]) -> None:
        people = np.zeros_like(result.mask)
        for thing in result.objects:
            if thing.kind == "person":
                people |= thing.mask
        if not any(map(_is_person, names)):
            self.invented.append(bool(people.mean() > MIN_AREA))
        bright = enlarge((people | result.mask).astype(np.float32), labels) >= 0.5
        for _, name, mask in large_objects(labels, names):
            if _is_person(name):
                self.bright.append(bool(bright[mask].mean() > 0.5))

    def summary(self) -> dict[str, float]:
        """Each share that has cases."""
        cases = {"people_bright": self.bright, "people_invented": self.invented}
        return {name: float(np.mean(each)) for name, each in cases.items() if each}


def _is_person(name: str) -> bool:
    return name.strip().lower() == "person"
