"""Running an ONNX file, on CUDA where that really loads and else on the CPU."""

import contextlib
import ctypes
import functools
import io
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from salcam.core.errors import SalcamError
from salcam.refine.settings import RefinerSettings

# ONNX Runtime reports its use to Microsoft unless this is set before it starts.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

_CUDA, _CPU = "CUDAExecutionProvider", "CPUExecutionProvider"
# Full float32 gives the CPU's masks; a search for the best convolution stalls each new size.
_CUDA_OPTIONS = {"use_tf32": "0", "cudnn_conv_algo_search": "HEURISTIC"}
_DTYPES = {"tensor(float)": np.float32, "tensor(uint8)": np.uint8, "tensor(bool)": bool}
_FATAL_ONLY = 4  # ONNX Runtime's log level; its errors reach us as exceptions anyway

_cuda_failure = "it was not tried"  # replaced by the cause when a network fails on CUDA


class Network:
    """One loaded network.

    ``device`` is "CPU" or "CUDA". ``inputs`` maps each input's name to its shape, in which a
    dimension of free size is a string or None. ``outputs`` does the same for the outputs, in
    order.
    """

    def __init__(self, path: str | os.PathLike[str], settings: RefinerSettings) -> None:
        self.path = Path(path)
        if not self.path.is_file():
            raise SalcamError(
                f"The refiner {self.path} is not a file. Use lite, none, or an ONNX file's path."
            )
        onnxruntime.disable_telemetry_events()
        onnxruntime.set_default_logger_severity(_FATAL_ONLY)
        on_cuda = None if settings.device == "cpu" else self._try_cuda(settings)
        self._session = on_cuda or self._open([_CPU], settings)
        self.device = "CUDA" if on_cuda else "CPU"
        if settings.device == "cuda" and not on_cuda:
            raise SalcamError(
                f"CUDA was asked for, but {why_not_cuda()}.\n"
                "It needs salcam's `gpu` extra, NVIDIA driver 580 or later and a Turing card or "
                "newer; or use --set refiner.device=cpu."
            )
        self._run_options = onnxruntime.RunOptions()
        self._run_options.log_severity_level = _FATAL_ONLY
        self.inputs = {item.name: tuple(item.shape) for item in self._session.get_inputs()}
        self.outputs = {item.name: tuple(item.shape) for item in self._session.get_outputs()}

    def run(self, **arrays: np.ndarray) -> np.ndarray:
        """Return the network's first output."""
        return self.run_all(list(self.outputs)[:1], **arrays)[0]

    def run_all(self, names: Sequence[str], /, **arrays: np.ndarray) -> list[np.ndarray]:
        """Return the outputs with these names, in this order, from one run."""
        try:
            return self._session.run(names, arrays, self._run_options)
        except Exception as error:  # ONNX Runtime's exceptions share no other base
            raise SalcamError(
                f"The refiner {self.path} failed on the {self.device}: {_reason(error)}\n"
                "Export it again, or use --refiner lite."
            ) from None

    def interrupt(self) -> None:
        self._run_options.terminate = True

    def _try_cuda(self, settings: RefinerSettings) -> Any:
        """A session that has run once on CUDA, or None with the cause kept for ``why_not_cuda``."""
        global _cuda_failure
        if _cuda_obstacle():
            return None
        missing_library = _load_cuda_libraries()
        try:
            session = self._open([(_CUDA, _CUDA_OPTIONS), _CPU], settings)
            # The GPU wheel offers CUDA everywhere; only a session knows whether it loaded.
            if _CUDA in session.get_providers():
                blanks = {
                    item.name: np.zeros(
                        [size if isinstance(size, int) else 16 for size in item.shape],
                        _DTYPES[item.type],
                    )
                    for item in session.get_inputs()
                }
                session.run(None, blanks)  # a missing cuDNN or too old a GPU shows only now
                return session
            _cuda_failure = f"CUDA did not load ({missing_library or 'no cause was given'})"
        except Exception as error:  # a bad file fails again on the CPU, and is named there
            _cuda_failure = f"CUDA failed ({_cuda_reason(error.__context__ or error)})"
        return None

    def _open(self, providers: list[Any], settings: RefinerSettings) -> Any:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = settings.threads
        options.log_severity_level = _FATAL_ONLY
        # Idle threads spin by default, which starves the frame loop on a small machine.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.add_session_config_entry("session.inter_op.allow_spinning", "0")
        try:
            return onnxruntime.InferenceSession(self.path, options, providers, enable_fallback=0)
        except Exception as error:
            raise SalcamError(
                f"The refiner {self.path} is not a whole ONNX file: {_reason(error)}\n"
                "Export or copy it again, or use --refiner lite."
            ) from None


def why_not_cuda() -> str:
    """Why a network that was allowed CUDA runs on the CPU."""
    return _cuda_obstacle() or _cuda_failure


@functools.cache
def _cuda_obstacle() -> str | None:
    """What rules CUDA out on this machine, whatever the network."""
    if _CUDA not in onnxruntime.get_available_providers():
        return "this build of ONNX Runtime has no CUDA"
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return "there is no NVIDIA driver"
    if status := driver.cuInit(0):
        name = ctypes.c_char_p()
        driver.cuGetErrorName(status, ctypes.pointer(name))
        return f"the NVIDIA driver finds no GPU ({name.value.decode() if name.value else status})"
    version = ctypes.c_int()
    driver.cuDriverGetVersion(ctypes.pointer(version))
    supported, needed = version.value // 1000, int(onnxruntime.cuda_version.partition(".")[0] or 0)
    if supported < needed:
        return f"the NVIDIA driver is too old: it supports CUDA {supported}, not {needed}"
    return None


def _load_cuda_libraries() -> str | None:
    """Load the `gpu` extra's libraries, which are off the search path. Return the first failure."""
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        onnxruntime.preload_dlls()
    return next((line for line in printed.getvalue().splitlines() if "Failed" in line), None)


def _cuda_reason(error: BaseException) -> str:
    """The part of ONNX Runtime's message that names CUDA's error, without the C++ around it."""
    named = re.search(r"CU[A-Z]+ failure [^;\n]+", str(error))
    return named[0].strip() if named else _reason(error)


def _reason(error: BaseException) -> str:
    """The end of ONNX Runtime's message, which is the part that says what happened."""
    return " ".join(str(error).split()).rpartition(" : ")[2].rpartition("failed:")[2][-160:].strip()
