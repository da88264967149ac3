"""Which sentences support a pair's facts."""

import torch
from torch import Tensor, nn

from .inputs import Windows
from .pairs import CONTEXT_HEADS

_WIDTH = 48


class EvidenceScorer(nn.Module):
    """A learned correction to a rule, so a corpus without evidence leaves the rule in force.

    The rule: the sentences that name both ends, else each end's first sentence.
    """

    def __init__(self, word_width: int, pair_width: int) -> None:
        super().__init__()
        self.pair = nn.Linear(pair_width, _WIDTH)
        self.sentence = nn.Linear(word_width, _WIDTH)
        self.features = nn.Linear(10 + CONTEXT_HEADS, _WIDTH)
        self.hidden = nn.Sequential(nn.GELU(), nn.Linear(_WIDTH, _WIDTH), nn.GELU())
        self.output = nn.Linear(_WIDTH, 1, bias=False)
        nn.init.zeros_(self.output.weight)

    def forward(
        self,
        pairs: Tensor,
        table: Tensor,
        words: Tensor,
        members: Tensor,
        attention: Tensor | None,
        windows: Windows,
    ) -> Tensor:
        """(E, 3) pairs to (E, S) logits, which are very low for sentences that are padding."""
        window, head, tail = pairs.unbind(1)
        numbers = torch.arange(windows.n_sentences, device=words.device)
        inside = (windows.sentence[..., None] == numbers).to(words.dtype)  # (B, W, S)
        sizes = inside.sum(1)
        sentences = self.sentence(inside.mT @ words / sizes.clamp(min=1)[..., None])
        holds = (windows.sentence.gather(1, windows.starts)[..., None] == numbers).to(words.dtype)
        named = members @ holds > 0  # (B, N, S)
        earlier = named.cumsum(-1)
        first = named & (earlier == 1)
        both = named[window, head] & named[window, tail]
        together = both.any(-1, keepdim=True).expand_as(both)
        rule = torch.where(together, both, first[window, head] | first[window, tail])
        flags = [rule, both, together, (numbers == 0).expand_as(both)]
        flags += [x[window, end] for x in (named, first, earlier > 0) for end in (head, tail)]
        if attention is None:
            mass = words.new_zeros(*both.shape, CONTEXT_HEADS)
        else:
            mass = ((attention[window, :, head] * attention[window, :, tail]) @ inside[window]).mT
            mass = mass / (mass.sum(1, keepdim=True) + 1e-10)
        hidden = self.features(torch.cat([torch.stack(flags, -1).to(mass.dtype), 3 * mass], -1))
        hidden = hidden + self.pair(table[window, head, tail])[:, None] + sentences[window]
        logits = self.output(self.hidden(hidden))[..., 0] + 4.0 * rule - 2.0
        return logits.masked_fill(sizes[window] == 0, -1e4)
