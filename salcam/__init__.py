"""Find the important object in video, and show it as a retinal implant wearer would see it.

::

    import salcam

    simulator = salcam.Simulator()
    with salcam.Pipeline() as pipeline, salcam.open_source("demo") as frames:
        for frame in frames:
            result = pipeline.process(frame)
            sight = simulator.step(result)
            print(frame.time_s, result.mask.mean(), sight.levels, sight.percept.shape)

Pictures are ``uint8`` RGB arrays of shape (H, W, 3); maps are ``float32`` in [0, 1], shape (H, W).
"""

from importlib import import_module
from typing import Any

# Loaded on first use, so that `salcam --help` does not pay for numba and ONNX Runtime.
_HOMES = {
    "Config": "salcam.config",
    "PhospheneModel": "salcam.prosthesis.models.model",
    "Pipeline": "salcam.pipeline",
    "Renderer": "salcam.views.renderer",
    "SalcamError": "salcam.core.errors",
    "Simulator": "salcam.prosthesis.simulator",
    "dictionary_saliency": "salcam.saliency.dictionary",
    "draw": "salcam.views.renderer",
    "histogram_saliency": "salcam.saliency.histogram",
    "open_source": "salcam.media.source",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'salcam' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
