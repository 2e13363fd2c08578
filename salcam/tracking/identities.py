"""Keeps each object's id from frame to frame, and over the times when it is not found."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from salcam.core.objects import MOST_OBJECTS, SceneObject
from salcam.core.resize import Window, shrink
from salcam.tracking.flow import Motion
from salcam.tracking.follower import Follower

RECENT_S = 0.5
"""An object seen this recently is matched by its place alone; after that, by its colour too."""
FORGOTTEN_S = 30.0
_DORMANT_IOU = 0.25
_SAME_COLOUR = 40  # distance between mean 8-bit RGB colours


class _Track(NamedTuple):
    id: int
    box: Window
    area: float
    colour: tuple[float, ...]
    seen_s: float
    is_subject: bool


class Identities:
    """The objects of one shot. They are matched at keyframes, and move with the flow between."""

    def __init__(self, new_ids: Iterator[int]) -> None:
        self._new_ids = new_ids
        self._tracks: list[_Track] = []
        self._updated_s = 0.0

    def advance(self, motion: Motion) -> None:
        self._tracks = [t._replace(box=t.box.moved(*motion.shift(t.box))) for t in self._tracks]

    def update(
        self,
        found: Sequence[SceneObject],
        small_rgb: np.ndarray,
        time_s: float,
        chosen: Follower | None,
    ) -> None:
        """Match what a keyframe found with the tracks, best pairs first.

        A ``chosen`` object is the first found. It keeps its first id, wherever it comes back.
        """
        seen = [
            _Track(0, each.box, each.area, _colour(each, small_rgb), time_s, each.is_subject)
            for each in found
        ]
        unmatched = {track.id: track for track in self._tracks}
        if chosen and chosen.id and seen:
            seen[0] = seen[0]._replace(id=chosen.id)
            unmatched.pop(chosen.id, None)
        pairs = [
            (self._likeness(track, new), index, track.id)
            for index, new in enumerate(seen)
            for track in self._tracks
        ]
        for likeness, index, old_id in sorted(pairs, reverse=True):
            if likeness and not seen[index].id and old_id in unmatched:
                del unmatched[old_id]
                seen[index] = seen[index]._replace(id=old_id)
        dormant = [
            track
            for track in unmatched.values()
            if time_s - track.seen_s < FORGOTTEN_S and track.box.iou(Window())
        ]
        self._tracks = [t if t.id else t._replace(id=next(self._new_ids)) for t in seen]
        self._tracks += dormant[:MOST_OBJECTS]
        self._updated_s = time_s
        if chosen and seen:
            chosen.id = self._tracks[0].id

    def snapshot(self, chosen: Follower | None) -> Callable[[list[SceneObject]], list[SceneObject]]:
        """A function that gives the pieces of the present frame their ids, at any later time."""
        chosen_id = chosen.id if chosen else 0
        tracks = [t for t in self._tracks if self._is_recent(t) and t.id != chosen_id]
        return partial(_identified, tracks, chosen_id)

    def _is_recent(self, track: _Track) -> bool:
        return self._updated_s - track.seen_s <= RECENT_S

    def _likeness(self, track: _Track, new: _Track) -> float:
        """0 if the two cannot be one object."""
        if not self._is_recent(track) and (
            track.box.iou(new.box) < _DORMANT_IOU
            or math.dist(track.colour, new.colour) > _SAME_COLOUR
        ):
            return 0
        place = track.box.overlap(new.box).area / min(track.box.area, new.box.area)
        size = min(track.area, new.area) / max(track.area, new.area)
        # When a hand lets go of a thing, the id stays with the part that is wholly in view.
        cut_off = min(new.box[:2]) == 0 or max(new.box[2:]) == 1
        return place * size * (0.5 if cut_off else 1) * _same_rank(track, new.is_subject)


def _same_rank(track: _Track, is_subject: bool) -> float:
    """A thing and the hand that holds it lie in one place, but only one is the subject."""
    return 1 if track.is_subject == is_subject else 0.25


def _colour(thing: SceneObject, small_rgb: np.ndarray) -> tuple[float, ...]:
    mask = shrink(thing.small_mask.view(np.uint8), len(small_rgb))
    return tuple(cv2.mean(small_rgb, mask)[:3])


def _identified(
    tracks: Sequence[_Track], chosen_id: int, found: list[SceneObject]
) -> list[SceneObject]:
    """Each piece takes the nearest track's id. Pieces with one id are parts of one object."""
    named: dict[int, SceneObject] = {}
    for piece in found:
        if chosen_id and piece.is_subject:
            named[chosen_id] = replace(piece, id=chosen_id)
            continue
        box = piece.box
        free = [t for t in tracks if t.id not in named or named[t.id].source is piece.source]
        if not free:
            continue
        fits = [t.box.iou(box) * _same_rank(t, piece.is_subject) for t in free]
        nearness = [-math.dist(t.box.centre, box.centre) for t in free]
        *_, track = max(zip(fits, nearness, free, strict=True))
        if whole := named.get(track.id):
            named[track.id] = replace(whole, small_mask=whole.small_mask | piece.small_mask)
        else:
            named[track.id] = replace(piece, id=track.id)
    return list(named.values())
