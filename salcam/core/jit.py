"""How salcam's numba kernels are compiled."""

from collections.abc import Callable
from typing import Any

import numba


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
