"""Holding a PyTorch network in a Thinc model."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

import numpy as np
import safetensors.torch
import srsly
import torch
from thinc.api import Optimizer, PyTorchShim, get_torch_default_device, torch2xp, xp2torch
from thinc.types import ArgsKwargs
from torch import Tensor, nn

from .threads import limit_threads_in_workers

T = TypeVar("T")
Spec = dict[str, Any]


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies in bfloat16. Emulating that is slower than full precision."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    # An older PyTorch cannot tell.
    features: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
    return device.type == "cpu" and bool(features.get("avx512_bf16") or features.get("amx_bf16"))


class _Vector:
    """Tensors end to end, in memory that is kept: so large a block is slow to get afresh."""

    def __init__(self) -> None:
        self._memory = torch.empty(0)

    def fill(self, tensors: Sequence[Tensor]) -> Tensor:
        self._memory = self._memory.to(tensors[0]).resize_(sum(t.numel() for t in tensors))
        return torch.cat([t.reshape(-1) for t in tensors], out=self._memory)

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return _Vector, ()


class NetworkShim(PyTorchShim):
    """A network that is built late, from a JSON `spec`, and saved as safetensors beside it.

    Its sizes depend on the corpus or on a pretrained encoder, so it cannot be built with the
    config. All its parameters step as one vector: that clips their gradient as a whole, and costs
    one call of the optimizer.
    """

    def __init__(
        self,
        build: Callable[[Spec], nn.Module],
        *,
        learn_rate_scale: float = 1.0,
        mixed_precision: bool = True,
    ) -> None:
        super().__init__(None)
        self._build = build
        self._device = get_torch_default_device()
        self._learn_rate_scale = learn_rate_scale
        self._mixed_precision = mixed_precision
        self._dropout: float | None = None
        self._weights, self._gradient = _Vector(), _Vector()

    @property
    def network(self) -> Any:
        """The PyTorch module, or None until it is created or loaded."""
        return self._model

    @property
    def has_weights(self) -> bool:
        return self._model is not None

    @property
    def spec(self) -> Spec:
        return self.cfg

    @property
    def device(self) -> torch.device:
        return self._device

    @property
    def trains_in_half(self) -> bool:
        return self._mixed_precision and has_bfloat16(self._device)

    def create(self, spec: Spec, state: dict[str, Tensor] | None = None) -> None:
        limit_threads_in_workers()
        network = self._build(spec)
        if state is not None:
            network.load_state_dict(state)
        self.adopt(spec, network)

    def adopt(self, spec: Spec, network: nn.Module) -> None:
        """Hold a network that `build(spec)` would make."""
        self.cfg, self._model, self._dropout = spec, network.to(self._device).eval(), None

    def tensors(self, value: T) -> T:
        """`value` on the network's device, with tensors for arrays, through dataclasses."""
        moved: Any = value
        if isinstance(value, np.ndarray):
            moved = torch.from_numpy(value).to(self._device)
        elif isinstance(value, Tensor):
            moved = value.to(self._device)
        elif isinstance(value, list):
            moved = [self.tensors(item) for item in value]
        elif is_dataclass(value) and not isinstance(value, type):
            moved = replace(
                value, **{f.name: self.tensors(getattr(value, f.name)) for f in fields(value)}
            )
        return moved

    @contextmanager
    def inference(self) -> Iterator[Any]:
        """The network, without dropout or gradients and in full precision."""
        limit_threads_in_workers()
        if self.network.training:
            self._model.eval()
        with torch.no_grad():
            yield self._model

    def predict(self, inputs: ArgsKwargs) -> Any:
        with self.inference() as network:
            return network(*inputs.args, **inputs.kwargs)

    def set_dropout(self, rate: float) -> None:
        if rate != self._dropout:
            self._dropout = rate
            for module in self.network.modules():
                if isinstance(module, nn.Dropout):
                    module.p = rate

    def begin_update(self, inputs: ArgsKwargs) -> tuple[Tensor, Callable[[Any], None]]:
        """The output tensor, and a function that backpropagates an array of its gradient.

        Mixed precision is bfloat16, which needs no loss scaling, on devices that have it.
        """
        if not self.network.training:
            self._model.train()
        with torch.autocast(self._device.type, dtype=torch.bfloat16, enabled=self.trains_in_half):
            output = self._model(*inputs.args, **inputs.kwargs)

        def backprop(gradient: Any) -> None:
            if output.requires_grad:
                output.backward(xp2torch(gradient, device=self._device))

        return output, backprop

    @torch.no_grad()
    def finish_update(self, optimizer: Optimizer) -> None:
        params = [p for p in self._model.parameters() if p.requires_grad] if self._model else []
        if all(p.grad is None for p in params):
            return
        grads = [torch.zeros_like(p) if p.grad is None else p.grad for p in params]
        weights, gradient = self._weights.fill(params), self._gradient.fill(grads)
        stepped, _ = optimizer(
            (self.id, "parameters"),
            torch2xp(weights),  # type: ignore[arg-type]
            torch2xp(gradient),  # type: ignore[arg-type]
            lr_scale=self._learn_rate_scale,
        )
        parts = xp2torch(stepped, device=self._device).split([p.numel() for p in params])
        for param, part in zip(params, parts):
            # Through `data`, as `nlp.update` steps a shared encoder before its listeners have
            # backpropagated, and autograd would refuse weights that it saw change.
            param.data.copy_(part.view_as(param))
            param.grad = None

    def to_device(self, device_type: str, device_id: int) -> None:
        self._device = torch.device("cpu" if device_type == "cpu" else f"cuda:{device_id}")
        if self._model is not None:
            self._model.to(self._device)

    def state(self) -> dict[str, Tensor]:
        """A copy of the weights, on the CPU."""
        state = self._model.state_dict()
        return {key: value.to("cpu", copy=True).contiguous() for key, value in state.items()}

    def to_bytes(self) -> bytes:
        return srsly.msgpack_dumps(self._saved())

    def from_bytes(self, bytes_data: bytes) -> "NetworkShim":
        self._restore(srsly.msgpack_loads(bytes_data))  # type: ignore[arg-type]
        return self

    def _saved(self) -> dict[str, Any]:
        state = safetensors.torch.save(self.state()) if self.has_weights else None
        return {"spec": json.dumps(self.cfg), "state": state}

    def _restore(self, saved: dict[str, Any]) -> None:
        if saved["state"] is not None:
            self.create(json.loads(saved["spec"]), safetensors.torch.load(saved["state"]))
