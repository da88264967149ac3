"""Finding mentions, and scoring which of them name one entity."""

import torch
from torch import Tensor, nn

from .inputs import Links

OUTSIDE, BEGIN, INSIDE = range(3)
N_LINK_FEATURES = 13


class MentionTagger(nn.Module):
    """Boundaries and types are scored apart, so that boundaries carry over to new types."""

    def __init__(self, input_width: int, n_shapes: int, n_types: int, width: int = 96) -> None:
        super().__init__()
        self.project = nn.Linear(input_width, width)
        self.shape = nn.Embedding(n_shapes, width)
        nn.init.normal_(self.shape.weight, std=0.3)
        self.convolve = nn.Linear(3 * width, width)
        self.boundary = nn.Linear(width, 3)
        self.kind = nn.Linear(width, n_types)

    def forward(self, vectors: Tensor, shapes: Tensor, neighbours: Tensor) -> tuple[Tensor, Tensor]:
        """(words, input_width) to logits of the boundaries (words, 3) and types (words, n_types).

        `neighbours` (words, 2) is 0 where a document starts or ends.
        """
        x = self.project(vectors) + self.shape(shapes)
        before, after = x.roll(1, 0) * neighbours[:, :1], x.roll(-1, 0) * neighbours[:, 1:]
        x = x + nn.functional.gelu(self.convolve(torch.cat([before, x, after], -1)))
        return self.boundary(x), self.kind(x)


class MentionLinker(nn.Module):
    """A symmetric scorer of mention pairs, from their vectors and from how their names compare."""

    def __init__(self, input_width: int, width: int = 64) -> None:
        super().__init__()
        self.project = nn.Linear(input_width, 2 * width)
        self.product = nn.Linear(width, width)
        self.features = nn.Linear(N_LINK_FEATURES, width)
        self.output = nn.Sequential(
            nn.GELU(), nn.Linear(width, width), nn.GELU(), nn.Linear(width, 1)
        )
        # Before any training, equal names are one entity and the others are apart.
        self.direct = nn.Linear(N_LINK_FEATURES, 1)
        with torch.no_grad():
            self.direct.weight.zero_()[0, 0] = 6.0
            self.direct.bias.fill_(-4.0)

    def forward(self, vectors: Tensor, links: Links) -> Tensor:
        """Returns (P,) logits."""
        mentions = nn.functional.embedding_bag(links.rows, vectors, links.offsets, mode="mean")
        mentions = self.project(mentions)
        (a, a_key), (b, b_key) = (mentions.index_select(0, i).chunk(2, -1) for i in links.pairs.T)
        hidden = a + b + self.product(a_key * b_key) + self.features(3 * links.features)
        return (self.output(hidden) + self.direct(links.features))[:, 0]
