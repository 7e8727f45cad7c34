"""The shipped weights as ONNX models, for `browser.js` to time beside the page's own workers."""

import json
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from product import ROOT, Row, output, times


class Graph:
    """Values are named by strings, and an array among a node's inputs becomes a constant."""

    def __init__(self, model: str) -> None:
        arrays = load_file(ROOT / f"static/models/{model}.safetensors")
        self.weights = {name: array.astype(np.float32) for name, array in arrays.items()}
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operation: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [name if isinstance(name, str) else self.constant(name) for name in inputs]
        self.nodes.append(helper.make_node(operation, names, [f"n{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def constant(self, array: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def save(self, path: Path, kind: int, shape: list[int]) -> None:
        given = helper.make_tensor_value_info("input", kind, shape)
        made = helper.make_tensor_value_info(self.nodes[-1].output[0], TensorProto.FLOAT, None)
        graph = helper.make_graph(self.nodes, path.stem, [given], [made], self.constants)
        opsets = [helper.make_opsetid("", 21)]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=10), path)


def distinguisher(path: Path) -> None:
    """It is given each position's window of features ready made, with a 1 for the bias."""
    graph = Graph("speck32-r6-any")
    local = graph.weights["Fast.local"]
    positions, channels, window = local.shape
    x = graph.add("Relu", graph.add("MatMul", "input", local.transpose(0, 2, 1)))
    x = graph.add("Transpose", x, perm=[1, 0, 2])
    x = graph.add("Reshape", x, np.array([-1, positions * channels]))
    for name in "mix", "hidden", "output":
        weight, bias = (graph.weights[f"Fast.{name}.{part}"] for part in ("weight", "bias"))
        x = graph.add("Gemm", x, weight, bias.ravel(), transB=1)
        x = x if name == "output" else graph.add("Relu", x)
    graph.save(path, TensorProto.FLOAT, [positions, 10_000, window])


def generator(path: Path) -> None:
    """One row, into the first cipher."""
    graph = Graph("ucgan-paper")

    def layer(x: str, name: str) -> str:
        parts = "linear.weight", "linear.bias", "norm.gain", "norm.shift"
        weight, bias, gain, shift = (graph.weights.get(f"networks.0.{name}.{p}") for p in parts)
        assert weight is not None and gain is not None and shift is not None
        x = graph.add("Gemm", x, weight, *([] if bias is None else [bias]))
        return graph.add("LayerNormalization", x, gain, shift, axis=0)

    letters = graph.add("Gather", graph.weights["embedding.letters"], "input")
    label = np.eye(4, dtype=np.float32)[[1] * 100]
    x = graph.add("Concat", letters, graph.weights["embedding.positions"], label, axis=1)
    for index in range(4):
        x = graph.add("Relu", layer(x, f"widening.{index}"))
    for index in range(5):
        inner = layer(graph.add("Relu", layer(x, f"blocks.{index}.0")), f"blocks.{index}.1")
        x = graph.add("Relu", graph.add("Add", inner, x))
    graph.add("Softmax", graph.add("Relu", layer(x, "output")))
    graph.save(path, TensorProto.INT32, [100])


def rows(_device: str) -> Iterator[Row]:
    """In Chromium, without threads. WebGPU is timed only where a real GPU serves it."""
    with TemporaryDirectory() as folder:
        distinguisher(Path(folder, "pairs.onnx"))
        generator(Path(folder, "message.onnx"))
        results = json.loads(output("node", ROOT / "bench/browser.js", folder))
    for work, unit, ours, peer in results:
        yield {
            "Work": work,
            "Cipherlens": f"{ours:,.1f} {unit}",
            "onnxruntime-web": f"{peer:,.1f} {unit}",
            "Ratio": times(peer / ours),
        }
