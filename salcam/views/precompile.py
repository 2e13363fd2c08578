"""Shortens the first run: another process compiles the view's kernels, while this one compiles the
analysis's. numba compiles one kernel at a time in a process, and shares them through its cache.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from salcam.config import Config
from salcam.core.jit import has_cache, load_compiler
from salcam.core.threads import cores
from salcam.saliency import maps
from salcam.views.renderer import Renderer

_NO_KERNELS = "mask", "saliency"


@contextmanager
def view_compiled_alongside(config: Config) -> Iterator[bool]:
    """Gives False, and does nothing, after the first run. A failure of the other process only
    leaves the work to this one.
    """
    view = config.view.name
    if has_cache(maps) or view in _NO_KERNELS or cores() < 2:
        yield False
        return
    command = [sys.executable, "-P", "-m", __name__, view, config.implant.name]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    silent = subprocess.DEVNULL
    with subprocess.Popen(command, env=environment, stdout=silent, stderr=silent) as helper:
        try:
            yield True
        finally:
            helper.kill()


if __name__ == "__main__":
    load_compiler()
    # The percept comes last in a frame's journey, so the two processes meet in the middle.
    for name in ["phosphene"] * (sys.argv[1] == "compare") + [sys.argv[1]]:
        Renderer.prepare(Config().updated({"view.name": name, "implant.name": sys.argv[2]}))
