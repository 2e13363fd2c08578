"""What stands out and where, in a few words that change seldom enough to be spoken."""

from bisect import bisect
from collections import Counter, deque
from collections.abc import Sequence
from typing import NamedTuple

from salcam.core.objects import SceneObject
from salcam.core.result import Choice

NOTHING = "nothing stands out"
LOST = "chosen object lost"
WINDOW_S = 0.6
"""The words are those that fitted most often over this long, so a flicker is not spoken."""
PAUSE_S = 2.0
"""The least time between two cues. With ``WINDOW_S``, it bounds how old the words can be."""
HYSTERESIS = 0.03
"""How far past a border an object must be before its word changes, in shares of the picture."""

_ACROSS, _DOWN, _SIZES = ("left", "", "right"), ("top", "", "bottom"), ("small", "medium", "large")
_BORDERS = (0.38, 0.62), (0.3, 0.7), (0.24, 0.47)  # of x, of y, and of the area's square root
_PLURALS = {"person": "people", "object": "objects"}
_NUMBERS = "no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"


class _Zone(NamedTuple):
    """An object's indexes into ``_ACROSS``, ``_DOWN`` and ``_SIZES``."""

    across: int
    down: int
    size: int

    @property
    def place(self) -> str:
        return f"{_DOWN[self.down]} {_ACROSS[self.across]}".strip() or "centre"

    @property
    def size_word(self) -> str:
        return _SIZES[self.size]


class Cue:
    """Turns the objects of one stream's frames into words such as "two people, left and right"."""

    def __init__(self) -> None:
        self.words = self._description = ""
        self._zones: dict[int, _Zone] = {}
        self._recent: deque[tuple[float, str]] = deque()
        self._due_s: float | None = None

    def update(
        self, objects: Sequence[SceneObject], time_s: float, choice: Choice = "none"
    ) -> None:
        self._zones = {each.id: _zone(each, self._zones.get(each.id)) for each in objects}
        self._recent.append((time_s, self._describe(objects, choice)))
        while self._recent[0][0] < time_s - WINDOW_S:
            self._recent.popleft()
        if self._due_s is None:
            self._due_s = time_s + WINDOW_S
        if time_s >= self._due_s and (words := self._commonest()) != self._description:
            is_back = self._description.startswith(LOST) and not words.startswith(LOST)
            self.words = f"found again: {words}" if is_back else words
            self._description, self._due_s = words, time_s + PAUSE_S

    def _commonest(self) -> str:
        """A busy scene gives many descriptions, so they count together against ``NOTHING``."""
        counts = Counter(words for _, words in reversed(self._recent))  # the newest wins a tie
        if 2 * counts.pop(NOTHING, 0) > len(self._recent):
            return NOTHING
        return counts.most_common(1)[0][0]

    def _describe(self, objects: Sequence[SceneObject], choice: Choice) -> str:
        if choice == "none":
            words = "; ".join(self._count(objects)) or NOTHING
            return (
                f"{words}, {self._zones[objects[0].id].size_word}" if len(objects) == 1 else words
            )
        chosen = next((each for each in objects if each.is_subject), None)
        words = LOST
        if chosen:
            zone = self._zones[chosen.id]
            words = f"chosen {chosen.kind}, {zone.place}, {zone.size_word}"
        # Of the rest, only people are shown.
        people = [each for each in objects if each.kind == "person" and each is not chosen]
        return "; ".join([words, *self._count(people)])

    def _count(self, objects: Sequence[SceneObject]) -> list[str]:
        """A phrase for each kind of thing among ``objects``."""
        phrases = []
        for kind, plural in _PLURALS.items():
            if zones := sorted(self._zones[each.id] for each in objects if each.kind == kind):
                noun = plural if len(zones) > 1 else kind
                phrases.append(f"{_number(len(zones))} {noun}, {_places(zones)}")
        return phrases


def _zone(thing: SceneObject, last: _Zone | None) -> _Zone:
    indexes = []
    for axis, value in enumerate((*thing.centre, thing.area**0.5)):
        low, now, high = (
            bisect(_BORDERS[axis], value + shift) for shift in (-HYSTERESIS, 0, HYSTERESIS)
        )
        indexes.append(last[axis] if last and low <= last[axis] <= high else now)
    return _Zone(*indexes)


def _places(zones: list[_Zone]) -> str:
    """Such as "left and right", "both left" or "two left and one right"."""
    counts = Counter(zone.place for zone in zones)
    if len(counts) == len(zones):
        *others, last = counts
    elif len(counts) == 1:
        return f"{'both' if len(zones) == 2 else 'all'} {zones[0].place}"
    else:
        *others, last = (f"{_number(count)} {place}" for place, count in counts.items())
    return f"{', '.join(others)} and {last}" if others else last


def _number(count: int) -> str:
    return _NUMBERS[count] if count < len(_NUMBERS) else str(count)
