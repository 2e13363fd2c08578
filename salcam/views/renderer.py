"""One result in, any view out."""

from collections.abc import Sequence

import cv2
import numpy as np

from salcam.config import Config, ConfigLike, as_config
from salcam.core.errors import SalcamError
from salcam.core.frame import Frame, as_rgb
from salcam.core.resize import ANALYSIS_SIZE, Window, fitted
from salcam.core.result import Result
from salcam.prosthesis.encoding.strategies import OwnStrategy
from salcam.prosthesis.simulator import CENTRE, Sight
from salcam.views.compare import (
    PANEL,
    draw_compare,
    picture_boxes,
    plain_config,
    window_note,
    with_window,
)
from salcam.views.flash_guard import FlashGuard
from salcam.views.highlight import HighlightView
from salcam.views.layout import Layout, Panel
from salcam.views.maps import draw_mask, draw_overlay, draw_saliency
from salcam.views.phosphene import PhospheneView
from salcam.views.settings import VIEWS
from salcam.views.wearer import draw_wearer


def draw(result: Result, view: str | None = None, config: ConfigLike = None) -> np.ndarray:
    """Draw one result by itself, as ``salcam replay`` draws a photo.

    For video use a ``Renderer``, which carries the device's rate, fading and zoom across frames.

    Parameters
    ----------
    result : result of ``Pipeline.process``
    view : str, optional
        "compare", "highlight", "overlay", "phosphene", "wearer", "saliency" or "mask". The default
        is the setting ``view.name``.
    config : Config, path of a YAML file, or None

    Returns
    -------
    numpy.ndarray
        ``uint8`` RGB, shape (H, W, 3). That is the frame's size, except for ``phosphene`` (the
        percept's) and ``compare`` (a sheet of four panels).

    Examples
    --------
    >>> import salcam, skimage.data
    >>> result = salcam.Pipeline().process(skimage.data.coffee())
    >>> salcam.draw(result, "highlight").shape
    (400, 600, 3)
    """
    return Renderer(config).draw(result, view)


