"""Sentence readers: the encoding layer (equation 3) and its summary (equations 10 and 11).

Each maps (B, L, input_width) words and their (B, L) mask, if any is padding, to
(B, L, width) states and a (B, width) summary.
"""

import torch
from torch import Tensor, nn

READERS = ("lstm", "bilstm", "transformer", "cnn")


class LSTMReader(nn.Module):
    """Each direction is a layer of its own, as on a CPU packed sequences are much slower."""

    def __init__(self, input_width: int, width: int, depth: int, bidirectional: bool) -> None:
        super().__init__()
        directions = 1 + bidirectional
        self.layers = nn.ModuleList(
            nn.ModuleList(
                nn.LSTM(size, width // directions, batch_first=True) for _ in range(directions)
            )
            for size in [input_width] + [width] * (depth - 1)
        )
        self.dropout = nn.Dropout(0.0)

    def forward(self, words: Tensor, mask: Tensor | None) -> tuple[Tensor, Tensor]:
        size, length = words.shape[:2]
        batch, places = (torch.arange(n, device=words.device) for n in (size, length))
        last = torch.full_like(batch, length - 1) if mask is None else mask.sum(1) - 1
        mirror = batch[:, None], (last[:, None] - places) % length  # the padding stays at the end
        for layer in self.layers:
            forwards, *backwards = layer.children()
            states = [forwards(words)[0], *(b(words[mirror])[0][mirror] for b in backwards)]
            words = self.dropout(torch.cat(states, -1))
        return words, words[batch, last]


class TransformerReader(nn.Module):
    positions: Tensor

    def __init__(self, input_width: int, width: int, depth: int, heads: int, length: int) -> None:
        super().__init__()
        self.project = nn.Linear(input_width, width)
        # A stack that normalises after each layer learns nothing without a long warm-up.
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(
                width, heads, 2 * width, dropout=0.0, batch_first=True, norm_first=depth > 1
            )
            for _ in range(depth)
        )
        # Without it the states grow from sentence to sentence, through the semantic memory.
        self.norm = nn.LayerNorm(width) if depth > 1 else nn.Identity()
        self.register_buffer("positions", _sinusoids(length, width), persistent=False)

    def forward(self, words: Tensor, mask: Tensor | None) -> tuple[Tensor, Tensor]:
        length, positions = words.shape[1], self.positions
        if length > len(positions):  # a whole window, read flat
            positions = _sinusoids(length, positions.shape[1]).to(positions)
        states = self.project(words) + positions[:length]
        padding = None if mask is None else ~mask
        for layer in self.layers:
            states = layer(states, src_key_padding_mask=padding)
        states = self.norm(states)
        return states, _max_pool(states, mask)


class CNNReader(nn.Module):
    """Convolutions over three words at a time."""

    def __init__(self, input_width: int, width: int, depth: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            nn.Conv1d(size, width, 3, padding=1) for size in [input_width] + [width] * (depth - 1)
        )
        self.dropout = nn.Dropout(0.0)

    def forward(self, words: Tensor, mask: Tensor | None) -> tuple[Tensor, Tensor]:
        states = words.mT
        for layer in self.layers:
            states = self.dropout(layer(states if mask is None else states * mask[:, None]).relu())
        return states.mT, _max_pool(states.mT, mask)


def _sinusoids(length: int, width: int) -> Tensor:
    angles = torch.arange(length)[:, None] / 10_000 ** (torch.arange(0, width, 2) / width)
    return torch.cat([angles.sin(), angles.cos()], dim=1)


def _max_pool(states: Tensor, mask: Tensor | None) -> Tensor:
    return (states if mask is None else states.masked_fill(~mask[..., None], -torch.inf)).amax(1)


def build_reader(
    kind: str, input_width: int, width: int, depth: int, heads: int, length: int
) -> nn.Module:
    if kind == "transformer":
        return TransformerReader(input_width, width, depth, heads, length)
    if kind == "cnn":
        return CNNReader(input_width, width, depth)
    return LSTMReader(input_width, width, depth, bidirectional=kind == "bilstm")
