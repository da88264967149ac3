"""A pretrained transformer that reads windows of word pieces and gives one vector per token."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

# Pieces and padding. A CPU pays for all padding, and gains only where short windows share a pass.
_CPU_BATCH, _GPU_BATCH = (768, 32), (32_768, 256)


@dataclass
class Pieces:
    """A batch of windows. Windows may overlap, and each piece is taken from just one of them."""

    ids: Tensor  # (windows, length)
    shapes: Tensor  # (windows, length) the shape of the piece's token
    mask: Tensor  # (windows, length) False for padding
    tokens: Tensor  # (windows, length) the token that takes this piece, or n_tokens for none
    n_tokens: int

    def split(self, size: int = 0, padding: int = 0) -> list["Pieces"]:
        """Batches of up to `size` pieces and `padding` a window. By default each is alone."""
        lengths = self.mask.sum(1).tolist()
        groups: list[list[int]] = []
        for i in sorted(range(len(lengths)), key=lambda i: -lengths[i]):
            last = groups[-1] if groups else []
            longest = lengths[last[0]] if last else 0
            if last and longest * (len(last) + 1) <= size and longest - lengths[i] <= padding:
                last.append(i)
            else:
                groups.append([i])
        parts = ((group, slice(lengths[group[0]])) for group in groups)
        return [
            Pieces(self.ids[at], self.shapes[at], self.mask[at], self.tokens[at], self.n_tokens)
            for at in parts
        ]

    def token_means(self, readings: Iterable[tuple[Tensor, "Pieces"]], width: int) -> Tensor:
        """(n_tokens, width) from each batch's vectors. A token without pieces is zero."""
        sums = torch.zeros(self.n_tokens + 1, width, device=self.ids.device)
        for vectors, batch in readings:
            sums.index_add_(0, batch.tokens.flatten(), vectors.flatten(0, 1).float())
        counts = torch.bincount(self.tokens.flatten(), minlength=len(sums)).clamp(min=1)
        return sums.div_(counts[:, None])[:-1]


class PieceEncoder(nn.Module):
    """`transformer` is a Hugging Face encoder."""

    def __init__(self, transformer: nn.Module, n_shapes: int) -> None:
        super().__init__()
        self.transformer = transformer
        self.shape = nn.Embedding(n_shapes, self.embeddings.embedding_dim)
        nn.init.zeros_(self.shape.weight)

    @property
    def embeddings(self) -> nn.Embedding:
        return self.transformer.get_input_embeddings()  # type: ignore[operator]

    @property
    def width(self) -> int:
        return self.transformer.config.hidden_size  # type: ignore[union-attr,return-value]

    def keep_attention(self) -> None:
        """Drop no attention weights. Drawing their mask takes a fifth of a CPU's training time."""
        for module in self.transformer.modules():
            if type(module).__name__.endswith("Attention"):
                for child in module.children():
                    if isinstance(child, nn.Dropout):
                        child.p = 0.0

    @contextmanager
    def plain_attention(self) -> Iterator[None]:
        """Attention as separate matrix products."""
        config: Any = self.transformer.config
        before, config._attn_implementation = config._attn_implementation, "eager"
        try:
            yield
        finally:
            config._attn_implementation = before

    def read(self, ids: Tensor, shapes: Tensor, mask: Tensor | None = None) -> Tensor:
        """(windows, length) pieces to (windows, length, width) vectors."""
        inputs = self.embeddings(ids) + self.shape(shapes)
        return self.transformer(inputs_embeds=inputs, attention_mask=mask).last_hidden_state

    def forward(self, pieces: Pieces) -> Tensor:
        """Returns (n_tokens, width)."""
        readings = (
            (self.read(batch.ids, batch.shapes, None if batch.mask.all() else batch.mask), batch)
            for batch in pieces.split(*(_GPU_BATCH if pieces.ids.is_cuda else _CPU_BATCH))
        )
        return pieces.token_means(readings, self.width)