class Renderer:
    """Draws the results of one stream, in order. Use it from one thread at a time.

    A result may be drawn in several views: it advances the simulation once.

    Parameters
    ----------
    config : Config, path of a YAML file, or None
    send : callable, optional
        A strategy of your own, as for ``Simulator``.

    Attributes
    ----------
    gaze : (x, y)
        Where the wearer looks, as for ``Simulator.step``. Set it before drawing.
    layout : Layout
        Where the pictures lie on the last drawing. ``layout.to_frame(x, y)`` turns a place on that
        drawing into a place in the frame. Each drawing gets a new one, which any thread may keep.

    Examples
    --------
    >>> import salcam
    >>> renderer = salcam.Renderer()
    >>> with salcam.Pipeline() as pipeline, salcam.open_source("demo") as frames:
    ...     for _, frame in zip(range(3), frames):
    ...         picture = renderer.draw(pipeline.process(frame), "phosphene")
    >>> picture.shape
    (256, 256, 3)
    """

    def __init__(self, config: ConfigLike = None, *, send: OwnStrategy | None = None) -> None:
        self._send = send
        self.configure(config)
        self.reset()

    @property
    def config(self) -> Config:
        """The settings in force."""
        return self._config

    def configure(self, config: ConfigLike) -> None:
        """Change the settings from the next drawing on, as ``Simulator.configure`` does.

        It returns at once. A new implant's model is built, or refused, when it is first drawn,
        unless ``prepare`` has built it.
        """
        self._config = as_config(config)
        self._plain_config = plain_config(self._config)

    @classmethod
    def prepare(cls, config: ConfigLike) -> None:
        """Build and compile what the view of ``config`` needs, or raise SalcamError.

        Any thread may call it while a renderer draws on another. That renderer can then be
        configured with these settings and draw without a wait. The last four implants are kept.
        """
        blank = np.zeros((ANALYSIS_SIZE, ANALYSIS_SIZE, 3), np.uint8)
        subject = np.ones(blank.shape[:2], np.float32)  # with none, nothing would be outlined
        cls(config).render(Result(Frame(blank), blank, subject, False, None))

    def reset(self) -> None:
        """Forget all earlier frames and the gaze, as for a new source."""
        self.gaze: tuple[float, float] | None = CENTRE
        self.layout = Layout(1, 1, ())
        self._highlight, self._overlay_guard = HighlightView(), FlashGuard()
        self._phosphenes, self._plain_phosphenes = PhospheneView(self._send), PhospheneView()

    def draw(self, result: Result, view: str | None = None) -> np.ndarray:
        """Draw the next result as ``uint8`` RGB. The parameters are those of ``salcam.draw``."""
        return as_rgb(self.render(result, view))

    def render(self, result: Result, view: str | None = None) -> np.ndarray:
        """As ``draw``, but ``saliency`` and ``mask`` are 2-D grey, as files store them."""
        _check(result)
        view = self._config.view.name if view is None else view
        if view == "compare":
            picture, panels = self._sheet(result)
        else:
            picture, window = self._picture(result, view)
            note = _magnification_note(window) if window else ""
            if view in ("phosphene", "wearer"):
                note = self._phosphenes.note()
            panels = [Panel(view, (0, 0, picture.shape[1], picture.shape[0]), window, note)]
        self.layout = Layout(picture.shape[1], picture.shape[0], tuple(panels))
        return picture

    def _picture(self, result: Result, view: str) -> tuple[np.ndarray, Window | None]:
        """A view of one picture, and the part of the frame that it shows."""
        settings = self._config.view
        match view:
            case "highlight":
                return self._highlight.draw(result, settings)
            case "overlay":
                overlay = draw_overlay(result, settings)
                self._overlay_guard.calm(overlay, result.frame, settings)
                return overlay, Window()
            case "phosphene":
                return cv2.cvtColor(self.sight(result).grey, cv2.COLOR_GRAY2RGB), None
            case "wearer":
                percept = self.sight(result).grey
                field_deg, gaze = self._phosphenes.field_deg, self._phosphenes.gaze
                return draw_wearer(
                    result.frame.rgb, percept, field_deg, gaze, self._config
                ), Window()
            case "saliency":
                return draw_saliency(result), Window()
            case "mask":
                return draw_mask(result), Window()
        raise SalcamError(f"Unknown view {view!r:.60}. Choose {', '.join(VIEWS)}.")

    def _sheet(self, result: Result) -> tuple[np.ndarray, list[Panel]]:
        config, frame = self._config, result.frame.rgb
        camera = fitted(frame, *PANEL)
        highlight, window = self._highlight.draw(result, config.view, camera)
        alone = self._plain_phosphenes.sight(result, self._plain_config, self.gaze)
        ours = self.sight(result)
        boxes = picture_boxes(frame)
        panels = [
            Panel("camera", boxes[0], Window(), window_note(ours.window)),
            Panel("highlight", boxes[1], window, _magnification_note(window)),
            Panel("alone", boxes[2], None, self._plain_phosphenes.note()),
            Panel("phosphene", boxes[3], None, self._phosphenes.note()),
        ]
        pictures = with_window(camera, ours.window), highlight, alone.grey, ours.grey
        return draw_compare(pictures, panels, config.implant.name), panels

    def sight(self, result: Result) -> Sight:
        """The levels and the percept that the views of this result show."""
        _check(result)
        return self._phosphenes.sight(result, self._config, self.gaze)

    def levels(self, result: Result) -> np.ndarray:
        """Each electrode's level in [0, 1], in the order of ``electrode_names``."""
        return self.sight(result).levels.copy()

    @property
    def electrode_names(self) -> Sequence[str]:
        return self._phosphenes.simulator(self._config).electrode_names


def _magnification_note(window: Window) -> str:
    times = 1 / (window.right - window.left)
    return f"magnified {times:.1f} times" if times >= 1.05 else ""


def _check(result: object) -> None:
    if not isinstance(result, Result):
        raise SalcamError(
            f"A view is drawn from a result, not from {type(result).__name__}. "
            "Pass what pipeline.process(frame) returns."
        )
