"""The bundled weights on disk: JSON and safetensors, no pickle.

`encoder.json` and `embeddings.safetensors` hold what the components share. Each component has
`NAME.json` and `NAME.safetensors`. The encoder's large matrices are int8 with one scale per row,
and the rest is half precision. `graph.onnx` is the encoder without its weights, which
`graph.json` names.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import srsly
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from ..errors import RknnError
from ..nn.int8 import expand_all, quantise
from .runtime import Graph
from .shim import NetworkShim, Spec

FOLDER = Path(__file__).parent.parent / "weights"
ENCODER_PREFIX = "bundled:"
_SMALLEST_QUANTISED = 10_000


def require_english(lang: str) -> None:
    if lang != "en":
        raise RknnError(
            f"The bundled weights read English, and this pipeline's language is '{lang}'. Train "
            "on your own corpus: spacy-rknn init-config --preset transformer --encoder NAME "
            f"--lang {lang}, with a multilingual encoder, or --preset fast."
        )


def read_description(name: str) -> dict[str, Any]:
    """A component's `cfg`, and the `spec` of its head."""
    with _reading(f"{name}.json") as path:
        return srsly.read_json(path)  # type: ignore[return-value]


def read_head(name: str) -> dict[str, Tensor]:
    return expand_all(_read_tensors(f"{name}.safetensors", "head."))


def read_encoder(name: str) -> tuple[Spec, dict[str, Tensor]]:
    """The spec, and the weights as they are stored."""
    state = _read_tensors(f"{name}.safetensors", "encoder.")
    return read_description("encoder"), state | _read_tensors("embeddings.safetensors", "encoder.")


def read_graph(architecture: str) -> Graph | None:
    """The bundled graph, if it is for that architecture."""
    described = read_description("graph") if (FOLDER / "graph.json").exists() else {}
    if described.get("architecture") != architecture:
        return None
    with _reading("graph.onnx") as path:
        return Graph(model=path.read_bytes(), **described)


def write_bundle(
    folder: Path, name: str, cfg: dict[str, Any], encoder: Any, head: NetworkShim
) -> None:
    """Write one component. Its encoder's frozen embeddings replace the shared ones."""
    frozen = {key for key, p in encoder.network.named_parameters() if not p.requires_grad}
    shared: dict[str, Tensor] = {}
    own = {f"head.{key}": _halve(value) for key, value in head.state().items()}
    for key, value in encoder.state().items():
        (shared if key in frozen else own).update(_quantise(f"encoder.{key}", value))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "embeddings.safetensors").write_bytes(save(shared))
    (folder / f"{name}.safetensors").write_bytes(save(own))
    (folder / "encoder.json").write_text(json.dumps(encoder.spec, indent=2))
    srsly.write_json(folder / f"{name}.json", {"cfg": cfg, "spec": head.spec})
    if graph := encoder.graph():
        described = graph._asdict()
        (folder / "graph.onnx").write_bytes(described.pop("model"))
        srsly.write_json(folder / "graph.json", described)


def _halve(value: Tensor) -> Tensor:
    return value.half() if value.is_floating_point() else value


def _quantise(key: str, value: Tensor) -> dict[str, Tensor]:
    if value.dim() != 2 or value.numel() < _SMALLEST_QUANTISED or "position" in key:
        return {key: _halve(value)}
    return quantise(key, value)


def _read_tensors(filename: str, prefix: str) -> dict[str, Tensor]:
    with _reading(filename) as path, safe_open(path, "pt") as file:
        keys = [key for key in file.keys() if key.startswith(prefix)]  # noqa: SIM118
        return {key.removeprefix(prefix): file.get_tensor(key).clone() for key in keys}


@contextmanager
def _reading(filename: str) -> Iterator[Path]:
    try:
        yield FOLDER / filename
    except (OSError, ValueError, SafetensorError) as error:
        raise RknnError(
            f"The bundled file {FOLDER / filename} is missing or damaged ({error}). "
            "Install spacy-rknn again."
        ) from error
