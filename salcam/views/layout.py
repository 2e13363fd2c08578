"""Where the pictures lie on a drawing, and which part of the frame each one shows."""

from typing import NamedTuple

from salcam.core.resize import Window

type Box = tuple[int, int, int, int]
"""Left, top, width and height, in pixels."""


class Panel(NamedTuple):
    """One picture of a drawing."""

    name: str
    """The view's name. In ``compare``: camera, highlight, alone or phosphene."""
    box: Box
    window: Window | None
    """The part of the frame that it shows; None for a percept."""
    note: str = ""
    """What a caption should add to the name, such as a percept's width in degrees."""

    def to_frame(self, x: float, y: float) -> tuple[float, float] | None:
        """A place in shares of this picture, as shares of the frame; None if it shows none."""
        return self.window.outer(x, y) if self.window and 0 <= x <= 1 and 0 <= y <= 1 else None


class Layout(NamedTuple):
    """A drawing's size in pixels, and its pictures in reading order."""

    width: int
    height: int
    panels: tuple[Panel, ...]

    def to_frame(self, x: float, y: float) -> tuple[float, float] | None:
        """A place in shares of the drawing, as shares of the frame.

        None on a label, a margin or a percept, and off the drawing.
        """
        for panel in self.panels:
            left, top, width, height = panel.box
            place = panel.to_frame(
                (x * self.width - left) / width, (y * self.height - top) / height
            )
            if place:
                return place
        return None
