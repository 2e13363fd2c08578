import os
import subprocess
import sys

PROGRAM = """
import time, psutil, salcam
from numba.core import event
from skimage import data
from salcam.views import precompile

precompile.cores = lambda: 2
config = salcam.Config().updated({"view.name": "highlight"})
with precompile.view_compiled_alongside(config) as first_run:
    (helper,) = psutil.Process().children()
    while helper.status() != psutil.STATUS_ZOMBIE:
        time.sleep(0.05)
with event.install_recorder("numba:compile") as compiled:
    salcam.Renderer.prepare(config)
salcam.histogram_saliency(data.coffee())
with precompile.view_compiled_alongside(config) as second_run:
    print(first_run, len(compiled.buffer), second_run, len(psutil.Process().children()))
"""


def test_the_first_run_alone_has_the_views_kernels_compiled_by_another_process(tmp_path):
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, "-c", PROGRAM], env=env, timeout=300)
    assert printed.split() == [b"True", b"0", b"False", b"0"]
