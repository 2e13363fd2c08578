"""The points of ``--choose``, read from their text."""

import math
import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from salcam.core.errors import SalcamError

_NUMBER = r"\s*((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*"
_POINT = re.compile(rf"\s*([-+]?){_NUMBER},{_NUMBER}(?:@{_NUMBER}s?\s*)?", re.IGNORECASE)


class Point(NamedTuple):
    """The arguments of one call of ``Pipeline.choose``."""

    x: float
    y: float
    part: Literal["add", "remove"] | None = None
    at_s: float | None = None

    def __str__(self) -> str:
        sign = {"add": "+", "remove": "-", None: ""}[self.part]
        return f"{sign}{self.x},{self.y}" + (f"@{self.at_s}" if self.at_s else "")


def read_points(texts: Iterable[str]) -> tuple[Point, ...]:
    """Read each ``[+|-]X,Y[@SECONDS]``, and return the points in the order in which they apply.

    Of several plain points at one time, the first chooses and the rest add parts.
    """
    points: list[Point] = []
    for point in sorted(map(_read, texts), key=lambda p: (p.at_s or 0, p.part is not None)):
        if not points and point.part == "remove":
            raise SalcamError(
                f"--choose {point} takes a part away, but nothing is chosen by then. "
                "Choose the object first, with a point that has no sign."
            )
        if not points:
            point = point._replace(part=None)
        elif point.part is None and point.at_s == points[-1].at_s:
            point = point._replace(part="add")
        points.append(point)
    return tuple(points)


def _read(text: str) -> Point:
    match = _POINT.fullmatch(text)
    if not match or math.isinf(float(match[4] or 0)):
        raise SalcamError(
            f"--choose takes X,Y or X,Y@SECONDS, such as 0.5,0.4@2.5, not {text!r:.60}. "
            "X and Y run from 0 to 1; + before them adds a part, and - takes one away."
        )
    x, y, at_s = float(match[2]), float(match[3]), float(match[4] or 0) or None
    if max(x, y) > 1:
        raise SalcamError(
            f"--choose {text.strip():.60} is off the picture. Give shares of its width and height, "
            "not pixels: 0.5,0.5 is the centre."
        )
    return Point(x, y, "add" if match[1] == "+" else "remove" if match[1] else None, at_s)
