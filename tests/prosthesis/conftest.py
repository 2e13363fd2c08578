import shlex
from contextlib import chdir
from itertools import islice

import numpy as np
import pytest
from click.testing import CliRunner

from salcam.cli.main import main
from salcam.core.frame import Frame, as_rgb
from salcam.core.resize import shrink
from salcam.core.result import Result
from salcam.media.demo import Demo
from salcam.media.source import open_source


@pytest.fixture(scope="session")
def seen():
    """Makes the result of a picture in which the pipeline found ``saliency``, or nothing."""

    def make(picture, saliency=None, time_s=0.0, still=False):
        rgb = as_rgb(np.asarray(picture, np.uint8))
        found = np.zeros((256, 256)) if saliency is None else saliency
        return Result(Frame(rgb, time_s, still), shrink(rgb), found.astype(np.float32), True, 0)

    return make


@pytest.fixture
def replay(tmp_path, monkeypatch):
    """Runs a command of the manual on the demo's first second, and returns its last picture."""
    frames = Demo._frames
    monkeypatch.setattr(Demo, "_frames", lambda self: (f for f in islice(frames(self), 30)))

    def run(command):
        words = shlex.split(command)[1:]
        with chdir(tmp_path):
            outcome = CliRunner().invoke(main, words)
        assert outcome.exit_code == 0, outcome.output
        return list(open_source(tmp_path / words[words.index("-o") + 1]))[-1].rgb[..., 0]

    return run
