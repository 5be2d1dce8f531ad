"""Writes the graphs in language/models, which hold no weights. docs/models.md says how to run it.

Each weight is a reference to its place in the publisher's `model.safetensors`. Whatever must be
done to a weight is part of the graph, and ONNX Runtime does it once, as it loads the model.
"""

import io
import json
import os
import struct
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnx
import torch
from huggingface_hub import snapshot_download
from onnx import TensorProto, helper, numpy_helper
from transformers import AutoModel, AutoModelForSequenceClassification

from language.models import catalogue

WEIGHTS = "model.safetensors"


class Wrapper(torch.nn.Module):
    def __init__(self, name: str, source: Path) -> None:
        super().__init__()
        self.embeds = name == "embedding"
        kind = AutoModel if self.embeds else AutoModelForSequenceClassification
        self.model = kind.from_pretrained(source, dtype=torch.float32, attn_implementation="eager")

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        output = self.model(input_ids=ids, attention_mask=torch.ones_like(ids))[0]
        return torch.nn.functional.normalize(output[:, 0]) if self.embeds else output.softmax(-1)


def trace(wrapper: Wrapper) -> onnx.ModelProto:
    file = io.BytesIO()
    torch.onnx.export(
        wrapper,
        (torch.randint(5, 1000, (1, 200)),),
        file,
        input_names=["ids"],
        output_names=["output"],
        dynamic_axes={"ids": {1: "tokens"}},
        export_params=False,
        do_constant_folding=False,
        dynamo=False,
        opset_version=17,
    )
    return onnx.load_from_string(file.getvalue())


def link(graph: onnx.GraphProto, weights: Path) -> list[onnx.NodeProto]:
    """Turns the inputs that stand for weights into references, and returns the new nodes."""
    with weights.open("rb") as file:
        (length,) = struct.unpack("<Q", file.read(8))
        header = json.loads(file.read(length))
    nodes = list(graph.node)
    for name in [value.name for value in graph.input[1:]]:
        entry = header[name.removeprefix("model.")]
        start, end = entry["data_offsets"]
        kind = {"BF16": TensorProto.BFLOAT16, "F32": TensorProto.FLOAT}[entry["dtype"]]
        tensor = graph.initializer.add(name=name, dims=entry["shape"], data_type=kind)
        tensor.data_location = TensorProto.EXTERNAL
        where = {"location": WEIGHTS, "offset": 8 + length + start, "length": end - start}
        for key, value in where.items():
            tensor.external_data.add(key=key, value=str(value))
        if kind == TensorProto.FLOAT:
            continue
        at, user = next((at, node) for at, node in enumerate(nodes) if name in node.input)
        if (
            user.op_type == "Gather"
        ):  # the vocabulary stays on disk, and only its used rows are read
            wide = user.output[0]
            narrow = user.output[0] = f"{wide}.narrow"
            at += 1
        else:
            wide = name
            narrow = tensor.name = f"{name}.narrow"
        nodes.insert(at, helper.make_node("Cast", [narrow], [wide], to=TensorProto.FLOAT))
    del graph.input[1:]
    return nodes


def quantise(graph: onnx.GraphProto, nodes: list[onnx.NodeProto]) -> list[onnx.NodeProto]:
    """Multiplies by weights in integers, with a scale for each column and for each token.

    One scale for all tokens loses much, since a few have huge values. Weights get seven bits,
    because eight overflow on processors without VNNI.
    """
    for name, value in {"levels": 63, "tiny": 1e-12}.items():
        graph.initializer.append(numpy_helper.from_array(np.array(value, np.float32), name))
    turned = {
        n.output[0] for n in nodes if n.op_type == "Transpose" and n.input[0].endswith(".weight")
    }
    result = []

    def add(operation: str, *inputs: str, **attributes: object) -> str:
        result.append(helper.make_node(operation, inputs, [f"q{len(result)}"], **attributes))
        return result[-1].output[0]

    def peak(values: str, **attributes: object) -> str:
        return add("Add", add("ReduceMax", add("Abs", values), **attributes), "tiny")

    for node in nodes:
        if node.op_type != "MatMul" or node.input[1] not in turned:
            result.append(node)
            continue
        tokens, weights = node.input
        steps = add("Div", peak(weights, axes=[0], keepdims=0), "levels")
        integers = add("Cast", add("Round", add("Div", weights, steps)), to=TensorProto.INT8)
        peaks = peak(tokens, axes=[-1])
        scaled = add("Div", tokens, peaks)
        product = add("DynamicQuantizeMatMul", scaled, integers, steps, domain="com.microsoft")
        result.append(helper.make_node("Mul", [product, peaks], node.output))
    return result


def export(name: str, model: catalogue.Model) -> None:
    wanted = ["config.json", WEIGHTS]
    source = Path(
        snapshot_download(model.repository, revision=model.revision, allow_patterns=wanted)
    )
    exported = trace(Wrapper(name, source).eval())
    graph = exported.graph
    nodes = link(graph, source / WEIGHTS)
    if name == "embedding":
        nodes = quantise(graph, nodes)
        exported.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    graph.CopyFrom(helper.make_graph(nodes, name, graph.input, graph.output, graph.initializer))
    Path(catalogue.__file__).with_name(f"{name}.onnx").write_bytes(exported.SerializeToString())


if __name__ == "__main__":
    for name, model in catalogue.MODELS.items():
        export(name, model)
