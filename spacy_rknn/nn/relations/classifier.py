"""From a pair's vector to its labels: the rest of equation 7, and the loss of equation 8."""

import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid, pad

_CERTAIN = 30.0  # a logit


class Classifier(nn.Module):
    """Either one sigmoid a label, or the paper's softmax with a class for no relation.

    In an incompletely labelled document a label is recorded with the chance that it holds times
    the chance that it is noticed, which is learned for each label.
    """

    undirected: Tensor
    reflexive: Tensor

    def __init__(
        self, width: int, undirected: list[bool], reflexive: list[bool], multilabel: bool
    ) -> None:
        super().__init__()
        self.output = nn.Linear(width, len(undirected))
        nn.init.constant_(self.output.bias, -6.0)
        self.noticed = nn.Parameter(torch.zeros(len(undirected)))
        self.register_buffer("undirected", torch.tensor(undirected), persistent=False)
        self.register_buffer("reflexive", torch.tensor(reflexive), persistent=False)
        self.any_undirected = any(undirected)
        self.multilabel = multilabel

    def forward(self, table: Tensor) -> Tensor:
        """(B, N, N, width) to (B, N, N, labels) logits. That of no relation is fixed at zero."""
        logits = self.output(table)
        if self.any_undirected:
            logits = torch.where(self.undirected, (logits + logits.transpose(1, 2)) / 2, logits)
        same = torch.eye(table.shape[1], dtype=torch.bool, device=table.device)[..., None]
        return logits.masked_fill(same & ~self.reflexive, -_CERTAIN)

    def probabilities(self, logits: Tensor) -> Tensor:
        return logits.sigmoid() if self.multilabel else pad(logits, (1, 0)).softmax(-1)[..., 1:]

    def loss(self, logits: Tensor, gold: Tensor, complete: Tensor) -> Tensor:
        """Each pair's negative log-likelihood, (B, N, N). `gold` is shaped like `logits`."""
        noticed = torch.where(complete[:, None], _CERTAIN, self.noticed)[:, None, None]
        if self.multilabel:
            holds = logsigmoid(logits)
            unrecorded = torch.logaddexp(holds - logits, holds + logsigmoid(-noticed))
            return -(gold * (holds + logsigmoid(noticed)) + (1 - gold) * unrecorded).sum(-1)
        none, holds = pad(logits, (1, 0)).log_softmax(-1).split([1, logits.shape[-1]], -1)
        unrecorded = torch.cat([none, holds + logsigmoid(-noticed)], -1).logsumexp(-1)
        gold = gold / gold.sum(-1, keepdim=True).clamp(min=1)
        return -(gold * (holds + logsigmoid(noticed))).sum(-1) - (1 - gold.sum(-1)) * unrecorded
