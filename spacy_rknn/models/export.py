"""Exporting an encoder's architecture, with int8 layers and without weights, to ONNX.

This takes many seconds and large imports, so the result is kept with the weights.
"""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

import onnx
import torch
from torch import Tensor, nn

from ..nn.encoder import PieceEncoder
from ..nn.int8 import Int8Embedding, Int8Linear
from .runtime import Graph, Int8Reader

_OPSET = 23  # the first with attention as one operator
_LEAST_COSINE = 0.9


class _Window(nn.Module):
    def __init__(self, encoder: PieceEncoder) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, ids: Tensor, shapes: Tensor) -> Tensor:
        return self.encoder.read(ids, shapes)


def export_graph(network: PieceEncoder, architecture: str, max_length: int) -> Graph:
    """Raises whatever the exporter does, or ValueError if the graph gives other vectors."""
    encoder = deepcopy(network).cpu().eval().requires_grad_(False)
    state, sample = encoder.state_dict(), _sample(encoder, 15)
    expected = encoder.read(*sample)
    linears, tables = _use_int8_layers(encoder)
    length = {1: torch.export.Dim("length", max=max_length)}
    with _quietly():
        program: Any = torch.onnx.export(
            _Window(encoder).eval(),
            _sample(encoder, 11),
            dynamo=True,
            dynamic_shapes=(length, length),
            opset_version=_OPSET,
            optimize=False,
            verbose=False,
        )
        model, names = _without_weights(program, list(encoder.state_dict()))
    graph = Graph(architecture, model, names, linears, tables)
    cosine = torch.cosine_similarity(Int8Reader(graph, state)(*sample), expected, dim=-1).mean()
    if not cosine >= _LEAST_COSINE:
        raise ValueError(f"its int8 vectors have a cosine of only {cosine:.2f} with the true ones")
    return graph


def _sample(encoder: PieceEncoder, length: int) -> tuple[Tensor, Tensor]:
    places = torch.arange(length)[None]
    return places * 97 % encoder.transformer.config.vocab_size, places % 2  # type: ignore[union-attr,operator]


def _use_int8_layers(encoder: PieceEncoder) -> tuple[list[str], list[str]]:
    """Returns the names of the linear layers, and of the table of pieces, that were replaced."""
    linears, tables = [], []
    for name, layer in list(encoder.named_modules()):
        if type(layer) is nn.Linear:
            encoder.set_submodule(name, Int8Linear(layer))
            linears.append(name)
        elif type(layer) is nn.Embedding and layer is encoder.embeddings:
            encoder.set_submodule(name, Int8Embedding(layer))
            tables.append(name)
    return linears, tables


def _without_weights(program: Any, keys: list[str]) -> tuple[bytes, list[str]]:
    """The model and the weights that it asks for.

    They pass for inputs while the graph is optimised, so that none is folded into a constant.
    """
    graph = program.model.graph
    names = [key for key in keys if f"encoder.{key}" in graph.initializers]
    for name in names:
        value = graph.initializers.pop(f"encoder.{name}")
        value.const_value, value.name = None, name
        graph.inputs.append(value)
    program.optimize()
    model = program.model_proto
    used = {name for node in model.graph.node for name in node.input}
    for value in model.graph.input[2:]:
        if value.name in used:
            kind = value.type.tensor_type
            model.graph.initializer.add(
                name=value.name,
                data_type=kind.elem_type,
                dims=[dim.dim_value for dim in kind.shape.dim],
                data_location=onnx.TensorProto.EXTERNAL,
            ).external_data.add(key="location", value="weights")
    del model.graph.input[2:]
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info):
        del part.metadata_props[:]  # they hold stack traces, with this machine's paths
    return model.SerializeToString(), [name for name in names if name in used]


@contextmanager
def _quietly() -> Iterator[None]:
    disabled = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(disabled)
