"""The ONNX file that the app loads: writing it, and reading its weights back to train on.

One file holds the encoder and every branch. ONNX Runtime runs all of a graph whichever outputs are
asked for, so each branch stands in an ``If`` with a switch of its own.
"""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from onnxscript import optimizer
from torch import Tensor, nn

from export.lite.layers import up
from export.lite.network import Encoder, Features, SubjectBranch
from export.lite.objects.network import ObjectBranch
from salcam.core.errors import SalcamError
from salcam.core.resize import ANALYSIS_SIZE as SIDE
from salcam.refine.lite import NO_MEMORY, SWITCHES
from salcam.refine.prompts import PROMPT_SIZE

_OPSET = 18
_CELLS = torch.export.dims("rows", "columns", min=4, max=16)  # of the features at stride 32


class Lite(nn.Module):
    """All that ships. Its methods are the file's parts, in the app's own array layouts."""

    def __init__(self, pretrained: bool = False) -> None:
        super().__init__()
        self.encoder = Encoder(pretrained)
        self.subject, self.objects = SubjectBranch(), ObjectBranch()

    def encode(self, picture: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.encoder(picture.permute(2, 0, 1)[None].float()))

    def find_subject(self, hints: Tensor, *features: Tensor) -> tuple[Tensor]:
        logits, _ = self.subject(Features(*features), hints[None])
        return (logits[1][0].sigmoid()[0, 0],)

    def describe(self, at16: Tensor, at32: Tensor) -> tuple[Tensor]:
        return (self.objects.describer(at16, at32),)

    def find_people(self, description: Tensor, at8: Tensor, at4: Tensor) -> tuple[Tensor]:
        logits = self.objects.people(description, at8, at4)[1]
        return (up(logits, 2).sigmoid()[0, 0],)

    def find_chosen(
        self, description: Tensor, prompts: Tensor, memory: Tensor, *fine: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        keys = self.objects.chooser.keys(description)
        chosen = self.objects.chooser(description, keys, fine, prompts[None], memory[None])
        return chosen.logits[1][0].sigmoid()[0, 0], keys[0], chosen.confidence.sigmoid()


class _Part(nn.Module):
    def __init__(self, network: Lite, method: Callable[..., tuple[Tensor, ...]]) -> None:
        super().__init__()
        self.lite, self._method = network, method

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return self._method(*inputs)


def write_onnx(network: Lite, path: Path) -> None:
    """Export ``network``, moving it to the CPU."""
    network.cpu().eval().to(memory_format=torch.contiguous_format)
    values = {
        "picture": torch.zeros(SIDE, SIDE, 3, dtype=torch.uint8),
        "hints": torch.zeros(3, SIDE // 4, SIDE // 4),
        "prompts": torch.zeros(2, PROMPT_SIZE, PROMPT_SIZE),
        "memory": torch.from_numpy(NO_MEMORY).repeat(512, 1),
    }
    given, described = list(values), {}

    def part(method: Callable[..., tuple[Tensor, ...]], reads: str, gives: str) -> onnx.GraphProto:
        inputs = {name: values[name] for name in reads.split()}
        with torch.no_grad():
            results = (result.contiguous() for result in method(*inputs.values()))
            values.update(zip(gives.split(), results, strict=True))
        graph = _graph(_Part(network, method), inputs, gives.split())
        described.update({info.name: info for info in (*graph.input, *graph.output)})
        return graph

    features = " ".join(Features._fields)
    graph = part(network.encode, "picture", features)
    graph.node.append(helper.make_node("Or", SWITCHES[1:], ["find_objects"]))
    branches = {
        "find_subject": part(network.find_subject, f"hints {features}", "mask"),
        "find_objects": part(network.describe, "at16 at32", "description"),
        "find_people": part(network.find_people, "description at8 at4", "people"),
        "find_chosen": part(
            network.find_chosen, "description prompts memory at2 at4 at8", "chosen keys confidence"
        ),
    }
    graph.node.extend(_optional(branch, switch) for switch, branch in branches.items())
    graph.input.extend(described[name] for name in given[1:])
    graph.input.extend(
        helper.make_tensor_value_info(s, onnx.TensorProto.BOOL, []) for s in SWITCHES
    )
    del graph.output[:]
    graph.output.extend(
        described[name] for name in ("mask", "people", "chosen", "keys", "confidence")
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", _OPSET)], ir_version=10)
    onnx.checker.check_model(model)
    onnx.save(model, path)


def read_onnx(path: Path) -> Lite:
    """The network in a file that ``write_onnx`` made, to the precision at which it is stored."""
    graph = onnx.load(path).graph
    branches = (each.g for node in graph.node for each in node.attribute if each.HasField("g"))
    stored = {
        weight.name.rpartition("lite.")[2].removesuffix(".half"): numpy_helper.to_array(weight)
        for part in (graph, *branches)
        for weight in part.initializer
    }
    network = Lite()
    for name, weight in network.state_dict().items():
        if name in stored:
            weight.copy_(torch.tensor(stored[name]))
        elif weight.is_floating_point():
            raise SalcamError(f"{path} has no weight {name}. Start from this version's lite.onnx.")
    return network


def _graph(part: _Part, inputs: dict[str, Tensor], outputs: list[str]) -> onnx.GraphProto:
    """One part's graph. Its weights keep their names, and its inner values get a prefix."""
    free = tuple(_free_sides(name, value) for name, value in inputs.items())
    warnings.filterwarnings("ignore", "# The axis name")  # inputs share their sides, as they should
    program = torch.onnx.export(
        part.eval(),
        tuple(inputs.values()),
        input_names=list(inputs),
        output_names=outputs,
        dynamic_shapes=(free,),
        opset_version=_OPSET,
        optimize=False,  # it would fold the batch norms away; ONNX Runtime does that on loading
        verbose=False,
    )
    assert program is not None
    optimizer.inline(program.model)
    optimizer.fold_constants(
        program.model,
        should_fold=lambda node: (
            None
            if not any(value and value.name.startswith("lite.") for value in node.inputs)
            else False
        ),
    )
    optimizer.remove_unused_nodes(program.model)
    graph = program.model_proto.graph
    _resize_planes_alone(graph)
    del graph.value_info[:]
    for item in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        del item.metadata_props[:]  # stack traces, with the paths of the exporting machine
    _halve_weights(graph)

    def renamed(name: str) -> str:
        return name if not name or name in inputs or name in outputs else f"{outputs[0]}/{name}"

    for weight in graph.initializer:
        weight.name = renamed(weight.name)
    for node in graph.node:
        node.name = ""
        node.input[:], node.output[:] = (
            map(renamed, list(node.input)),
            map(renamed, list(node.output)),
        )
    return graph


def _free_sides(name: str, value: Tensor) -> dict[int, Any]:
    """The dimensions of an input that are left open: the memory's length, or height and width."""
    if name == "memory":
        return {0: "remembered"}
    first = 0 if name == "picture" else value.ndim - 2
    times = value.shape[first] * 32 // SIDE
    return {first + axis: times * free if times > 1 else free for axis, free in enumerate(_CELLS)}


def _optional(graph: onnx.GraphProto, switch: str) -> onnx.NodeProto:
    """A node that gives the graph's outputs if ``switch`` is on, and zeros if it is off."""
    names = [info.name for info in graph.output]
    branches = {}
    for branch in "then_branch", "else_branch":
        outputs, nodes = [], []
        for info in graph.output:
            shape = [side.dim_value for side in info.type.tensor_type.shape.dim]
            own = f"{info.name}/{branch}"
            outputs.append(helper.make_value_info(own, info.type))
            size = helper.make_node("Constant", [], [f"{own}/size"], value_ints=shape)
            nodes += [size, helper.make_node("ConstantOfShape", size.output, [own])]
        branches[branch] = helper.make_graph(nodes, branch, [], outputs)
    for node in graph.node:
        for values in node.input, node.output:
            values[:] = [f"{name}/then_branch" if name in names else name for name in values]
    outputs = list(branches["then_branch"].output)
    branches["then_branch"] = helper.make_graph(graph.node, switch, [], outputs, graph.initializer)
    return helper.make_node("If", [switch], names, **branches)


def _resize_planes_alone(graph: onnx.GraphProto) -> None:
    """Put an idle Reshape before each Resize of one plane, which ONNX Runtime would pad to 16."""
    infos = *graph.input, *graph.value_info
    shapes = {info.name: info.type.tensor_type.shape.dim for info in infos}
    for place, node in reversed(list(enumerate(graph.node))):
        if node.op_type == "Resize" and shapes[node.input[0]][1].dim_value == 1:
            plane, same = f"{node.output[0]}.plane", f"{node.output[0]}.same"
            reshape = helper.make_node("Reshape", [node.input[0], same], [plane])
            node.input[0] = plane
            graph.node.insert(place, reshape)
            graph.node.insert(place, helper.make_node("Constant", [], [same], value_ints=[0] * 4))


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
