"""Holding an encoder in its two forms: PyTorch's for training and GPUs, and int8 for a CPU."""

import threading
from collections.abc import Callable
from typing import Any

from spacy.util import logger
from thinc.api import Optimizer
from thinc.types import ArgsKwargs
from torch import Tensor, nn

from ..nn.encoder import Pieces
from ..nn.int8 import expand_all
from . import bundle
from .pieces import PieceCutter
from .runtime import Graph, Int8Reader, architecture_id
from .shim import NetworkShim, Spec
from .threads import limit_threads_in_workers, spread

SMALLEST_INT8_WIDTH = 128  # a narrower encoder gains too little to repay its export

Reader = Callable[[Tensor, Tensor], Tensor]


class EncoderShim(NetworkShim):
    """Loaded weights stay as they were stored until something needs the PyTorch network.

    Building that imports most of `transformers`, which prediction on a CPU can do without.
    """

    source: str
    freeze_embeddings: bool
    window: int
    overlap: int
    int8: bool
    cutter: PieceCutter

    def __init__(self, build: Callable[[Spec], nn.Module], **options: Any) -> None:
        super().__init__(build, **options)
        self._stored: dict[str, Tensor] | None = None
        self._graphs: dict[str, Graph | None] = {}
        self._fast = _Fast()

    @property
    def has_weights(self) -> bool:
        return self._stored is not None or self._model is not None

    @property
    def width(self) -> int:
        return self.spec["config"].get("hidden_size") or self.network.width

    @property
    def network(self) -> Any:
        with self._fast.lock:
            if self._stored is not None:
                limit_threads_in_workers()
                network = self._build(self.spec)
                network.load_state_dict(expand_all(self._stored))
                self._hold(network)
        return self._model

    def create(self, spec: Spec, state: dict[str, Tensor] | None = None) -> None:
        """`state` may be in the bundle's compact form."""
        assert state is not None
        self._describe(spec)
        self._stored, self._model = state, None

    def adopt(self, spec: Spec, network: nn.Module) -> None:
        self._describe(spec)
        self._hold(network)

    def state(self) -> dict[str, Tensor]:
        if self._stored is None:
            return super().state()
        limit_threads_in_workers()
        return {key: value.clone() for key, value in expand_all(self._stored).items()}

    def predict(self, inputs: ArgsKwargs) -> Tensor:
        if self.device.type != "cpu":
            return super().predict(inputs)
        pieces: Pieces = inputs.args[0]
        read, windows = self._reader(), pieces.split()
        vectors = spread(lambda window: read(window.ids, window.shapes), windows)
        return pieces.token_means(zip(vectors, windows), self.width)

    def set_dropout(self, rate: float) -> None:
        super().set_dropout(rate)
        self.network.keep_attention()

    def begin_update(self, inputs: ArgsKwargs) -> tuple[Tensor, Callable[[Any], None]]:
        if self.device.type != "cpu" or not self.trains_in_half:
            return super().begin_update(inputs)
        # On a CPU the gradient of fused attention is several times slower in bfloat16.
        with self.network.plain_attention():
            return super().begin_update(inputs)

    def finish_update(self, optimizer: Optimizer) -> None:
        super().finish_update(optimizer)
        self._fast.reader = None

    def graph(self) -> Graph | None:
        """The graph that was saved or bundled for this architecture, or else a new one."""
        with self._fast.lock:
            wanted = self._architecture
            if wanted not in self._graphs:
                self._graphs = {wanted: bundle.read_graph(wanted) or self._export(wanted)}
            return self._graphs[wanted]

    def _describe(self, spec: Spec) -> None:
        self.cfg, self.cutter, self._fast = spec, PieceCutter(spec["tokenizer"]), _Fast()
        self._architecture = architecture_id(spec["config"])

    def _hold(self, network: Any) -> None:
        network.embeddings.requires_grad_(not self.freeze_embeddings)
        super().adopt(self.spec, network)
        self._stored = None

    def _reader(self) -> Reader:
        fast = self._fast
        with fast.lock:
            graph = self.graph() if self.int8 else None
            if graph is None:
                with self.inference() as network:
                    return network.read
            # PyTorch counts the changes that others make to each tensor.
            changes = [p._version for p in self._model.parameters()] if self._model else []
            if fast.reader is None or fast.changes != changes:
                fast.reader = None  # so that two never fill the memory at once
                fast.reader = Int8Reader(graph, self._stored or self._model.state_dict())
                fast.changes = changes
            return fast.reader

    def _export(self, architecture: str) -> Graph | None:
        if self.width < SMALLEST_INT8_WIDTH:
            return None
        try:
            from .export import export_graph

            return export_graph(self.network, architecture, self.spec["max_length"])
        except Exception as error:  # any model's code runs here, under the exporter's
            logger.warning(
                "The encoder '%s' cannot run in int8, so on a CPU it is slower (%s). "
                "Set its int8 = false to skip this attempt.",
                self.source,
                str(error).partition("\n")[0],
            )
            return None

    def _saved(self) -> dict[str, Any]:
        graph = self.graph() if self.int8 and self.has_weights else None
        return {**super()._saved(), "graph": graph and graph._asdict()}

    def _restore(self, saved: dict[str, Any]) -> None:
        super()._restore(saved)
        if saved.get("graph"):
            graph = Graph(**saved["graph"])
            self._graphs = {graph.architecture: graph}


class _Fast:
    """The int8 reader and the state of the weights that it was made from. A copy starts empty."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.reader: Int8Reader | None = None
        self.changes: list[int] = []

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return _Fast, ()
