"""From word vectors to scored candidates: section 3.2.1 of the paper."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from .batch import FEATURE_VALUES, FEATURE_WIDTH, FEATURES, Text

IMPOSSIBLE = -1e4
READERS = {"bilstm": nn.LSTM, "rnn": nn.RNN}


def in_blocks(function: Callable[..., Tensor], size: int, *inputs: Tensor) -> Tensor:
    """`function` over `size` rows at a time, which bounds the memory that a long text takes."""
    size *= 64 if inputs[0].is_cuda else 1
    return torch.cat([function(*block) for block in zip(*(x.split(size) for x in inputs))])


def gather(table: Tensor, places: Tensor) -> Tensor:
    """`table[places]`, with a backward pass that needs no sort."""
    return table.index_select(0, places.flatten()).view(*places.shape, *table.shape[1:])


class CharacterCNN(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.embed = nn.Embedding(256, 16, padding_idx=0)
        self.convolve = nn.Conv1d(16, width, kernel_size=3, padding=1)

    def forward(self, characters: Tensor) -> Tensor:
        """(words, bytes) to (words, width)."""
        return self.convolve(self.embed(characters.long()).transpose(1, 2)).relu().amax(2)


class ContextReader(nn.Module):
    """Word vectors and characters, through a two-way recurrent layer or only a projection."""

    def __init__(self, input_width: int, width: int, reader: str, character_width: int) -> None:
        super().__init__()
        self.characters = CharacterCNN(character_width) if character_width else None
        self.dropout = nn.Dropout()
        joined = input_width + character_width
        self.layer: nn.Module = (
            READERS[reader](joined, width // 2, bidirectional=True)
            if reader in READERS
            else nn.Linear(joined, width)
        )
        self.norm = nn.LayerNorm(width)

    def forward(self, vectors: Tensor, text: Text) -> Tensor:
        """(words, input_width) to (words, width)."""
        if self.characters is not None:
            vectors = torch.cat([vectors, in_blocks(self.characters, 1024, text.characters)], 1)
        vectors = self.dropout(vectors)
        if isinstance(self.layer, nn.Linear):
            return self.norm(self.layer(vectors))
        with torch.autocast(vectors.device.type, enabled=False):
            # One document at a time, as on a CPU packed sequences are much slower.
            documents = vectors.float().split(text.lengths)
            return self.norm(torch.cat([self.layer(document)[0] for document in documents]))


class SpanEncoder(nn.Module):
    """A span is its boundary states, an attention-weighted sum of its words, and its features."""

    def __init__(self, width: int, max_width: int, attention: bool, features: list[str]) -> None:
        super().__init__()
        self.max_width = max_width
        self.attention = nn.Linear(width, 1) if attention else None
        self.features = nn.ModuleDict(
            {name: nn.Embedding(FEATURE_VALUES, FEATURE_WIDTH) for name in features}
        )
        self.widths = nn.Parameter(torch.zeros(max_width, width))
        self.mix = nn.Linear((2 + attention) * width + FEATURE_WIDTH * len(features), width)
        self.norm = nn.LayerNorm(width)

    def forward(self, states: Tensor, text: Text, starts: Tensor) -> Tensor:
        """The spans of each width from (n,) `starts`, as (n, max_width, width)."""
        steps = torch.arange(self.max_width, device=starts.device)
        last = gather(states, starts[:, None] + torch.minimum(steps, text.after[starts, None]))
        first = last[:, :1].expand_as(last)
        parts = [first, last]
        if self.attention is not None:
            logits = self.attention(last).transpose(1, 2).expand(-1, self.max_width, -1)
            parts.append(logits.masked_fill(steps > steps[:, None], IMPOSSIBLE).softmax(2) @ last)
        for name, embed in self.features.items():
            values = text.features[starts, FEATURES.index(name)].long()
            parts.append(embed(values)[:, None].expand(-1, self.max_width, -1))
        return self.norm(first + nn.functional.gelu(self.mix(torch.cat(parts, 2)) + self.widths))


class MentionScorer(nn.Module):
    """The paper's FFNN_m. The spans from one word compete with each other and with "no trigger"."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.hidden = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.Dropout())
        self.output = nn.Linear(width, 1)
        nn.init.zeros_(self.output.weight)
        nn.init.constant_(self.output.bias, -3.0)

    def forward(self, spans: Tensor, room: Tensor) -> Tensor:
        """(n, max_width, width) spans, with (n,) words after each start, to (n, max_width)."""
        scores = self.output(self.hidden(spans)).squeeze(2).float()
        steps = torch.arange(spans.shape[1], device=spans.device)
        return scores.masked_fill(steps > room[:, None], IMPOSSIBLE)


def with_none(scores: Tensor) -> Tensor:
    """(n, choices) scores as (n, 1 + choices) log probabilities. The first, "none", scores 0."""
    return nn.functional.pad(scores, (1, 0)).log_softmax(1)
