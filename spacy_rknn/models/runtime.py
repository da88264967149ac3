"""Running an encoder in int8 on a CPU, with ONNX Runtime."""

import hashlib
import json
import os
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..nn.int8 import Int8Embedding, Int8Linear, expand

_GRAPH_VERSION = 1  # raise it when `PieceEncoder.read` or the int8 layers change


class Graph(NamedTuple):
    """`PieceEncoder.read` for one architecture. It has no weights, so it outlasts training."""

    architecture: str
    model: bytes
    weights: list[str]  # what the model asks for
    linears: list[str]  # the layers that it runs in int8
    tables: list[str]


def architecture_id(config: dict[str, Any]) -> str:
    """Transformers with the same id can share a graph."""
    config = {key: value for key, value in config.items() if key != "transformers_version"}
    # spaCy's JSON writer keeps ten decimals, and a config that went through it keeps its id.
    rounded = json.loads(json.dumps(config), parse_float=lambda text: round(float(text), 10))
    described = json.dumps([_GRAPH_VERSION, rounded], sort_keys=True)
    return hashlib.sha256(described.encode()).hexdigest()[:12]


class Int8Reader:
    """Reads one window on the calling thread. It starts no thread, so it survives a fork."""

    def __init__(self, graph: Graph, state: dict[str, Tensor]) -> None:
        # Unless told before it is imported, ONNX Runtime reports its use to its maker.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        converted = {
            f"{name}.{part}": value
            for kind, names in ((Int8Linear, graph.linears), (Int8Embedding, graph.tables))
            for name in names
            for part, value in kind.convert(expand(state, f"{name}.weight")).items()
        }
        arrays = [
            (converted[name] if name in converted else expand(state, name).clone()).numpy()
            for name in graph.weights
        ]
        self._weights = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in arrays]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        options.enable_mem_pattern = False  # it would keep a plan for each length of window
        options.add_session_config_entry("optimization.enable_gelu_approximation", "1")
        options.add_external_initializers(graph.weights, self._weights)
        # The fused form of that layer takes five times as long as its parts.
        self._session = onnxruntime.InferenceSession(
            graph.model,
            options,
            providers=["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],
        )

    def __call__(self, ids: Tensor, shapes: Tensor) -> Tensor:
        """(1, length) pieces to (1, length, width) vectors."""
        (vectors,) = self._session.run(None, {"ids": ids.numpy(), "shapes": shapes.numpy()})
        return torch.from_numpy(vectors)
