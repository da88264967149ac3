"""The marginal likelihood, and negative undersampling."""

import torch
from torch import Tensor

from .candidates import IMPOSSIBLE, with_none


def antecedent_loss(scores: Tensor, gold: Tensor, soft: Tensor) -> Tensor:
    """Each anaphor's loss, from (n, choices) scores and (n, 1 + choices) targets, "none" first.

    It is minus the log of the total probability of the right choices, or the cross-entropy with
    a teacher where (n,) `soft` is set. An anaphor with no right choice on offer has no loss.
    """
    log_probs = with_none(scores)
    gold = gold * (log_probs > IMPOSSIBLE / 2)
    marginal = log_probs.masked_fill(gold == 0, IMPOSSIBLE).logsumexp(1)
    return -torch.where(soft, (gold * log_probs).sum(1), marginal) * gold.any(1)


def undersample(scores: Tensor, right: Tensor, ratio: float | None) -> Tensor:
    """Rule out wrong pairs at random, until about `ratio` are left for each right one."""
    if ratio is None:
        return scores
    offered = scores > IMPOSSIBLE / 2
    wrong = offered & ~right
    chance = ratio * (offered & right).sum().clamp(min=1) / wrong.sum().clamp(min=1)
    return scores.masked_fill(wrong & (torch.rand_like(scores) >= chance), IMPOSSIBLE)
