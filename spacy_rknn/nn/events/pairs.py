"""Scoring a candidate against others: the paper's FFNN_a."""

from functools import partial

import torch
from torch import Tensor, nn

from .batch import FEATURE_WIDTH, Text
from .candidates import gather, in_blocks

_DISTANCES, _SENTENCES, _MATCHES = 32, 8, 3


class PairScorer(nn.Module):
    """A feed-forward net over both vectors, their product and the pair's features.

    Its first layer is applied to each part apart, so only the product costs a matrix per pair.
    """

    def __init__(self, width: int, outputs: int, bias: float = -5.0) -> None:
        super().__init__()
        self.own, self.other = nn.Linear(width, 2 * width), nn.Linear(width, 2 * width)
        self.features = nn.Embedding(2 * _DISTANCES + _SENTENCES + _MATCHES, FEATURE_WIDTH)
        self.joint = nn.Linear(width + 3 * FEATURE_WIDTH, width)
        self.dropout = nn.Dropout()
        self.output = nn.Linear(width, outputs, bias=False)
        self.prior = nn.Linear(width, outputs)
        nn.init.zeros_(self.prior.weight)
        nn.init.constant_(self.prior.bias, bias)

    def forward(self, vectors: Tensor, text: Text, rows: Tensor, columns: Tensor) -> Tensor:
        """The words (n,) `rows` against the words (n, m) `columns`, as (n, m, outputs)."""
        score = partial(self._score, vectors, self.other(self.dropout(vectors)), text)
        return in_blocks(score, 32, rows, columns.clamp(0, len(vectors) - 1))

    def _score(
        self, vectors: Tensor, others: Tensor, text: Text, rows: Tensor, columns: Tensor
    ) -> Tensor:
        own = self.dropout(gather(vectors, rows))[:, None]
        own_term, own_factor = self.own(own).chunk(2, dim=2)
        other_term, other_factor = gather(others, columns).chunk(2, dim=2)
        features = self.features(_pair_features(text, rows[:, None], columns)).flatten(2)
        joint = self.joint(torch.cat([own_factor * other_factor, features.to(others.dtype)], 2))
        hidden = (joint + own_term + other_term).relu()
        return self.output(hidden).float() + self.prior(own).float()


def _pair_features(text: Text, rows: Tensor, columns: Tensor) -> Tensor:
    """Signed distance in words, distance in sentences, and likeness, as (n, m, 3) indices."""
    gap = rows - columns
    distance = (torch.log2(gap.abs() + 1.5) * 3).long().clamp(max=_DISTANCES - 1)
    sentences = (text.sentence[rows] - text.sentence[columns]).abs().clamp(max=_SENTENCES - 1)
    match = (text.form[rows] == text.form[columns]).long() + (text.stem[rows] == text.stem[columns])
    return torch.stack(
        [
            distance + _DISTANCES * (gap < 0),
            sentences + 2 * _DISTANCES,
            match + 2 * _DISTANCES + _SENTENCES,
        ],
        dim=2,
    )
