"""Results made by hand, and renderers to draw them."""

import numpy as np

from salcam.config import Config
from salcam.core.frame import Frame
from salcam.core.resize import shrink
from salcam.core.result import Result
from salcam.views.renderer import Renderer

GREY, YELLOW = 200, (255, 230, 0)
NOTHING = np.zeros((256, 256), np.float32)


def result_of(rgb, saliency, time_s=0.0, still=True, **more):
    return Result(Frame(rgb, time_s, still), shrink(rgb), saliency, True, 0, **more)


def disc(width=640, height=480, **timing):
    """A grey frame whose object is a disc, with each pixel's distance from its rim in widths."""

    def beyond(columns, rows):
        y, x = (np.mgrid[:rows, :columns] + 0.5) / [[[rows]], [[columns]]]
        return np.hypot(x - 0.4, (y - 0.55) * height / width) - 0.15

    saliency = np.clip(0.5 - 100 * beyond(256, 256), 0, 1).astype(np.float32)
    rgb = np.full((height, width, 3), GREY, np.uint8)
    return result_of(rgb, saliency, **timing), beyond(width, height)


def box(left, top, right, bottom):
    """A map that is 1 between these shares of the frame."""
    saliency = NOTHING.copy()
    saliency[round(256 * top) : round(256 * bottom), round(256 * left) : round(256 * right)] = 1
    return saliency


def renderer(**view):
    return Renderer(Config().updated({f"view.{key}": value for key, value in view.items()}))
