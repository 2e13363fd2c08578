"""Writes a trained CascadePSP-lite as the ONNX file that the app loads."""

from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from export.lite.network import CascadeLite
from salcam.core.resize import ANALYSIS_SIZE


class _OneFrame(nn.Module):
    """The network with the app's own array layouts."""

    def __init__(self, network: CascadeLite) -> None:
        super().__init__()
        self.network = network

    def forward(self, picture: Tensor, hints: Tensor) -> Tensor:
        logits, _ = self.network(picture.permute(2, 0, 1)[None].float(), hints[None])
        return logits[1][0].sigmoid().view(ANALYSIS_SIZE, ANALYSIS_SIZE)


def write_onnx(network: CascadeLite, path: Path) -> None:
    """Export ``network``, moving it to the CPU."""
    side = ANALYSIS_SIZE
    program = torch.onnx.export(
        _OneFrame(network.cpu()).eval(),
        (torch.zeros(side, side, 3, dtype=torch.uint8), torch.zeros(3, side, side)),
        input_names=["picture", "hints"],
        output_names=["mask"],
        opset_version=18,
        verbose=False,
    )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    for part in (graph, *graph.node, *graph.value_info, *graph.input, *graph.output):
        del part.metadata_props[:]  # stack traces, with the paths of the exporting machine
    _halve_weights(graph)
    onnx.save(model, path)


def _halve_weights(graph: onnx.GraphProto) -> None:
    """Store the weights as float16. ONNX Runtime widens them once, as it loads the file."""
    for weight in graph.initializer:
        values = numpy_helper.to_array(weight)
        if values.dtype == np.float32 and values.size > 4096:
            name, stored = weight.name, f"{weight.name}.half"
            weight.CopyFrom(numpy_helper.from_array(values.astype(np.float16), stored))
            graph.node.insert(
                0, helper.make_node("Cast", [stored], [name], to=onnx.TensorProto.FLOAT)
            )
