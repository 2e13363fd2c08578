"""The low-vision view: the object in a bold outline, people in a thin one, and the rest faded."""

import numpy as np

from salcam.core.masks import THRESHOLD
from salcam.core.resize import Window, cropped, fitted, magnified
from salcam.core.result import Result
from salcam.views import tones
from salcam.views.drawing import as_levels, label
from salcam.views.easing import Eased
from salcam.views.fade import faded
from salcam.views.flash_guard import FlashGuard
from salcam.views.magnifier import Magnifier
from salcam.views.outline import Outline, coarser, covers, on_grid, paint, with_margin
from salcam.views.settings import ViewSettings

_FULL_AREA = 0.002  # share of the picture from which an object gets the full effect
_INSIDE = Window(0.08, 0.08, 0.92, 0.92)  # only what reaches in here counts towards that
_EASE_S = 0.4  # the background takes this long to fade or come back
_PEOPLE_OUTLINE = 0.3  # of the subject's width
_LOST = "Object lost"


class HighlightView:
    """Draws ``highlight`` for the results of a stream."""

    def __init__(self) -> None:
        self._magnifier, self._guard = Magnifier(), FlashGuard()
        self._presence, self._lost = Eased(1 / _EASE_S), Eased()
        self._gain, self._ink = Eased(4), Eased(0.5)

    def draw(
        self, result: Result, settings: ViewSettings, whole: np.ndarray | None = None
    ) -> tuple[np.ndarray, Window]:
        """The highlight, and the part of the frame that it shows.

        It has the size of ``whole``, the frame as scaled for a panel, or else the frame's.
        """
        frame = result.frame
        window = self._magnifier.window(result, settings)
        rgb = _shown(frame.rgb, window, frame.rgb if whole is None else whole)
        if settings.colours == "natural":
            canvas = self._highlighted(result, rgb, window, settings)
        else:  # a fade would muddy the two colours, and an outline would clog the letters
            page = tones.against_paper(rgb)
            depth = self._ink.follow(tones.ink_depth(page), frame)
            canvas = tones.in_reading_colours(page, depth, settings.colours)
        # Reading colours and magnification make stripes stark and wide that were not.
        strict = settings.colours != "natural" or window != Window()
        self._guard.calm(canvas, frame, settings, strict)
        if self._lost.follow(result.choice == "lost", frame):
            _say_lost(canvas, settings)
        return canvas, window

    def _highlighted(
        self, result: Result, rgb: np.ndarray, window: Window, settings: ViewSettings
    ) -> np.ndarray:
        subject = on_grid(result.small_saliency, window, rgb)
        presence = _presence(subject, result.choice == "following")
        strength = settings.strength * self._presence.follow(presence, result.frame)
        canvas = faded(rgb, settings.background_colour, strength, settings.keep_detail)
        width, colour = settings.outline_width, settings.outline_colour
        shown = with_margin(subject)
        if result.small_people is not None and result.small_people.max() >= THRESHOLD:
            people = on_grid(result.small_people, window, rgb)
            if not covers(shown, width, people):
                # An outline on someone else would seem to stand in for a lost object.
                thin = 0 if result.choice == "lost" else _PEOPLE_OUTLINE * width
                paint(canvas, rgb, coarser(with_margin(people)), Outline(thin, colour, None))
        if settings.lift:
            gain = self._gain.follow(tones.lift_gain(rgb, subject), result.frame)
            rgb = tones.lifted(rgb, 1 + settings.lift * (gain - 1))
        paint(canvas, rgb, shown, Outline(width, colour, settings.background_colour))
        return canvas


def _shown(frame: np.ndarray, window: Window, whole: np.ndarray) -> np.ndarray:
    """The window at the size of ``whole``, with all the detail that the frame has for it."""
    if window == Window():
        return whole
    needed = round(max(whole.shape[:2]) / (window.right - window.left))
    source = fitted(frame, needed, needed) if 2 * needed < max(frame.shape[:2]) else frame
    return magnified(source, window, whole.shape[1::-1])


def _presence(subject: np.ndarray, chosen: bool) -> float:
    """How far the scene fades for a subject. A speck, or a sliver at the border, is no reason."""
    if chosen:
        return float(subject.any())
    return min(np.count_nonzero(cropped(subject, _INSIDE)) / subject.size / _FULL_AREA, 1.0)


def _say_lost(canvas: np.ndarray, settings: ViewSettings) -> None:
    """Large words at the top, and a broken border for someone who cannot read them or see there."""
    height, width = canvas.shape[:2]
    bright, dark = settings.outline_colour, settings.background_colour
    thick = max(min(height, width) // 25, 1)
    stripes = np.array([as_levels(bright), as_levels(dark)], np.uint8)
    along = stripes[np.arange(max(height, width)) // (3 * thick) % 2]
    canvas[-thick:] = along[:width]
    canvas[:, :thick] = canvas[:, -thick:] = along[:height, None]
    bar = max(min(height, width) // 6, 1)
    canvas[:bar] = label(_LOST, width, bar, dark, bright)
