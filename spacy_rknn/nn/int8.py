"""Int8 weights, and the layers that stand for them while an encoder is exported to ONNX."""

import torch
from torch import Tensor, nn

SCALE = ".scale"
# Without VNNI a CPU adds two products of a byte and a weight in 16 bits, and 2 * 255 * 64 fits.
_LARGEST_WEIGHT = 64


def quantise(key: str, matrix: Tensor, largest: int = 127) -> dict[str, Tensor]:
    """The matrix as int8 under `key`, and beside it one scale for each row."""
    scale = matrix.abs().amax(dim=1, keepdim=True).clamp(min=1e-12) / largest
    return {key: (matrix / scale).round_().to(torch.int8), key + SCALE: scale}


def expand(stored: dict[str, Tensor], key: str) -> Tensor:
    """One weight in full precision, whether it was stored so, halved or quantised."""
    value = stored[key]
    if value.dtype == torch.int8:
        return value.float().mul_(stored[key + SCALE])
    return value.float() if value.is_floating_point() else value


def expand_all(stored: dict[str, Tensor]) -> dict[str, Tensor]:
    scales = {key + SCALE for key, value in stored.items() if value.dtype == torch.int8}
    return {key: expand(stored, key) for key in stored if key not in scales}


class Int8Embedding(nn.Module):
    codes: Tensor
    scales: Tensor

    def __init__(self, layer: nn.Embedding) -> None:
        super().__init__()
        for name, value in self.convert(layer.weight.detach()).items():
            self.register_buffer(name, value)

    @staticmethod
    def convert(weight: Tensor) -> dict[str, Tensor]:
        return dict(zip(("codes", "scales"), quantise("", weight).values()))

    def forward(self, ids: Tensor) -> Tensor:
        look_up = nn.functional.embedding
        return look_up(ids, self.codes).float() * look_up(ids, self.scales)


class Int8Linear(nn.Module):
    """ONNX Runtime's product of bytes, which gives its whole input one scale.

    In the feed-forward layers a few word pieces have values many times larger than the rest, so
    there each piece is first brought to the same range.
    """

    codes: Tensor
    scales: Tensor

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.bias = layer.bias
        self.per_piece = layer.in_features != layer.out_features
        for name, value in self.convert(layer.weight.detach()).items():
            self.register_buffer(name, value)

    @staticmethod
    def convert(weight: Tensor) -> dict[str, Tensor]:
        codes, scales = quantise("", weight, _LARGEST_WEIGHT).values()
        return {"codes": codes.T.contiguous(), "scales": scales.flatten()}

    def forward(self, x: Tensor) -> Tensor:
        if not self.per_piece:
            return self._product(x, self.bias)
        size = torch.maximum(x.amax(-1, keepdim=True), -x.amin(-1, keepdim=True)) + 1e-12
        y = self._product(x * size.reciprocal(), None) * size
        return y if self.bias is None else y + self.bias

    def _product(self, x: Tensor, bias: Tensor | None) -> Tensor:
        return torch.onnx.ops.symbolic(
            "com.microsoft::DynamicQuantizeMatMul",
            (x, self.codes, self.scales, None, bias),
            dtype=x.dtype,
            shape=(*x.shape[:-1], len(self.scales)),
            version=1,
        )
