"""Running an ONNX file, on CUDA where that really loads and else on the CPU."""

import contextlib
import ctypes
import functools
import io
import os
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
        on_cuda = None if settings.device == "cpu" or _cuda_obstacle() else self._try_cuda(settings)
        self._session = on_cuda or self._open([_CPU], settings)
        # The GPU wheel offers CUDA everywhere; only a session knows whether it loaded.
        self.device = "CUDA" if _CUDA in self._session.get_providers() else "CPU"
        if settings.device == "cuda" and self.device != "CUDA":
            raise SalcamError(
                f"CUDA was asked for, but {why_not_cuda()}.\n"
                "It needs an NVIDIA driver and salcam's `gpu` extra; or use "
                "--set refiner.device=cpu."
            )
        self.inputs = {item.name: tuple(item.shape) for item in self._session.get_inputs()}
        self.outputs = {item.name: tuple(item.shape) for item in self._session.get_outputs()}

    def run(self, **arrays: np.ndarray) -> np.ndarray:
        """Return the network's first output."""
        return self.run_all(list(self.outputs)[:1], **arrays)[0]

    def run_all(self, names: Sequence[str], /, **arrays: np.ndarray) -> list[np.ndarray]:
        """Return the outputs with these names, in this order, from one run."""
        try:
            return self._session.run(names, arrays)
        except Exception as error:  # ONNX Runtime's exceptions share no other base
            raise SalcamError(
                f"The refiner {self.path} failed on the {self.device}: {_reason(error)}\n"
                "Export it again, or use --refiner lite."
            ) from None

    def _try_cuda(self, settings: RefinerSettings) -> Any:
        """A session that has run once: a missing cuDNN or too old a GPU shows only then."""
        with contextlib.suppress(Exception):  # a bad file fails again on the CPU, and is named
            session = self._open([(_CUDA, _CUDA_OPTIONS), _CPU], settings)
            blanks = {
                item.name: np.zeros(
                    [size if isinstance(size, int) else 16 for size in item.shape],
                    _DTYPES[item.type],
                )
                for item in session.get_inputs()
            }
            session.run(None, blanks)
            return session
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
    return _cuda_obstacle() or "CUDA did not load or run this network"


@functools.cache
def _cuda_obstacle() -> str | None:
    """Load CUDA's libraries if there is a GPU to use them on; else say what is missing."""
    if _CUDA not in onnxruntime.get_available_providers():
        return "this build of ONNX Runtime has no CUDA"
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return "there is no NVIDIA driver"
    if driver.cuInit(0) != 0:
        return "the NVIDIA driver finds no GPU"
    with contextlib.redirect_stdout(io.StringIO()):  # it prints each library that it misses
        onnxruntime.preload_dlls()  # those of the `gpu` extra, which are not on the search path
    return None


def _reason(error: Exception) -> str:
    """The end of ONNX Runtime's message, which is the part that says what happened."""
    return " ".join(str(error).split()).rpartition(" : ")[2].rpartition("failed:")[2][-160:].strip()
