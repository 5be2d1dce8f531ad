"""Writes the graphs in language/models, which hold no weights. CONTRIBUTING.md says how to run it.

Each weight is a reference to its place in the publisher's `model.safetensors`. Whatever must be
done to a weight is part of the graph, and ONNX Runtime does it once, as it loads the model.
"""

import io
import json
import os
import struct
import tempfile
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnx
import onnxruntime
import torch
from huggingface_hub import snapshot_download
from onnx import TensorProto, helper, numpy_helper
from transformers import AutoModel, AutoModelForSequenceClassification, PreTrainedTokenizerFast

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
    turned = {n.output[0]: n.input[0] for n in nodes if n.op_type == "Transpose"}
    result = []

    def add(operation: str, *inputs: str, **attributes: object) -> str:
        result.append(helper.make_node(operation, inputs, [f"q{len(result)}"], **attributes))
        return result[-1].output[0]

    def peak(values: str, **over: object) -> str:
        lowest = add("Neg", add("ReduceMin", values, **over))
        return add("Max", add("ReduceMax", values, **over), lowest, "tiny")

    for node in nodes:
        weights = turned.get(node.input[1], "") if node.op_type == "MatMul" else ""
        if not weights.endswith(".weight"):
            result.append(node)
            continue
        # Every step in between stays in memory until the model is loaded, so few are large.
        steps = add("Div", peak(weights, axes=[1], keepdims=0), "levels")
        zeros = add("Cast", add("Sub", steps, steps), to=TensorProto.INT8)
        integers = add("Transpose", add("QuantizeLinear", weights, steps, zeros, axis=0))
        peaks = peak(node.input[0], axes=[-1])
        scaled = add("Div", node.input[0], peaks)
        product = add("DynamicQuantizeMatMul", scaled, integers, steps, domain="com.microsoft")
        result.append(helper.make_node("Mul", [product, peaks], node.output))
    used = {name for node in result for name in node.input}
    return [node for node in result if node.op_type != "Transpose" or node.output[0] in used]


def compare(graph: bytes, wrapper: Wrapper, source: Path, tolerance: float) -> None:
    """A trace can hold for only the length that it was made with."""
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", str(source)
    )
    session = onnxruntime.InferenceSession(graph, options)
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=str(source / "tokenizer.json"))
    text = (Path(__file__).parents[1] / "README.md").read_text()
    for length in (12, 90, catalogue.MAX_TOKENS):
        ids = torch.tensor([tokenizer.encode(text, truncation=True, max_length=length)])
        (output,) = session.run(None, {"ids": ids.numpy()})
        distance = np.linalg.norm(output - wrapper(ids).detach().numpy())
        print(f"{length} tokens: {distance:.6f} from PyTorch's result")
        assert distance < tolerance


def export(name: str, source: Path) -> bytes:
    wrapper = Wrapper(name, source).eval()
    model = trace(wrapper)
    graph = model.graph

    def assemble(nodes: list[onnx.NodeProto], tolerance: float) -> bytes:
        whole = helper.make_graph(nodes, name, graph.input, graph.output, graph.initializer)
        imports = [*model.opset_import, helper.make_opsetid("com.microsoft", 1)]
        made = helper.make_model(whole, ir_version=model.ir_version, opset_imports=imports)
        compare(made.SerializeToString(), wrapper, source, tolerance)
        return made.SerializeToString()

    nodes = link(graph, source / WEIGHTS)
    exact = assemble(nodes, 0.001)
    # In integers, entailment is hardly faster, and some verdicts change.
    return assemble(quantise(graph, nodes), 0.15) if wrapper.embeds else exact


if __name__ == "__main__":
    for name, model in catalogue.MODELS.items():
        with tempfile.TemporaryDirectory() as folder:
            snapshot_download(
                model.repository,
                revision=model.revision,
                allow_patterns=["config.json", "tokenizer.json", WEIGHTS],
                local_dir=folder,
            )
            graph = export(name, Path(folder))
        Path(catalogue.__file__).with_name(f"{name}.onnx").write_bytes(graph)
