"""How salcam's numba kernels are compiled."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numba

from salcam.core.garbage import never_collected


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile ``function`` on first call: serial, without the GIL, and cached on disk.

    Leave allocation to the caller: each kind of it adds tenths of a second to the first run.
    """
    options: dict[str, Any] = {"nogil": True, "fastmath": True, "error_model": "numpy"}
    options["no_cfunc_wrapper"] = True  # nothing calls a kernel from C, and it compiles sooner
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # no writable cache folder, as in a read-only container
        return numba.njit(**options)(function)


def has_cache(module: ModuleType) -> bool:
    """Whether an earlier run has left any kernel of this module on disk, or never could."""
    kernels = (each for each in vars(module).values() if numba.extending.is_jitted(each))
    folders = {each.stats.cache_path for each in kernels}
    indexes = f"{module.__name__.rpartition('.')[2]}.*.nbi"
    return all(any(Path(folder).glob(indexes)) for folder in folders if folder)


@cache
def load_compiler() -> None:
    """Do now, and sooner, the imports that the first call of any kernel would do."""
    with never_collected():
        from numba.np import linalg

        linalg.ensure_blas = lambda: None  # it imports scipy.linalg, only to see that it can
        numba.core.registry.cpu_target.target_context.refresh()
