"""The table of entity pairs: how it starts, and how pairs inform each other."""

import torch
from torch import Tensor, nn

from .inputs import Windows

CONTEXT_HEADS = 4
_HEAD_WIDTH = 32
_BUCKETS = 9  # on each side of zero


def signed_bucket(distance: Tensor) -> Tensor:
    """0, 1, 2-3, 4-7 and so on in each direction, as an index below `2 * _BUCKETS + 1`."""
    size = torch.log2(distance.abs() + 0.5).floor().long().add(1).clamp(0, _BUCKETS)
    return size * distance.sign() + _BUCKETS


def distance_embedding(width: int) -> nn.Embedding:
    embedding = nn.Embedding(2 * _BUCKETS + 1, width)
    nn.init.zeros_(embedding.weight)
    return embedding


class Bilinear(nn.Module):
    """The first line of equation 7, for every ordered pair at once."""

    def __init__(self, input_width: int, width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(input_width, width, input_width) / input_width)
        self.bias = nn.Parameter(torch.zeros(width))

    def forward(self, heads: Tensor, tails: Tensor) -> Tensor:
        """Two (B, N, input_width) to (B, N, N, width)."""
        half = (heads @ self.weight.flatten(1)).unflatten(-1, self.weight.shape[1:])
        return torch.einsum("bhok,btk->bhto", half, tails) + self.bias


class PairContext(nn.Module):
    """What the text says of a pair: the words that both entities attend to, and the nearest two
    mentions with their distance."""

    def __init__(self, input_width: int, width: int) -> None:
        super().__init__()
        inner = CONTEXT_HEADS * _HEAD_WIDTH
        self.query = nn.Linear(input_width, inner)
        self.key_value = nn.Linear(input_width, 2 * inner)
        self.word_bias = distance_embedding(CONTEXT_HEADS)
        self.sentence_bias = distance_embedding(CONTEXT_HEADS)
        with torch.no_grad():  # the heads start by looking over different ranges
            reach = torch.arange(-_BUCKETS, _BUCKETS + 1).abs()[:, None]
            self.word_bias.weight -= reach * torch.linspace(0.0, 0.75, CONTEXT_HEADS)
        self.context = nn.Linear(inner + CONTEXT_HEADS, width)
        self.entity = nn.Linear(input_width, 2 * width)
        self.mention = nn.Linear(input_width, 2 * width)
        self.word_distance = distance_embedding(width)
        self.sentence_distance = distance_embedding(width)

    def forward(
        self, words: Tensor, mentions: Tensor, entities: Tensor, members: Tensor, windows: Windows
    ) -> tuple[Tensor, Tensor]:
        """Returns the (B, N, N, width) table and the entities' (B, heads, N, W) attention."""
        sentences = windows.sentence.gather(1, windows.starts)
        keys, values = _split_heads(self.key_value(words)).chunk(2, dim=1)
        places = torch.arange(words.shape[1], device=words.device)
        bias = self.word_bias(signed_bucket(places - windows.starts[..., None]))
        bias = bias + self.sentence_bias(
            signed_bucket(windows.sentence[:, None] - sentences[..., None])
        )
        scores = _split_heads(self.query(mentions)) @ keys.mT / _HEAD_WIDTH**0.5
        scores = (scores + bias.permute(0, 3, 1, 2)).masked_fill(
            windows.sentence[:, None, None] < 0, -torch.inf
        )
        share = members / members.sum(-1, keepdim=True).clamp(min=1)
        attention = share[:, None] @ scores.softmax(-1)

        both = attention[:, :, :, None] * attention[:, :, None]
        mass = (attention @ attention.mT)[..., None] + 1e-10
        context = (both.flatten(2, 3) @ values).unflatten(2, mass.shape[2:4]) / mass
        context = torch.cat([context, mass.log() / 10], -1).permute(0, 2, 3, 1, 4).flatten(3)
        heads, tails = self.entity(entities).chunk(2, -1)
        table = self.context(context) + heads[:, :, None] + tails[:, None]
        return table + self._nearest(mentions, sentences, windows, members.shape[1]), attention

    def _nearest(self, mentions: Tensor, sentences: Tensor, windows: Windows, n: int) -> Tensor:
        size, m = windows.entity.shape
        gap = (windows.starts[:, :, None] - windows.starts[:, None]).abs()
        gap = gap + 1000 * (sentences[:, :, None] - sentences[:, None]).abs()
        codes = gap.flatten(1) * m * m + torch.arange(m * m, device=gap.device)
        owner = torch.where(windows.entity < 0, n, windows.entity)
        cells = (owner[:, :, None] * (n + 1) + owner[:, None]).flatten(1)
        best = codes.new_zeros(size, (n + 1) ** 2)
        best = best.scatter_reduce(1, cells, codes, "amin", include_self=False) % (m * m)
        best = best.view(size, n + 1, n + 1)[:, :n, :n].flatten(1)
        head, tail = best // m, best % m

        def apart(values: Tensor) -> Tensor:
            return signed_bucket(values.gather(1, tail) - values.gather(1, head))

        as_head, as_tail = self.mention(mentions).chunk(2, -1)
        first = torch.arange(size, device=gap.device)[:, None] * m
        table = nn.functional.embedding(first + head, as_head.flatten(0, 1))
        table = table + nn.functional.embedding(first + tail, as_tail.flatten(0, 1))
        table = table + self.word_distance(apart(windows.starts))
        return (table + self.sentence_distance(apart(sentences))).view(size, n, n, -1)


class PairReasoner(nn.Module):
    """Gated products of the pair table with itself: A in B and B in C gives A in C.

    Other channels follow two edges out of, or into, a third entity, and a pair also sees its own
    reverse. The layer starts as the identity.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.channels = channels = 4 * max(1, width // 10)
        self.norm = nn.LayerNorm(width)
        self.project = nn.Linear(width, 5 * channels)
        self.path_norm = nn.LayerNorm(channels)
        self.combine = nn.Linear(2 * channels, width)
        self.expand = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.GELU())
        self.contract = nn.Linear(2 * width, width)
        for layer in (self.combine, self.contract):
            nn.init.zeros_(layer.weight)
            nn.init.zeros_(layer.bias)

    def forward(self, table: Tensor, real: Tensor) -> Tensor:
        """`table` is (B, N, N, width), and `real` (B, N, N, 1) is 0 for padding."""
        c = self.channels
        gated, reverse = self.project(self.norm(table)).split([4 * c, c], -1)
        edges = (nn.functional.glu(gated) * real).permute(0, 3, 1, 2)
        left, out_of, right, into = edges.split([3 * c // 4, c // 4] * 2, 1)
        paths = torch.cat([out_of.mT, left], 1) @ torch.cat([right, into.mT], 1)
        paths = self.path_norm(paths.permute(0, 2, 3, 1))
        table = table + self.combine(torch.cat([paths, reverse.transpose(1, 2)], -1))
        return table + self.contract(self.expand(table))


def _split_heads(x: Tensor) -> Tensor:
    return x.unflatten(-1, (-1, _HEAD_WIDTH)).transpose(1, 2)
