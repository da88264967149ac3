"""A pretrained transformer that reads windows of word pieces and gives one vector per token."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn


@dataclass
class Pieces:
    """A batch of windows. Windows may overlap, and each piece is taken from just one of them."""

    ids: Tensor  # (windows, length)
    shapes: Tensor  # (windows, length) the shape of the piece's token
    mask: Tensor  # (windows, length) False for padding
    tokens: Tensor  # (windows, length) the token that takes this piece, or n_tokens for none
    n_tokens: int


class PieceEncoder(nn.Module):
    """`transformer` is a Hugging Face encoder. A token is the mean of its pieces, or zero."""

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

    def read(self, ids: Tensor, shapes: Tensor, mask: Tensor | None = None) -> Tensor:
        """(windows, length) pieces to (windows, length, width) vectors."""
        inputs = self.embeddings(ids) + self.shape(shapes)
        return self.transformer(inputs_embeds=inputs, attention_mask=mask).last_hidden_state

    def forward(self, pieces: Pieces) -> Tensor:
        """Returns (n_tokens, width)."""
        sums = torch.zeros(pieces.n_tokens + 1, self.width, device=pieces.ids.device)
        for rows, length in self._passes(pieces):
            ids, shapes, mask, tokens = (
                x[rows, :length] for x in (pieces.ids, pieces.shapes, pieces.mask, pieces.tokens)
            )
            vectors = self.read(ids, shapes, mask if len(ids) > 1 else None)
            sums.index_add_(0, tokens.flatten(), vectors.flatten(0, 1).float())
        counts = torch.bincount(pieces.tokens.flatten(), minlength=len(sums)).clamp(min=1)
        return (sums / counts[:, None])[:-1]

    def _passes(self, pieces: Pieces) -> list[tuple[slice, int]]:
        """A CPU gains nothing from batches, so there each window runs alone and unpadded."""
        lengths = pieces.mask.sum(1).tolist()
        step = 64 if pieces.ids.is_cuda else 1
        return [
            (slice(i, i + step), max(lengths[i : i + step])) for i in range(0, len(lengths), step)
        ]
