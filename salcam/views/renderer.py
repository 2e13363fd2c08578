"""One result in, any view out."""

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np

from salcam.config import Config
from salcam.core.errors import SalcamError
from salcam.core.resize import fitted
from salcam.core.result import Result
from salcam.prosthesis.implants import IMPLANTS
from salcam.views.compare import PANEL, draw_compare
from salcam.views.highlight import HighlightView
from salcam.views.maps import draw_mask, draw_overlay, draw_saliency
from salcam.views.phosphene import PhospheneView
from salcam.views.settings import VIEWS


class Renderer:
    """Draws the results of one source, in order: some views depend on the frames before."""

    def __init__(self, config: Config) -> None:
        self.gaze = (0.5, 0.5)
        """Where the wearer looks: (x, y) as shares of the frame's width and height."""
        self._config = config
        self._highlight = HighlightView(config.view)

    def render(self, result: Result, view: str | None = None) -> np.ndarray:
        """Return ``uint8`` RGB, or 2-D grey for ``saliency`` and ``mask``."""
        match view or self._config.view.name:
            case "compare":
                camera = fitted(result.frame.rgb, *PANEL)
                return draw_compare(
                    camera,
                    self._highlight.draw(result, camera),
                    self._plain_phosphenes.draw(result, self.gaze),
                    self._phosphenes.draw(result, self.gaze),
                    self._implant_title,
                )
            case "highlight":
                return self._highlight.draw(result, result.frame.rgb)
            case "overlay":
                return draw_overlay(result, self._config.view)
            case "phosphene":
                return cv2.cvtColor(self._phosphenes.draw(result, self.gaze), cv2.COLOR_GRAY2RGB)
            case "saliency":
                return draw_saliency(result)
            case "mask":
                return draw_mask(result)
        raise SalcamError(f"Unknown view {view!r}. Choose {', '.join(VIEWS)}.")

    def levels(self, result: Result) -> np.ndarray:
        """Each electrode's level in [0, 1], in the order of ``electrode_names``."""
        return self._phosphenes.levels(result, self.gaze)

    @property
    def electrode_names(self) -> Sequence[str]:
        return self._phosphenes.electrode_names

    # Built on first use, so that the other views never wait for an implant's model.
    @cached_property
    def _phosphenes(self) -> PhospheneView:
        return PhospheneView(self._config.implant, self._config.stimulation)

    @cached_property
    def _plain_phosphenes(self) -> PhospheneView:
        plain = self._config.stimulation.model_copy(update={"send": "plain"})
        return PhospheneView(self._config.implant, plain)

    @cached_property
    def _implant_title(self) -> str:
        name = self._config.implant.name
        return IMPLANTS[name].description.partition(":")[0] if name in IMPLANTS else f"{name} array"
