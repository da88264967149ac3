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

    def forward(self, words: Tensor, sentences: Tensor) -> Tensor:
        """(B, L, word_width) words and (B, earlier, width) sentences to (B, L, word_width)."""
        keys = self.key(sentences)
        scores = self.query(words) @ keys.mT / keys.shape[-1] ** 0.5
        return scores.softmax(-1) @ self.value(sentences)


class EntityMemory(nn.Module):
    """One slot for each entity, which its words read and its mentions write."""

    def __init__(self, word_width: int, width: int) -> None:
        super().__init__()
        self.project = nn.Linear(width, word_width, bias=False)
        self.gru = nn.GRUCell(width, width)

    def read(self, slots: Tensor, owners: Tensor) -> Tensor:
        """Equation 13. `owners` (B, L, N) is one-hot, and zero for a word outside any mention."""
        return owners @ self.project(slots)

    def write(self, slots: Tensor, mentions: Tensor, owners: Tensor) -> Tensor:
        """Equation 5. `owners` (B, N, M) picks at most one of the (B, M, width) mentions each."""
        written = _step(self.gru, owners @ mentions, slots)
        return torch.where(owners.sum(-1, keepdim=True) > 0, written, slots)


class Reasoner(nn.Module):
    """Equation 14: every slot takes a message from all the others.

    The paper sums the messages. Their mean keeps one scale however many entities there are.
    """

    def __init__(self, width: int, average: bool) -> None:
        super().__init__()
        self.message = nn.Linear(width, width)
        self.gru = nn.GRUCell(width, width)
        self.average = average

    def forward(self, slots: Tensor, present: Tensor) -> Tensor:
        """`slots` is (B, N, width), and `present` (B, N, 1) is 0 for padding."""
        others = (slots * present).sum(1, keepdim=True) - slots
        if self.average:
            others = others / (present.sum(1, keepdim=True) - 1).clamp(min=1)
        return _step(self.gru, self.message(others).relu(), slots)


def _step(gru: nn.GRUCell, inputs: Tensor, slots: Tensor) -> Tensor:
    return gru(inputs.flatten(0, 1), slots.flatten(0, 1)).view_as(slots)
