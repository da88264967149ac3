"""RK-NN's knowledge memory: equations 5 and 12 to 14 of the paper."""

import torch
from torch import Tensor, nn


class SemanticMemory(nn.Module):
    """Equation 12: each word attends to the vectors of the earlier sentences."""

    def __init__(self, word_width: int, width: int) -> None:
        super().__init__()
        self.query = nn.Linear(word_width, width, bias=False)
        self.key = nn.Linear(width, width, bias=False)
        self.value = nn.Linear(width, word_width, bias=False)

    def ask(self, words: Tensor) -> Tensor:
        """(B, L, word_width) words to (B, L, width) queries.

        They take in the keys' projection and the scale, so a sentence's vector is its own key.
        """
        return self.query(words) @ self.key.weight / self.key.out_features**0.5

    def forward(self, queries: Tensor, sentences: Tensor) -> Tensor:
        """What the queries gather from (B, earlier, width) sentences: (B, L, word_width)."""
        return queries.bmm(sentences.mT).softmax(-1).bmm(self.value(sentences))


class EntityMemory(nn.Module):
    """One slot for each entity, which its words read and its mentions write."""

    def __init__(self, word_width: int, width: int) -> None:
        super().__init__()
        self.project = nn.Linear(width, word_width, bias=False)
        self.gru = nn.GRUCell(width, width)

    def read(self, slots: Tensor, owners: Tensor) -> Tensor:
        """Equation 13. `owners` (B, L, N) is one-hot, and zero for a word outside any mention."""
        return owners.bmm(self.project(slots))

    def write(self, slots: Tensor, mentions: Tensor, due: Tensor) -> Tensor:
        """Equation 5. `mentions` has one vector for each slot, and (B, N, 1) `due` says which."""
        return torch.where(due, _step(self.gru, mentions, slots), slots)


class Reasoner(nn.Module):
    """Equation 14: every slot takes a message from all the others.

    The paper sums the messages. Their mean keeps one scale however many entities there are.
    """

    def __init__(self, width: int, average: bool) -> None:
        super().__init__()
        self.message = nn.Linear(width, width)
        self.gru = nn.GRUCell(width, width)
        self.average = average

    def connect(self, present: Tensor) -> Tensor:
        """Each slot's (B, N, N) share of each message. (B, N, 1) `present` is 0 for padding."""
        shares = present.mT - torch.eye(present.shape[1], device=present.device)
        return shares / (present.sum(1, keepdim=True) - 1).clamp(min=1) if self.average else shares

    def forward(self, slots: Tensor, shares: Tensor) -> Tensor:
        """`slots` is (B, N, width)."""
        return _step(self.gru, self.message(shares.bmm(slots)).relu(), slots)


def _step(gru: nn.GRUCell, inputs: Tensor, slots: Tensor) -> Tensor:
    return gru(inputs.flatten(0, 1), slots.flatten(0, 1)).view_as(slots)
