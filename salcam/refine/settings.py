"""Settings of the refiner."""

from typing import Literal

from pydantic import Field

from salcam.core.settings import Settings


class RefinerSettings(Settings):
    model: str = Field(
        "lite", min_length=1, description="lite (built in), none, or an exported FILE.onnx."
    )
    device: Literal["auto", "cpu", "cuda"] = Field(
        "auto", description="auto takes CUDA where it really loads, else the CPU; or cpu, cuda."
    )
    local_step: bool = Field(
        True, description="Let the built-in network sharpen a large photo's edges, in about 1 s."
    )
    threads: int = Field(1, ge=1, le=64, description="CPU threads for the network.")
