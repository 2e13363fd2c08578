import numpy as np
import pytest

from salcam.core.frame import Frame, as_rgb
from salcam.core.resize import shrink
from salcam.core.result import Result


@pytest.fixture(scope="session")
def seen():
    """Makes the result of a picture in which the pipeline found ``saliency``, or nothing."""

    def make(picture, saliency=None, time_s=0.0, still=False):
        rgb = as_rgb(np.asarray(picture, np.uint8))
        found = np.zeros((256, 256)) if saliency is None else saliency
        return Result(Frame(rgb, time_s, still), shrink(rgb), found.astype(np.float32), True, 0)

    return make
